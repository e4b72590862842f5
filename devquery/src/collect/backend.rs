//! What answers tasks: a collector in this process, or the supervisor of one in another.

use std::time::Duration;

use super::{Record, Task};
use crate::model::{CudaEnvironment, Problem};

/// How long a driver call may take. Only a helper can be held to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) nvml_start: Duration,
    pub(crate) cuda_start: Duration,
    pub(crate) call: Duration,
}

/// What ended a batch early.
#[derive(Debug)]
pub(crate) struct Interruption {
    /// The position of the task that did not finish. Those before it did.
    pub(crate) task: usize,
    pub(crate) stage: Stage,
    pub(crate) problem: Box<Problem>,
}

/// How far a task had got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// There was no helper to give it to.
    Spawning,
    /// Its library was being loaded or started.
    Starting,
    /// It was in another call.
    Calling,
}

/// Something that answers batches of tasks. It also sends the events that [`Task::WatchEvents`]
/// asked for, whenever they come, down a channel that it was given at the start.
pub(crate) trait Backend: Send {
    /// Does the tasks in order, and passes on each record with the position of its task.
    fn run(
        &mut self,
        tasks: &[Task],
        limits: Limits,
        sink: &mut dyn FnMut(usize, Record<'_>),
    ) -> Result<(), Interruption>;

    /// Starts the helper now, so that it comes up while the caller does something else.
    fn start_helper(&mut self) {}

    /// Lets go of the libraries, so that the next task starts them afresh.
    fn restart(&mut self);

    /// Another backend with a helper of its own, under this CUDA environment. A collector in this
    /// process has none.
    fn sibling(&self, _environment: &CudaEnvironment) -> Option<Box<dyn Backend>> {
        None
    }

    /// Passes on the events that helpers have sent, and waits up to `timeout` if there are none.
    fn forward_events(&mut self, _timeout: Duration) {}

    /// Ends the helpers that were replaced, and kept only for their events. Returns how many are
    /// stuck in the kernel, where no signal reaches them.
    fn end_retired_helpers(&mut self) -> usize {
        0
    }
}
