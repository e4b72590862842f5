//! The parent's side: deadlines, and a new helper after one is lost.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use super::deadline::is_starting;
use super::inbox::Silence;
use super::message::Message;
use super::process::Process;
use super::program::default_program;
use super::{FLAG, Supervision, VERSION};
use crate::base::{Api, ErrorKind};
use crate::collect::{Answer, Backend, Target, Task};
use crate::locate::Locations;
use crate::model::{CudaEnvironment, DeviceOrder, MetricSet, Metrics, Problem, Severity};

/// For a program to start and say hello, whatever the timeout of driver calls.
const HELLO_TIMEOUT: Duration = Duration::from_secs(20);
/// So many tasks fit the smallest buffer of a socket, so sending them cannot block on a helper that hangs.
const BATCH: usize = 32;

/// Answers tasks through a helper, and replaces it when a call hangs or crashes.
#[derive(Debug)]
pub(crate) struct Supervisor {
    supervision: Supervision,
    locations: Locations,
    environment: CudaEnvironment,
    process: Option<Process>,
    /// The tasks that will be asked next.
    foreseen: VecDeque<Task>,
    /// How many of them the helper has.
    sent: usize,
    /// Libraries that hung or crashed as they started, which are not started again.
    abandoned: Vec<(Api, Problem)>,
    has_hung: bool,
    /// Helpers that were killed, and are stuck in the kernel.
    stuck: Vec<Process>,
}

impl Supervisor {
    pub(crate) fn new(
        supervision: Supervision,
        locations: Locations,
        environment: CudaEnvironment,
    ) -> Self {
        Self {
            supervision,
            locations,
            environment,
            process: None,
            foreseen: VecDeque::new(),
            sent: 0,
            abandoned: Vec::new(),
            has_hung: false,
            stuck: Vec::new(),
        }
    }

    fn program(&self) -> PathBuf {
        self.supervision.program.clone().unwrap_or_else(default_program)
    }

    fn unavailable(&self, cause: impl std::fmt::Display) -> Problem {
        let message = format!("cannot use {} as the helper: {cause}", self.program().display());
        Problem::new(Severity::Partial, ErrorKind::HelperUnavailable, message)
    }

    /// The helper, with at least the first of the foreseen tasks.
    fn dispatch(&mut self) -> Result<Process, Problem> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::spawn(self.command()).map_err(|error| self.unavailable(error))?,
        };
        if self.sent == 0 {
            self.sent = self.foreseen.len().min(BATCH);
            process.send(self.foreseen.range(..self.sent));
        }
        Ok(process)
    }

    /// Checks that a new process is a helper, and of this release.
    fn greet(&self, process: &mut Process) -> Result<(), Problem> {
        let since = Instant::now();
        while !process.is_known {
            match process.next() {
                Some(Message::Hello(VERSION)) => process.is_known = true,
                Some(Message::Hello(version)) => {
                    return Err(self.unavailable(format_args!("it is devquery {version}, not {VERSION}")));
                }
                _ => process.wait(since, HELLO_TIMEOUT).map_err(|_| {
                    self.unavailable(
                        "it did not answer, so its main does not call devquery::run_helper_if_asked",
                    )
                })?,
            }
        }
        Ok(())
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.program());
        // That variable would have NVML list MPS domains in place of GPUs.
        command.arg(FLAG).env_remove("NVML_MPS_DEVICE_ENUMERATION");
        self.locations.export(&mut command);
        match &self.environment.mask {
            Some(mask) => command.env(CudaEnvironment::MASK, mask),
            None => command.env_remove(CudaEnvironment::MASK),
        };
        if self.environment.device_order != DeviceOrder::Unrecognized {
            command.env(CudaEnvironment::ORDER, self.environment.device_order.name());
        }
        command
    }

    fn abandoned(&self, task: &Task) -> Option<&Problem> {
        self.abandoned.iter().find(|(api, _)| *api == task.api()).map(|(_, problem)| problem)
    }

    /// Folds the task's records into `answer` until the task is done or the helper is lost.
    fn converse(&mut self, task: &Task, answer: &mut Answer) -> Result<(), Problem> {
        if let Some(problem) = self.abandoned(task) {
            return Err(problem.clone());
        }
        if self.foreseen.front() != Some(task) {
            self.replan([*task].into_iter());
        }
        let mut process = self.dispatch()?;
        self.greet(&mut process)?;
        let mut call = String::new();
        loop {
            match process.next() {
                Some(Message::Calling(function)) => function.clone_into(&mut call),
                Some(Message::Record(record)) => answer.absorb(record),
                Some(Message::Hello(_)) => {}
                Some(Message::Done) => break,
                None => {
                    let call = Some(call.as_str()).filter(|call| !call.is_empty());
                    let limit = self.supervision.limit(task, call, self.has_hung);
                    if let Err(silence) = self.supervision.wait(&mut process, limit, call) {
                        return Err(self.give_up(process, &silence, task, call, limit));
                    }
                }
            }
        }
        self.foreseen.pop_front();
        (self.process, self.sent) = (Some(process), self.sent - 1);
        Ok(())
    }

    /// Replaces the foreseen tasks. A helper that is still on the old ones has to go.
    fn replan(&mut self, tasks: impl Iterator<Item = Task>) {
        debug_assert!(self.process.is_none() || self.sent == 0, "a foreseen task was not asked");
        self.process.take_if(|_| self.sent > 0);
        let mut foreseen = std::mem::take(&mut self.foreseen);
        foreseen.clear();
        foreseen.extend(tasks.filter(|task| self.abandoned(task).is_none()));
        (self.foreseen, self.sent) = (foreseen, 0);
    }

    fn give_up(
        &mut self,
        mut process: Process,
        silence: &Silence,
        task: &Task,
        call: Option<&str>,
        limit: Duration,
    ) -> Problem {
        let what = call.map_or_else(|| format!("loading {}", task.api().title()), str::to_owned);
        let (kind, message) = match silence {
            Silence::TimedOut => {
                (ErrorKind::TimedOut, format!("{what} did not return within {limit:?}"))
            }
            Silence::Ended => {
                let status =
                    process.status().map(|status| format!(" ({status})")).unwrap_or_default();
                (ErrorKind::Crashed, format!("{what} crashed{status}"))
            }
        };
        process.kill();
        if process.is_alive() {
            self.stuck.push(process);
        }
        self.has_hung |= kind == ErrorKind::TimedOut;
        let function = call.map(str::to_owned);
        let problem = Problem { function, ..Problem::new(Severity::Partial, kind, message) };
        if is_starting(task, call) {
            self.abandoned.push((task.api(), problem.clone()));
        }
        problem
    }
}

impl Backend for Supervisor {
    fn ask(&mut self, task: &Task) -> Answer {
        let mut answer = Answer::default();
        if let Err(problem) = self.converse(task, &mut answer) {
            answer.interrupt(task, problem);
            if self.process.is_none() {
                self.replan(std::iter::empty());
            }
        }
        answer
    }

    fn foresee(&mut self, tasks: &mut dyn Iterator<Item = Task>) {
        self.replan(tasks);
        if !self.foreseen.is_empty() {
            // A helper that will not start fails again when the first task is asked.
            self.process = self.dispatch().ok();
        }
    }

    fn sample(&mut self, target: &Target, metrics: MetricSet, into: &mut Metrics) -> Vec<Problem> {
        self.ask(&Task::ReadMetrics(*target, metrics)).write_over(into)
    }

    fn under(&self, environment: CudaEnvironment) -> Option<Box<dyn Backend>> {
        let mut other = Self::new(self.supervision.clone(), self.locations.clone(), environment);
        (other.abandoned, other.has_hung) = (self.abandoned.clone(), self.has_hung);
        Some(Box::new(other))
    }

    fn for_recovery(&mut self) -> Option<Box<dyn Backend>> {
        let other = Self::new(
            Supervision { on_slow_call: None, ..self.supervision.clone() },
            self.locations.clone(),
            self.environment.clone(),
        );
        Some(Box::new(Self { stuck: std::mem::take(&mut self.stuck), ..other }))
    }

    fn is_clear(&mut self) -> bool {
        self.stuck.retain_mut(Process::is_alive);
        if self.stuck.is_empty() {
            self.abandoned.clear();
        }
        self.stuck.is_empty()
    }
}
