//! One sample of a real host, which goes on without the GPUs that hang or crash.

use std::time::Instant;

use super::recovery::Recovery;
use super::{Backend, Target, Task, processes, shared_memory};
use crate::base::fields::Field;
use crate::base::{ErrorKind, Reading, Reason};
use crate::facade::Query;
use crate::model::{Inventory, MetricSet, Place, Problem};

pub(crate) struct Live {
    pub(crate) query: Query,
    pub(crate) listed: Instant,
    backend: Box<dyn Backend>,
    devices: Vec<Polled>,
    /// What a sample does. Each step is done for every device before the next begins, so that the
    /// devices share one wait for their windows, and spend it on the other metrics.
    steps: Vec<Step>,
    /// The GPUs that are left out because a call hung or crashed.
    recovering: Vec<(usize, Recovery)>,
}

struct Polled {
    place: Place,
    /// `None` while it is left out, or if NVML does not know it.
    target: Option<Target>,
}

#[derive(Clone, Copy)]
enum Step {
    Prime(MetricSet),
    Read(MetricSet),
}

impl Live {
    /// `problems` are those that listing the devices met.
    pub(crate) fn new(
        query: Query,
        backend: Box<dyn Backend>,
        inventory: &Inventory,
        problems: &[Problem],
    ) -> Self {
        let steps = match query.metrics.split_around_a_window() {
            (calls, last) if last.is_empty() => vec![Step::Read(calls)],
            // The second priming does nothing, unless the calls outlasted a window or cost a helper.
            (calls, last) => {
                vec![Step::Prime(last), Step::Read(calls), Step::Prime(last), Step::Read(last)]
            }
        };
        let places = inventory.places_of(&query.devices);
        let devices = places.iter().map(|&place| Polled { place, target: None }).collect();
        let mut live =
            Self { query, listed: Instant::now(), backend, devices, steps, recovering: Vec::new() };
        live.aim(inventory);
        places.into_iter().for_each(|place| live.set_aside_if_stuck(place, inventory, problems));
        live
    }

    pub(crate) fn sample(&mut self, inventory: &mut Inventory) {
        if self.recovering.iter().any(|(_, recovery)| recovery.is_over()) {
            self.recovering.retain(|(_, recovery)| !recovery.is_over());
            self.backend.is_clear();
            self.aim(inventory);
        }
        let targets = || self.devices.iter().filter_map(|device| device.target);
        self.backend.foresee(&mut self.steps.iter().flat_map(|&step| {
            targets().map(move |target| match step {
                Step::Prime(metrics) => Task::PrimeMetrics(target, metrics),
                Step::Read(metrics) => Task::ReadMetrics(target, metrics),
            })
        }));
        for step in 0..self.steps.len() {
            for index in 0..self.devices.len() {
                let Polled { place, target } = &self.devices[index];
                let problems = match (self.steps[step], target) {
                    (Step::Prime(metrics), Some(target)) => self.backend.prime(target, metrics),
                    (Step::Read(metrics), Some(target)) => {
                        self.backend.sample(target, metrics, &mut inventory.at_mut(*place).metrics)
                    }
                    (Step::Read(metrics), None) => {
                        self.leave_unread(*place, inventory, metrics);
                        continue;
                    }
                    (Step::Prime(_), None) => continue,
                };
                if !problems.is_empty() {
                    self.report(*place, inventory, problems);
                }
            }
        }
        for index in 0..self.devices.len() {
            let Polled { place, ref target } = self.devices[index];
            let is_unnamed = inventory.at(place).uuid.reason().is_some_and(Reason::is_failure);
            if target.is_none() || is_unnamed || self.query.processes {
                self.complete(index, inventory, is_unnamed);
            }
            shared_memory::fill(inventory.at_mut(place), &self.query.locations.sysroot);
        }
    }

    /// Reads what a device has beyond its metrics, or says why it was not read.
    fn complete(&mut self, index: usize, inventory: &mut Inventory, is_unnamed: bool) {
        let Polled { place, target } = self.devices[index];
        let has_failed = || inventory.problems.iter().any(|it| it.is_about(inventory.at(place)));
        // A GPU that was lost from the start is named once it is back.
        if let Some(target) = target.filter(|_| is_unnamed && !has_failed()) {
            let answer = self.backend.ask(&Task::IdentifyNvml(target.index));
            inventory.at_mut(place).merge(answer.gpu);
            self.report(place, inventory, answer.problems);
            self.aim(inventory);
        }
        if self.devices[index].target.is_none() {
            self.leave_processes_unread(place, inventory);
        } else if self.query.processes {
            let root = &self.query.locations.sysroot;
            let answer = processes::fill(&mut *self.backend, root, inventory.at_mut(place));
            self.report(place, inventory, answer.problems);
        }
    }

    #[cold]
    fn report(&mut self, place: Place, inventory: &mut Inventory, problems: Vec<Problem>) {
        let problems = Vec::from_iter(problems.into_iter().map(|it| it.about(inventory.at(place))));
        self.set_aside_if_stuck(place, inventory, &problems);
        problems.into_iter().for_each(|problem| add_problem(inventory, problem));
    }

    /// Leaves a device's GPU out from now on, if one of `problems` says that it cost a helper.
    fn set_aside_if_stuck(&mut self, place: Place, inventory: &Inventory, problems: &[Problem]) {
        let device = inventory.at(place);
        let stuck =
            problems.iter().find(|problem| is_interruption(problem) && problem.is_about(device));
        // Only a helper can be lost, so a build without one compiles none of this.
        if cfg!(feature = "isolated")
            && let Some(problem) = stuck
            && self.recovery(place).is_none()
            && let Some(target) = Target::of(device).value()
            && let Some(backend) = self.backend.for_recovery()
        {
            let mut tasks = vec![
                Task::IdentifyNvml(target.index),
                Task::ReadMetrics(target, self.query.metrics),
            ];
            tasks.extend(self.query.processes.then_some(Task::ReadProcesses(target)));
            self.recovering.push((place.gpu, Recovery::start(problem.clone(), backend, tasks)));
            self.aim(inventory);
        }
    }

    /// Brings the targets up to date with the inventory, and with who is left out.
    fn aim(&mut self, inventory: &Inventory) {
        for Polled { place, target } in &mut self.devices {
            let is_left_out = self.recovering.iter().any(|(gpu, _)| *gpu == place.gpu);
            *target = Target::of(inventory.at(*place)).value().filter(|_| !is_left_out);
        }
    }

    #[cold]
    fn leave_unread(&self, place: Place, inventory: &mut Inventory, metrics: MetricSet) {
        let reason = self.why_unread(place, inventory);
        let device = inventory.at_mut(place);
        metrics.iter().for_each(|metric| device.metrics.set(metric, Reading::Unavailable(reason)));
        device.memory_source = None;
        if let Some(recovery) = self.recovery(place) {
            add_problem(inventory, recovery.problem.clone());
        }
    }

    fn leave_processes_unread(&self, place: Place, inventory: &mut Inventory) {
        if self.query.processes {
            let reason = self.why_unread(place, inventory);
            let device = inventory.at_mut(place);
            device.processes = Reading::Unavailable(reason);
            device.unattributed_memory_bytes = Reading::Unavailable(reason);
        }
    }

    fn why_unread(&self, place: Place, inventory: &Inventory) -> Reason {
        let stuck = self.recovery(place).map(|recovery| recovery.problem.kind.into());
        stuck.or(inventory.at(place).nvml_index.reason()).unwrap_or(Reason::NotSupported)
    }

    fn recovery(&self, place: Place) -> Option<&Recovery> {
        self.recovering.iter().find(|(gpu, _)| *gpu == place.gpu).map(|(_, recovery)| recovery)
    }
}

fn add_problem(inventory: &mut Inventory, problem: Problem) {
    if !inventory.problems.iter().any(|known| known.repeats(&problem)) {
        inventory.problems.push(problem);
    }
}

/// Whether it cost a helper. NVML's own timeout comes with a code.
fn is_interruption(problem: &Problem) -> bool {
    matches!(problem.kind, ErrorKind::TimedOut | ErrorKind::Crashed) && problem.code.is_none()
}
