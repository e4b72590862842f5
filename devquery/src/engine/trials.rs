//! What is failing, and the tasks that show when it has recovered.

use super::dispatcher::whole_gpu;
use super::{Engine, Mode};
use crate::collect::{Backend, Limits, Record, Target, Task};
use crate::model::{DeviceKey, Gpu, LibraryState};

/// What a trial is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Suspect {
    Gpu(DeviceKey),
    Library,
}

/// Tasks that get through once their suspect has recovered.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Trial {
    pub(super) suspect: Suspect,
    pub(super) tasks: Vec<Task>,
}

impl Trial {
    pub(super) fn passes(&self, backend: &mut dyn Backend, limits: Limits) -> bool {
        let mut has_started = true;
        let result = backend.run(&self.tasks, limits, &mut |_, record| {
            if let Record::Driver(driver) = record {
                let mut states = driver.nvml_state().into_iter().chain(driver.cuda_state());
                has_started &=
                    states.all(|state| matches!(state, LibraryState::Ready | LibraryState::Loaded));
            }
        });
        result.is_ok() && has_started
    }
}

impl Engine {
    /// A trial for each GPU and each library that is failing.
    pub(super) fn trials(&self) -> Vec<Trial> {
        let gpus = self.identities.iter().filter_map(|gpu| self.trial_of_gpu(gpu));
        let libraries = [self.retry_of_nvml(), self.retry_of_cuda()].into_iter().flatten();
        let libraries =
            libraries.map(|task| Trial { suspect: Suspect::Library, tasks: vec![task] });
        gpus.chain(libraries).collect()
    }

    /// It repeats a whole sample, and the task that failed. When the driver is halted every GPU has
    /// one, since any that answers shows that the driver does.
    fn trial_of_gpu(&self, gpu: &Gpu) -> Option<Trial> {
        let target = Target::of(gpu).value()?;
        let key = whole_gpu(target.index);
        let set_aside = self.dispatcher.set_aside.iter().find(|entry| entry.gpu == key);
        if set_aside.is_none() && self.dispatcher.halt().is_none() {
            return None;
        }
        let tasks = [
            self.watch_task(gpu),
            Some(Task::IdentifyNvml(target.index)),
            set_aside.map(|entry| entry.task).filter(|task| task.nvml_gpu().is_some()),
            Some(Task::ReadMetrics(target, self.options.metrics)),
            self.options.processes.then_some(Task::ReadProcesses(target)),
        ];
        Some(Trial { suspect: Suspect::Gpu(key), tasks: tasks.into_iter().flatten().collect() })
    }

    fn retry_of_nvml(&self) -> Option<Task> {
        let is_halted = self.dispatcher.halt().is_some() && self.identities.is_empty();
        let is_ready = self.inventory.driver.nvml_state()? == LibraryState::Ready;
        (is_halted || !is_ready).then_some(Task::StartNvml)
    }

    /// CUDA finding no device beside a working NVML is the doing of the mask or of MIG.
    fn retry_of_cuda(&self) -> Option<Task> {
        let driver = &self.inventory.driver;
        let has_nvml = driver.nvml_state() == Some(LibraryState::Ready);
        match driver.cuda_state()? {
            _ if self.dispatcher.halt().is_some() => None,
            LibraryState::Loaded | LibraryState::Ready => None,
            LibraryState::NoDevice if has_nvml || self.environment.mask.is_some() => None,
            LibraryState::Absent | LibraryState::Stub => Some(Task::LoadCuda),
            _ if self.options.mode == Mode::Default => Some(Task::LoadCuda),
            _ => Some(Task::StartCuda),
        }
    }
}
