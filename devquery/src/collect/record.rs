//! The questions that a collector takes, and the records that it answers with.

use super::from_topology::Question;
use crate::fields::Field;
use crate::metric::MetricSet;
use crate::{
    Api, CudaOrdinal, Detail, DriverInfo, Error, ErrorKind, Gpu, LibraryInfo, LibraryState, Metric,
    Metrics, NvmlIndex, Problem, Reading, Reason, Result, Severity, Uuid, Value,
};

/// One step of a query. It concerns one library or one device.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "isolated", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Task {
    StartNvml,
    IdentifyNvml(NvmlIndex),
    /// Takes the baselines of the metrics that are measured between two samples.
    PrimeMetrics(Target, MetricSet),
    ReadMetrics(Target, MetricSet),
    ReadProcesses(Target),
    ReadTopology(NvmlIndex, Question),
    /// Loads libcuda without starting it.
    LoadCuda,
    StartCuda,
    IdentifyCuda(CudaOrdinal),
    ReadProperties(CudaOrdinal, Detail),
    #[cfg(feature = "cudart")]
    TryRuntime,
}

/// A device as NVML numbers it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "isolated", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Target {
    pub(crate) index: NvmlIndex,
    pub(crate) slice: Option<u32>,
    /// What it should be. A new helper numbers the GPUs afresh, and one may have vanished.
    pub(crate) uuid: Option<Uuid>,
}

impl From<NvmlIndex> for Target {
    fn from(index: NvmlIndex) -> Self {
        Self { index, slice: None, uuid: None }
    }
}

impl Target {
    pub(crate) fn of(device: &Gpu) -> Reading<Self> {
        device.nvml_index.map(|index| Self {
            index,
            slice: device.mig_index,
            uuid: device.uuid.value(),
        })
    }
}

/// One thing learnt in a task.
#[derive(Debug)]
#[cfg_attr(feature = "isolated", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Record {
    Driver(Box<DriverInfo>),
    DeviceCount(u32),
    /// Some fields of the task's device.
    Gpu(Box<Gpu>),
    Metric(Metric, Result<Value, Reason>),
    Problem(Problem),
}

/// Where a collector sends its records, as soon as it has them.
pub(crate) struct Sink<'a>(pub(crate) &'a mut dyn FnMut(Record));

impl Sink<'_> {
    pub(super) fn send(&mut self, record: Record) {
        (self.0)(record);
    }

    pub(super) fn driver(&mut self, driver: DriverInfo) {
        self.send(Record::Driver(Box::new(driver)));
    }

    /// Sends the fields that `fill` sets.
    pub(super) fn gpu(&mut self, fill: impl FnOnce(&mut Gpu)) {
        let mut gpu = Box::default();
        fill(&mut gpu);
        self.send(Record::Gpu(gpu));
    }

    /// Sends `result` as the field that `field` picks.
    pub(super) fn field<T>(
        &mut self,
        field: impl FnOnce(&mut Gpu) -> &mut Reading<T>,
        result: Result<T>,
    ) {
        let reading = self.reading(result);
        self.gpu(|gpu| *field(gpu) = reading);
    }

    /// Converts `result`, and reports its error if that is a failure.
    pub(super) fn reading<T>(&mut self, result: Result<T>) -> Reading<T> {
        result.inspect_err(|error| self.error(error)).into()
    }

    /// Reports an error, unless it only means that something is unsupported or denied.
    pub(super) fn error(&mut self, error: &Error) {
        if Reason::from(error.kind()).is_failure() {
            self.send(Record::Problem(Problem::from_error(Severity::Partial, error)));
        }
    }
}

/// The records of one task, folded.
#[derive(Debug, Default)]
pub(crate) struct Answer {
    pub(crate) driver: DriverInfo,
    pub(crate) device_count: Option<u32>,
    pub(crate) gpu: Gpu,
    pub(crate) problems: Vec<Problem>,
    /// Set if a call hung or crashed.
    pub(crate) interruption: Option<Reason>,
}

impl Answer {
    /// Completes the answer to a task that `problem` cut short.
    pub(crate) fn interrupt(&mut self, task: &Task, problem: Problem) {
        let reason = Reason::from(problem.kind);
        self.interruption = Some(reason);
        self.gpu.merge(task.unanswered(reason));
        let library = match task.api() {
            Api::Nvml => &mut self.driver.nvml,
            Api::Cuda => &mut self.driver.cuda,
            Api::Cudart => &mut self.driver.runtime,
        };
        if library.is_none() && !task.is_about_a_device() {
            let severity = if problem.kind == ErrorKind::HelperUnavailable {
                Severity::Partial
            } else {
                Severity::Unusable
            };
            *library = Some(LibraryInfo {
                error: Some(Problem { severity, ..problem }),
                ..LibraryInfo::new(LibraryState::Failed, None)
            });
        } else {
            self.problems.push(Problem { severity: Severity::Partial, ..problem });
        }
    }

    /// Puts its metrics in place of the last sample's, and leaves its problems.
    pub(crate) fn write_over(self, metrics: &mut Metrics) -> Vec<Problem> {
        metrics.overwrite(self.gpu.metrics);
        self.problems
    }

    pub(crate) fn absorb(&mut self, record: Record) {
        match record {
            Record::Driver(driver) => self.driver.merge(*driver),
            Record::DeviceCount(count) => self.device_count = Some(count),
            Record::Gpu(gpu) => self.gpu.merge(*gpu),
            Record::Metric(metric, result) => self
                .gpu
                .metrics
                .set(metric, result.map_or_else(Reading::Unavailable, Reading::Value)),
            Record::Problem(problem) => self.problems.push(problem),
        }
    }
}

impl Task {
    /// The library that it calls.
    pub(crate) fn api(&self) -> Api {
        match self {
            Self::LoadCuda | Self::StartCuda | Self::IdentifyCuda(_) | Self::ReadProperties(..) => {
                Api::Cuda
            }
            #[cfg(feature = "cudart")]
            Self::TryRuntime => Api::Cudart,
            _ => Api::Nvml,
        }
    }

    fn is_about_a_device(&self) -> bool {
        !matches!(self, Self::StartNvml | Self::LoadCuda | Self::StartCuda)
            && self.api() != Api::Cudart
    }

    /// The task's device with every field that the task reads unavailable for `reason`.
    pub(crate) fn unanswered(&self, reason: Reason) -> Gpu {
        let mut gpu = Gpu::default();
        match self {
            Self::IdentifyNvml(_) | Self::IdentifyCuda(_) => {
                gpu.uuid = Reading::Unavailable(reason);
                gpu.name = Reading::Unavailable(reason);
                gpu.compute_capability = Reading::Unavailable(reason);
                gpu.pci_address = Reading::Unavailable(reason);
                if let Self::IdentifyNvml(_) = self {
                    gpu.minor = Reading::Unavailable(reason);
                    gpu.mig_enabled = Reading::Unavailable(reason);
                }
            }
            Self::ReadMetrics(_, metrics) => {
                gpu.metrics =
                    metrics.iter().map(|metric| (metric, Reading::Unavailable(reason))).collect();
            }
            Self::ReadProcesses(_) => {
                gpu.processes = Reading::Unavailable(reason);
                gpu.unattributed_memory_bytes = Reading::Unavailable(reason);
            }
            Self::ReadTopology(_, question) => question.leave_unanswered(&mut gpu, reason),
            Self::ReadProperties(_, detail) => {
                gpu.cuda = crate::cuda::Properties::unavailable(*detail, reason)
            }
            _ => {}
        }
        gpu
    }
}
