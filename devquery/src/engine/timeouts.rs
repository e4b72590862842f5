//! How long to wait for a driver call, given how long the wait has been already.

use std::time::Duration;

use crate::collect::{Limits, Task};

/// Without persistence mode, starting a library takes up to 3 s for each GPU.
const START: Duration = Duration::from_secs(60);
const CALL: Duration = Duration::from_secs(5);
/// The least that a call gets once the patience is spent.
const SHORTEST: Duration = Duration::from_millis(500);
/// How many calls of one query or one sample may each take their whole timeout.
const PATIENCE: u32 = 2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Timeouts {
    full: Limits,
    /// How many calls have timed out in this query or sample.
    missed: u32,
    /// How long NVML took to start when the devices were listed.
    pub(super) nvml_start_took: Option<Duration>,
}

impl Timeouts {
    /// `chosen` replaces both defaults.
    pub(super) fn new(chosen: Option<Duration>) -> Self {
        let start = chosen.unwrap_or(START);
        let full = Limits { nvml_start: start, cuda_start: start, call: chosen.unwrap_or(CALL) };
        Self { full, missed: 0, nvml_start_took: None }
    }

    pub(super) fn full(&self) -> Limits {
        self.full
    }

    /// The limits for a batch that begins with `first`. `nvml_has_hung` says that its last call did,
    /// which may have been in an earlier sample.
    pub(super) fn for_batch(&self, first: &Task, nvml_has_hung: bool) -> Limits {
        let mut limits = self.full;
        if self.missed >= PATIENCE {
            limits.cuda_start = shortened(limits.cuda_start);
        }
        if self.is_short_for(first) {
            limits.call = shortened(limits.call);
        }
        // A helper that replaces a hung one should start about as fast as that did.
        if let Some(took) = self.nvml_start_took.filter(|_| self.missed > 0 || nvml_has_hung) {
            let allowance = Duration::from_secs(2 * took.as_secs_f64().round() as u64);
            limits.nvml_start = limits.nvml_start.min(limits.call.saturating_add(allowance));
        }
        limits
    }

    /// CUDA names a device from memory, so a GPU that has hung in NVML costs no second timeout there.
    fn is_short_for(&self, task: &Task) -> bool {
        self.missed >= PATIENCE || self.missed > 0 && matches!(task, Task::IdentifyCuda(_))
    }

    pub(super) fn count_miss(&mut self, task: &Task) {
        self.missed += u32::from(!self.is_short_for(task));
    }

    /// Gives every later call of this query or sample only a short time.
    pub(super) fn spend_patience(&mut self) {
        self.missed = PATIENCE;
    }

    pub(super) fn renew_patience(&mut self) {
        self.missed = 0;
    }
}

fn shortened(limit: Duration) -> Duration {
    (limit / 10).max(SHORTEST).min(limit)
}
