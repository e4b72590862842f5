//! Helpers that have been replaced, and are not gone yet.

use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::process::Process;
use crate::collect::Sighting;

/// All the supervisors of one engine share it.
#[derive(Clone, Debug)]
pub(super) struct Retired {
    helpers: Arc<Mutex<Helpers>>,
    events: Sender<Sighting>,
}

#[derive(Debug, Default)]
struct Helpers {
    /// It takes no more tasks, and goes on sending events until another helper watches for them.
    watching: Option<Process>,
    /// They were killed, and are stuck in the kernel.
    stuck: Vec<Process>,
}

impl Retired {
    pub(super) fn new(events: Sender<Sighting>) -> Self {
        Self { helpers: Arc::default(), events }
    }

    /// Keeps a helper that watches for events in place of the last, and kills any other.
    pub(super) fn add(&self, process: Process) {
        let mut helpers = self.lock();
        let unwanted =
            if process.is_watching() { helpers.watching.replace(process) } else { Some(process) };
        helpers.stuck.extend(unwanted.and_then(|process| self.kill(process)));
    }

    pub(super) fn forward_events(&self) {
        if let Some(process) = &mut self.lock().watching {
            process.forward_events(Duration::ZERO, &self.events);
        }
    }

    /// Kills the one that was kept, and returns how many are stuck.
    pub(super) fn end(&self) -> usize {
        let mut helpers = self.lock();
        let stuck = helpers.watching.take().and_then(|process| self.kill(process));
        helpers.stuck.extend(stuck);
        helpers.stuck.retain_mut(Process::is_alive);
        helpers.stuck.len()
    }

    /// Returns the helper if it is stuck.
    fn kill(&self, mut process: Process) -> Option<Process> {
        process.kill();
        process.forward_events(Duration::ZERO, &self.events);
        process.is_alive().then_some(process)
    }

    fn lock(&self) -> MutexGuard<'_, Helpers> {
        self.helpers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
