//! What keeps a device from a job.

use std::fmt;

use crate::base::Reason;
use crate::cuda::ComputeMode;
use crate::model::{Gpu, HiddenReason, Holder, Metric, Value, Visibility};
use crate::nvml::FabricState;

/// Why a device is not given to a job.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hindrance {
    /// CUDA does not give it to this process.
    Hidden(HiddenReason),
    /// It is not known whether CUDA gives it to this process.
    UnknownVisibility,
    /// It is lost, or does not answer.
    Failed,
    /// It reports this fault.
    Faulty(&'static str),
    /// Its compute mode allows no context.
    Prohibited,
    /// Its name is not the one asked for.
    OtherName,
    /// Its compute capability is below the one asked for.
    TooOld,
    /// All of its memory is less than was asked for.
    TooSmall,
    /// Its load could not be read.
    UnknownLoad,
    /// It is this many percent busy.
    Busy(u64),
    /// It has only this many bytes free.
    LowOnMemory(u64),
    /// This many bytes of its memory are in use.
    InUse(u64),
    /// Its compute mode is exclusive, and another process has it.
    ExclusiveAndHeld,
    /// A job has reserved it.
    Reserved(Holder),
    /// Its lock file cannot be used, so nobody can tell whether it is reserved.
    BadLockFile,
    /// An earlier request is waiting for it.
    Awaited,
    /// CUDA would not give one process both it and a better slice.
    MigLimit,
}

/// The metrics that show a fault, and the fault.
pub(crate) const FAULTS: [(Metric, &str); 4] = [
    (Metric::EccUncorrectedErrors, "uncorrected ECC errors"),
    (Metric::RemappedRowsFailed, "a failed row remapping"),
    (Metric::RemappedRowsPending, "a pending row remapping"),
    (Metric::RetiredPagesPending, "a pending page retirement"),
];

impl Gpu {
    /// Why no job of this process should be started on it, however idle it is. Faults show only
    /// after [`Query::health`](crate::Query::health).
    pub fn hindrance(&self) -> Option<Hindrance> {
        self.hindrances().next()
    }

    pub(super) fn hindrances(&self) -> impl Iterator<Item = Hindrance> {
        let access = match (self.visibility, self.hidden_reason) {
            // It is inside the mask, and a process of its own can have it.
            (Visibility::Visible, _) | (_, Some(HiddenReason::MigLimit)) => None,
            (_, Some(reason)) => Some(Hindrance::Hidden(reason)),
            (_, None) => Some(Hindrance::UnknownVisibility),
        };
        let failed = self.has_failed().then_some(Hindrance::Failed);
        let prohibited = self
            .reads(Metric::ComputeMode, ComputeMode::Prohibited.name())
            .then_some(Hindrance::Prohibited);
        [failed, access, self.fault().map(Hindrance::Faulty), prohibited].into_iter().flatten()
    }

    fn has_failed(&self) -> bool {
        let mut reasons = self.metrics.iter().filter_map(|(_, reading)| reading.reason());
        // CUDA can still name a GPU whose NVML handle has failed.
        let no_handle =
            self.nvml_index.get().is_some() && self.minor.reason().is_some_and(Reason::is_failure);
        no_handle
            || self.uuid.reason().is_some_and(Reason::is_failure)
            || reasons.any(|reason| matches!(reason, Reason::GpuLost | Reason::TimedOut))
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_raised = |metric| {
            matches!(self.metrics.get(metric).get(), Some(Value::Flag(true) | Value::Integer(1..)))
        };
        let fault =
            FAULTS.into_iter().find(|&(metric, _)| is_raised(metric)).map(|(_, fault)| fault);
        fault.or(self
            .reads(Metric::FabricState, FabricState::Failed.name())
            .then_some("a failed NVLink fabric"))
    }

    /// Whether a metric is in this state.
    pub(super) fn reads(&self, metric: Metric, state: &str) -> bool {
        matches!(self.metrics.get(metric).get(), Some(Value::Text(text)) if text == state)
    }
}

impl Hindrance {
    /// Whether it ends when other jobs do.
    pub fn is_temporary(&self) -> bool {
        use Hindrance::*;
        matches!(
            self,
            Busy(_) | LowOnMemory(_) | InUse(_) | ExclusiveAndHeld | Reserved(_) | Awaited
        )
    }
}

impl fmt::Display for Hindrance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hidden(reason) => write!(f, "hidden, because {}", reason.description()),
            Self::UnknownVisibility => f.write_str("it is not known whether CUDA can use it"),
            Self::Failed => f.write_str("it is lost, or does not answer"),
            Self::Faulty(fault) => write!(f, "faulty: it has {fault}"),
            Self::Prohibited => f.write_str("its compute mode is prohibited"),
            Self::OtherName => f.write_str("its name does not match"),
            Self::TooOld => f.write_str("its compute capability is too low"),
            Self::TooSmall => f.write_str("all its memory is less than the free memory asked for"),
            Self::UnknownLoad => f.write_str("its load could not be read"),
            Self::Busy(percent) => write!(f, "busy: {percent}% utilisation"),
            Self::LowOnMemory(bytes) => write!(f, "only {} MiB of memory is free", bytes >> 20),
            Self::InUse(bytes) => {
                write!(f, "busy: {} MiB of memory is in use", bytes.div_ceil(1 << 20))
            }
            Self::ExclusiveAndHeld => {
                f.write_str("its compute mode is exclusive, and a process has it")
            }
            Self::Reserved(holder) => write!(f, "reserved by {holder}"),
            Self::BadLockFile => {
                f.write_str("its lock file is a link, is not empty, or cannot be opened")
            }
            Self::Awaited => f.write_str("an earlier request is waiting for it"),
            Self::MigLimit => {
                f.write_str("CUDA would not give one process this and the better devices")
            }
        }
    }
}
