//! Trying a GPU that hung or crashed, where it cannot hold up the others.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::collect::{Backend, Task};
use crate::model::Problem;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// A thread that repeats some tasks in a helper of its own until they get through.
pub(super) struct Recovery {
    /// What went wrong.
    pub(super) problem: Problem,
    thread: Option<JoinHandle<()>>,
    /// Dropping it stops the thread.
    _stop: Sender<()>,
}

impl Recovery {
    pub(super) fn start(problem: Problem, mut backend: Box<dyn Backend>, tasks: Vec<Task>) -> Self {
        let (_stop, stopped) = mpsc::channel();
        let try_until_well = move || {
            let mut pause = FIRST_PAUSE;
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                // While one helper is stuck in the kernel, another would only join it.
                if backend.is_clear()
                    && tasks.iter().all(|task| backend.ask(task).interruption.is_none())
                {
                    return;
                }
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        };
        Self { problem, thread: thread::Builder::new().spawn(try_until_well).ok(), _stop }
    }

    pub(super) fn is_over(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }
}
