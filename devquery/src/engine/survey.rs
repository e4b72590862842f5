//! The order in which a query asks, and how the answers become an inventory.

use super::{Answer, Backend, Target, Task, processes, verdict};
use crate::base::fields::Field;
use crate::base::{CudaOrdinal, NvmlIndex, Reading, Reason};
use crate::cuda::detail::Detail;
use crate::facade::{Mode, Query};
use crate::host;
use crate::judge::visibility;
use crate::model::{CudaEnvironment, Gpu, Inventory, LibraryState, Metric, Place, Problem};

/// One run of a query.
pub(crate) struct Survey<'a> {
    pub(super) query: &'a Query,
    pub(super) inventory: Inventory,
    /// The problems of each device. They are named last, when most is known of it.
    problems: Vec<(Place, Problem)>,
    /// The GPUs on which a call hung or crashed, which are left alone from then on.
    abandoned: Vec<(usize, Reason)>,
}

impl<'a> Survey<'a> {
    /// Runs `query` on a backend whose CUDA has this `environment`.
    pub(crate) fn run(
        query: &'a Query,
        backend: &mut dyn Backend,
        environment: CudaEnvironment,
    ) -> Inventory {
        let root = &query.locations.sysroot;
        // A helper starts NVML while the host's files are read.
        if !query.skip_gpus && !query.no_wake {
            backend.foresee(&mut [Task::StartNvml].into_iter());
        }
        let inventory = Inventory {
            host: host::machine::read(root),
            tpus: host::tpu::list(root),
            #[cfg(feature = "doctor")]
            evidence: query.evidence.then(|| crate::host::evidence::gather(root, &environment)),
            environment,
            ..Inventory::default()
        };
        if query.skip_gpus {
            return inventory;
        }
        let mut survey = Self { query, inventory, problems: Vec::new(), abandoned: Vec::new() };

        let asleep = query.no_wake && survey.list_without_waking();
        if !asleep {
            survey.list_nvml(backend);
        }
        if !asleep && !query.skip_cuda {
            survey.number(backend);
        }
        survey.read_metrics(backend);
        for place in survey.wanted() {
            survey.read(backend, place);
        }

        if query.topology {
            survey.read_topology(backend);
        }

        let Self { mut inventory, problems, .. } = survey;
        for (place, problem) in problems {
            inventory.problems.push(problem.about(inventory.at(place)));
        }
        #[cfg(feature = "jobs")]
        if query.reservations {
            crate::host::locks::mark(&mut inventory, &query.lock_dir);
        }
        if !asleep {
            verdict::conclude(&mut inventory, root);
        }
        inventory
    }

    fn list_nvml(&mut self, backend: &mut dyn Backend) {
        let indices = (0..self.ask_library(backend, &Task::StartNvml).unwrap_or(0)).map(NvmlIndex);
        let load_cuda =
            (!self.query.skip_cuda && !self.surely_needs_cuda()).then_some(Task::LoadCuda);
        backend.foresee(&mut indices.clone().map(Task::IdentifyNvml).chain(load_cuda));
        for index in indices {
            let place = self.add(Gpu { nvml_index: Reading::Value(index), ..Gpu::default() });
            self.absorb(place, backend.ask(&Task::IdentifyNvml(index)));
            self.inventory.at_mut(place).describe_slices();
        }
    }

    /// Gives the devices their ordinals, from CUDA or by prediction.
    fn number(&mut self, backend: &mut dyn Backend) {
        if !self.needs_cuda(backend) {
            return visibility::settle(&mut self.inventory, |_| false);
        }
        self.list_cuda(backend);
        #[cfg(feature = "cudart")]
        if self.query.runtime {
            self.ask_library(backend, &Task::TryRuntime);
        }
    }

    fn surely_needs_cuda(&self) -> bool {
        let query = self.query;
        query.mode != Mode::Default && (!query.trust_prediction || query.properties.is_some())
    }

    /// Whether to start CUDA. If that is not settled already, loading it is the first step.
    fn needs_cuda(&mut self, backend: &mut dyn Backend) -> bool {
        if self.surely_needs_cuda() {
            return true;
        }
        self.ask_library(backend, &Task::LoadCuda);
        let CudaEnvironment { mask, device_order, .. } = &self.inventory.environment;
        let loaded = self.inventory.driver.cuda_state() == Some(LibraryState::Loaded);
        let start = self.query.mode != Mode::Default
            && loaded
            && self.inventory.predict(mask.as_deref(), *device_order).doubt.is_some();
        self.inventory.driver.cuda.take_if(|_| start);
        start
    }

    /// The devices whose readings the query asks for. A GPU brings its slices.
    pub(super) fn wanted(&self) -> Vec<Place> {
        self.inventory.places_of(&self.query.devices)
    }

    /// Takes every baseline first, so that all the devices share one wait for the second sample.
    fn read_metrics(&mut self, backend: &mut dyn Backend) {
        let metrics = self.query.metrics;
        if metrics.needs_a_baseline() {
            self.ask_each(backend, |target| Task::PrimeMetrics(target, metrics));
        }
        if !metrics.is_empty() {
            self.ask_each(backend, |target| Task::ReadMetrics(target, metrics));
        }
    }

    /// Runs a task about each device that is wanted.
    fn ask_each(&mut self, backend: &mut dyn Backend, task: impl Fn(Target) -> Task + Copy) {
        let places = self.wanted();
        let well = places.iter().filter(|&&place| self.abandoned(place).is_none());
        let targets = well.filter_map(|&place| Target::of(self.inventory.at(place)).value());
        backend.foresee(&mut targets.map(task));
        for place in places {
            self.ask_device(backend, place, Target::of(self.inventory.at(place)), task);
        }
    }

    fn read(&mut self, backend: &mut dyn Backend, place: Place) {
        let query = self.query;
        let device = self.inventory.at(place);
        let (target, ordinal) = (Target::of(device), device.cuda_ordinal);
        if query.processes {
            self.read_processes(backend, place);
        }
        // Where NVML cannot give the memory size, CUDA can.
        let lacks_total = self.inventory.driver.cuda_state() == Some(LibraryState::Ready)
            && ordinal.get().is_some()
            && (target.get().is_none()
                || self.inventory.at(place).metrics.get(Metric::MemoryTotal).reason()
                    == Some(Reason::NotSupported));
        if let Some(detail) = query.properties.or(lacks_total.then_some(Detail::Summary)) {
            let ordinal =
                if query.mode == Mode::Default { Reading::NOT_SUPPORTED } else { ordinal };
            self.read_properties(backend, place, ordinal, detail);
        }
        super::shared_memory::fill(self.inventory.at_mut(place), &query.locations.sysroot);
    }

    fn read_processes(&mut self, backend: &mut dyn Backend, place: Place) {
        if let Some(reason) = self.abandoned(place) {
            let target = Reading::Unavailable(reason);
            return self.ask_device(backend, place, target, Task::ReadProcesses);
        }
        let root = &self.query.locations.sysroot;
        let answer = processes::fill(backend, root, self.inventory.at_mut(place));
        self.absorb(place, answer);
    }

    pub(super) fn read_properties(
        &mut self,
        backend: &mut dyn Backend,
        place: Place,
        ordinal: Reading<CudaOrdinal>,
        detail: Detail,
    ) {
        self.ask_device(backend, place, ordinal, |ordinal| Task::ReadProperties(ordinal, detail));
    }

    pub(super) fn add(&mut self, gpu: Gpu) -> Place {
        self.inventory.gpus.push(gpu);
        Place { gpu: self.inventory.gpus.len() - 1, slice: None }
    }

    /// Runs a task about a library, and returns the number of devices that it found.
    pub(super) fn ask_library(&mut self, backend: &mut dyn Backend, task: &Task) -> Option<u32> {
        let answer = backend.ask(task);
        self.inventory.driver.merge(answer.driver);
        self.inventory.problems.extend(answer.problems);
        answer.device_count
    }

    /// Runs a task about a device, if the device can be asked under some `number`.
    pub(super) fn ask_device<N: Default>(
        &mut self,
        backend: &mut dyn Backend,
        place: Place,
        number: Reading<N>,
        task: impl Fn(N) -> Task,
    ) {
        let answer = match self.abandoned(place).map_or(number, Reading::Unavailable) {
            Reading::Value(number) => backend.ask(&task(number)),
            none => Answer {
                gpu: task(N::default()).unanswered(none.reason().unwrap_or(Reason::NotSupported)),
                ..Answer::default()
            },
        };
        self.absorb(place, answer);
    }

    /// Why a device's GPU is no longer asked anything.
    pub(super) fn abandoned(&self, place: Place) -> Option<Reason> {
        self.abandoned.iter().find(|(gpu, _)| *gpu == place.gpu).map(|&(_, reason)| reason)
    }

    pub(super) fn absorb(&mut self, place: Place, answer: Answer) {
        self.inventory.at_mut(place).merge(answer.gpu);
        self.abandoned.extend(answer.interruption.map(|reason| (place.gpu, reason)));
        for problem in answer.problems {
            if !self.problems.iter().any(|(at, known)| *at == place && known.repeats(&problem)) {
                self.problems.push((place, problem));
            }
        }
    }
}
