//! How long a driver call may take.

use std::time::{Duration, Instant};

use super::Supervision;
use super::inbox::Silence;
use super::process::Process;
use crate::base::Api;
use crate::collect::Task;

/// Without persistence mode, starting a library takes up to 3 s for each GPU.
const START_TIMEOUT: Duration = Duration::from_secs(60);
const CALL_TIMEOUT: Duration = Duration::from_secs(5);
/// For CUDA to name a device once one has hung. It does that from memory, and the same GPU must
/// not cost a second timeout.
const NAMING_TIMEOUT: Duration = Duration::from_millis(300);
const SLOW: Duration = Duration::from_secs(1);

impl Supervision {
    /// `has_hung` says whether an earlier call has missed its deadline.
    pub(super) fn limit(&self, task: &Task, call: Option<&str>, has_hung: bool) -> Duration {
        match (self.timeout, is_starting(task, call)) {
            (timeout, true) => timeout.unwrap_or(START_TIMEOUT),
            (timeout, false) if has_hung && matches!(task, Task::IdentifyCuda(_)) => {
                timeout.unwrap_or(CALL_TIMEOUT).min(NAMING_TIMEOUT)
            }
            (timeout, false) => timeout.unwrap_or(CALL_TIMEOUT),
        }
    }

    /// Waits for more messages, and tells the caller if that is slow.
    pub(super) fn wait(
        &self,
        process: &mut Process,
        limit: Duration,
        call: Option<&str>,
    ) -> Result<(), Silence> {
        let since = Instant::now();
        if let Some(on_slow_call) = self.on_slow_call.filter(|_| limit > SLOW) {
            match process.wait(since, SLOW) {
                Err(Silence::TimedOut) => on_slow_call(call.unwrap_or("the library to load")),
                prompt => return prompt,
            }
        }
        process.wait(since, limit)
    }
}

/// Whether `call` starts a library. Before any call it is being loaded, and any call of the
/// runtime can start CUDA.
pub(super) fn is_starting(task: &Task, call: Option<&str>) -> bool {
    task.api() == Api::Cudart
        || call.is_none_or(|function| function.starts_with("nvmlInit") || function == "cuInit")
}
