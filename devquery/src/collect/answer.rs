//! What a task found out.

use super::{Record, Task};
use crate::base::fields::Field;
use crate::base::{Api, ErrorKind, Reading, Reason};
use crate::model::{DriverInfo, Gpu, LibraryInfo, LibraryState, Metrics, Problem, Severity};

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
