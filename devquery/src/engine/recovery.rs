//! Trying again whatever has failed, where it cannot hold up the samples.
//!
//! One thread does the trials in turn, in one helper of its own. Without a helper or a thread, the
//! poller does a trial itself whenever one is due.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Engine;
use super::trials::{Suspect, Trial};
use crate::collect::{Backend, Limits};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// The longest pauses before trying a GPU, and before trying a library, which may be absent for good.
const GPU_PAUSE: Duration = Duration::from_secs(5);
const LIBRARY_PAUSE: Duration = Duration::from_secs(10);
/// A start that hangs may not end when the driver recovers, so most attempts give up this early.
const QUICK_START: Duration = Duration::from_secs(15);
/// One attempt in so many has the whole timeout, for a host that is only slow.
const FULL_ATTEMPT_EVERY: u32 = 8;

/// The trials in their order, and how they have gone.
#[derive(Clone, Default)]
struct Schedule {
    trials: VecDeque<Trial>,
    attempts: u32,
}

impl Schedule {
    /// How long to wait before the next attempt. It doubles each time, up to a limit.
    fn pause(&self) -> Duration {
        let has_gpus = self.trials.iter().any(|trial| trial.suspect != Suspect::Library);
        let longest = if has_gpus { GPU_PAUSE } else { LIBRARY_PAUSE };
        longest.min(FIRST_PAUSE * (1 << self.attempts.min(8)))
    }

    /// Does each trial once, and returns the suspects that passed. A GPU that fails ends the
    /// attempt, since it has cost a timeout, and comes last in the next.
    fn attempt(&mut self, backend: &mut dyn Backend, mut limits: Limits) -> Vec<Suspect> {
        self.attempts += 1;
        if !self.attempts.is_multiple_of(FULL_ATTEMPT_EVERY) {
            let quick = QUICK_START.max(limits.call);
            limits.nvml_start = limits.nvml_start.min(quick);
            limits.cuda_start = limits.cuda_start.min(quick);
        }
        let mut passed = Vec::new();
        for _ in 0..self.trials.len() {
            // While one helper is stuck in the kernel, another would only join it.
            if backend.end_retired_helpers() > 0 {
                break;
            }
            let Some(trial) = self.trials.pop_front() else { break };
            let (suspect, began) = (trial.suspect, Instant::now());
            if trial.passes(backend, limits) {
                passed.push(suspect);
                continue;
            }
            self.trials.push_back(trial);
            if suspect != Suspect::Library || began.elapsed() >= limits.call {
                break;
            }
        }
        passed
    }

    /// Attempts until a trial passes, or `stop` is closed.
    fn repeat(
        mut self,
        mut backend: Box<dyn Backend>,
        limits: Limits,
        stop: &Receiver<()>,
    ) -> Outcome {
        let mut passed = Vec::new();
        while passed.is_empty() && stop.recv_timeout(self.pause()) == Err(RecvTimeoutError::Timeout)
        {
            passed = self.attempt(&mut *backend, limits);
            // A process keeps the outcome of its first `cuInit`, and holds memory meanwhile.
            backend.restart();
        }
        Outcome { passed, attempts: self.attempts }
    }
}

#[derive(Default)]
struct Outcome {
    passed: Vec<Suspect>,
    attempts: u32,
}

/// The thread. Dropping `stop` ends it after its present attempt.
struct Worker {
    thread: JoinHandle<Outcome>,
    stop: Option<Sender<()>>,
}

pub(super) struct Recovery {
    schedule: Schedule,
    worker: Option<Worker>,
    last_attempt: Instant,
}

impl Recovery {
    pub(super) fn new() -> Self {
        Self { schedule: Schedule::default(), worker: None, last_attempt: Instant::now() }
    }

    pub(super) fn is_running(&self) -> bool {
        self.worker.is_some()
    }

    /// Replaces the trials. A new suspect is tried soon.
    pub(super) fn set_trials(&mut self, trials: Vec<Trial>) {
        let known = &self.schedule.trials;
        let has_new = !trials.iter().all(|trial| known.contains(trial));
        if has_new || trials.len() != known.len() {
            self.worker.iter_mut().for_each(|worker| worker.stop = None);
            let attempts = if has_new { 0 } else { self.schedule.attempts };
            (self.schedule, self.last_attempt) =
                (Schedule { trials: trials.into(), attempts }, Instant::now());
        }
    }

    /// Starts the thread, if there is work for one and a helper to do it in.
    pub(super) fn start(&mut self, engine: &Engine) {
        if self.worker.is_none()
            && !self.schedule.trials.is_empty()
            && let Some(backend) = engine.dispatcher.backend.sibling(&engine.environment)
        {
            let (schedule, limits) = (self.schedule.clone(), engine.dispatcher.timeouts.full());
            let (stop, stopped) = mpsc::channel();
            let builder = thread::Builder::new().name("devquery-retry".into());
            let thread = builder.spawn(move || schedule.repeat(backend, limits, &stopped));
            self.worker = thread.ok().map(|thread| Worker { thread, stop: Some(stop) });
        }
    }

    /// The suspects that have recovered since it was last asked.
    pub(super) fn take_recovered(&mut self, engine: &mut Engine) -> Vec<Suspect> {
        if let Some(worker) = self.worker.take_if(|worker| worker.thread.is_finished()) {
            let outcome = worker.thread.join().unwrap_or_default();
            if worker.stop.is_some() {
                self.schedule.attempts = outcome.attempts;
            }
            return outcome.passed;
        }
        if self.worker.is_some()
            || self.schedule.trials.is_empty()
            || self.last_attempt.elapsed() < self.schedule.pause()
        {
            return Vec::new();
        }
        let limits = engine.dispatcher.timeouts.full();
        let passed = match engine.dispatcher.backend.sibling(&engine.environment) {
            Some(mut backend) => self.schedule.attempt(&mut *backend, limits),
            None => self.schedule.attempt(&mut *engine.dispatcher.backend, limits),
        };
        self.last_attempt = Instant::now();
        passed
    }
}
