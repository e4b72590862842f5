//! What a task found out.

use crate::base::fields::Field;
use crate::base::{Api, ErrorKind, Reason};
use crate::collect::{Record, Task};
use crate::model::{DriverInfo, Gpu, LibraryInfo, LibraryState, Problem, Severity};

/// The records of one task, folded. Samples do without it, since it allocates.
#[derive(Debug, Default)]
pub(super) struct Answer {
    pub(super) driver: DriverInfo,
    pub(super) device_count: Option<u32>,
    pub(super) gpu: Gpu,
    pub(super) problems: Vec<Problem>,
    /// The task and its problem, if a call about a device hung or crashed.
    pub(super) interruption: Option<(Task, Problem)>,
}

impl Answer {
    /// The answer to a task that cannot be put to its device.
    pub(super) fn unasked(task: &Task, reason: Option<Reason>) -> Self {
        Self { gpu: task.unanswered(reason.unwrap_or(Reason::NotSupported)), ..Self::default() }
    }

    pub(super) fn absorb(&mut self, task: &Task, record: Record<'_>) {
        match record {
            Record::Driver(driver) => self.driver.merge(*driver),
            Record::DeviceCount(count) => self.device_count = Some(count),
            Record::Gpu(gpu) => self.gpu.merge(*gpu),
            Record::Problem(problem) => self.problems.push(*problem),
            Record::Interrupted(problem) => self.interrupt(task, *problem),
            Record::Unanswered(reason) => self.gpu.merge(task.unanswered(reason)),
            Record::Metric(..) | Record::Fingerprint(_) => {}
        }
    }

    fn interrupt(&mut self, task: &Task, problem: Problem) {
        let library = match task.api() {
            Api::Nvml => &mut self.driver.nvml,
            Api::Cuda => &mut self.driver.cuda,
            Api::Cudart => &mut self.driver.runtime,
        };
        if task.is_about_a_device() {
            self.interruption = Some((*task, problem.clone()));
        } else if library.is_none() {
            // With no helper, nothing is known against the library.
            let is_at_fault = problem.kind != ErrorKind::HelperUnavailable;
            let severity = if is_at_fault { Severity::Unusable } else { Severity::Partial };
            *library = Some(LibraryInfo {
                error: Some(Problem { severity, ..problem }),
                ..LibraryInfo::new(LibraryState::Failed, None)
            });
            return;
        }
        self.problems.push(problem);
    }
}
