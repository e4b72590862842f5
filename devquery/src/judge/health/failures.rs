//! The conditions that failed calls show.
//!
//! A loss, a hang, a crash or a hardware fault in any call fails the whole GPU. Any other error
//! costs only its reading, unless the device then answers nothing at all.

use super::{Condition, ConditionKind};
use crate::base::{ErrorKind, Reason};
use crate::model::{Gpu, Metric, MetricKind, Problem};

pub(super) fn check(device: &Gpu, problems: &[Problem]) -> Vec<Condition> {
    let reasons = device.metrics.iter().map(|(_, reading)| reading.reason());
    let failed_reading = reasons.fold(None, worse_failure);
    let failed_identity = failed_identity(device);
    let is_unreadable = failed_reading.is_some() && !gives_a_reading(device);
    // A slice has so few readings that one failed call can take them all. The index tells a slice,
    // since CUDA gives a slice's UUID to the row of a GPU that NVML could not open.
    let is_silent = failed_identity.is_some() || is_unreadable && device.mig_index.is_none();

    let reported: Vec<_> = problems
        .iter()
        .filter(|problem| device.with_slices().any(|part| problem.is_about(part)))
        .filter_map(|problem| from_problem(problem, is_silent))
        .collect();
    if !reported.is_empty() {
        return reported;
    }
    let (kind, evidence) = match worse_failure(failed_identity, failed_reading) {
        Some(Reason::GpuLost) => (ConditionKind::GpuLost, "the driver says that it is lost"),
        Some(Reason::TimedOut) => (ConditionKind::GpuHung, "its readings did not come in time"),
        _ if failed_identity.is_some() => (ConditionKind::GpuFailed, "it cannot be identified"),
        _ if is_silent || is_unreadable && has_lost_memory_reading(device) => {
            (ConditionKind::Unreadable, "none of its readings has a value")
        }
        _ if failed_reading.is_some() => (ConditionKind::ReadingFailed, "a reading has no value"),
        _ => return Vec::new(),
    };
    vec![Condition { is_inferred: true, ..Condition::new(kind, device, evidence) }]
}

/// Why the device could not be identified, if a failure is the cause.
fn failed_identity(device: &Gpu) -> Option<Reason> {
    // CUDA can still name a GPU for which NVML gives no handle, and so no minor number.
    let lacks_handle = device.minor.reason().is_some_and(Reason::is_failure)
        && device.nvml_index.get().is_some()
        && device.mig_index.is_none()
        && !gives_a_reading(device);
    worse_failure(device.uuid.reason(), device.minor.reason().filter(|_| lacks_handle))
}

/// Constants do not count, since a poller keeps those that it once read.
fn gives_a_reading(device: &Gpu) -> bool {
    let mut readings = device.metrics.iter();
    readings.any(|(metric, value)| value.get().is_some() && metric.kind() != MetricKind::Constant)
}

/// Memory is the one reading that every slice has.
fn has_lost_memory_reading(device: &Gpu) -> bool {
    let has_failed = |metric| device.metrics.get(metric).reason().is_some_and(Reason::is_failure);
    has_failed(Metric::MemoryUsed) || has_failed(Metric::MemoryFree)
}

/// What a problem of a device shows. `is_silent` says that the device gave no identity, or no
/// reading.
pub(crate) fn from_problem(problem: &Problem, is_silent: bool) -> Option<Condition> {
    let kind = match problem.kind {
        ErrorKind::GpuLost => ConditionKind::GpuLost,
        ErrorKind::TimedOut => ConditionKind::GpuHung,
        ErrorKind::Crashed | ErrorKind::Hardware => ConditionKind::GpuFailed,
        ErrorKind::HelperUnavailable | ErrorKind::LockFile => return None,
        _ if is_silent => ConditionKind::GpuFailed,
        _ => return None,
    };
    Some(Condition { kind, evidence: problem.cause().to_owned(), is_inferred: false })
}

/// The worse of two reasons, of those that are failures.
fn worse_failure(one: Option<Reason>, other: Option<Reason>) -> Option<Reason> {
    let worst_first = [Reason::GpuLost, Reason::TimedOut, Reason::Error];
    worst_first.into_iter().find(|&reason| one == Some(reason) || other == Some(reason))
}
