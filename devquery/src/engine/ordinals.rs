//! Taking ordinals from CUDA itself.

use std::mem;

use super::{Engine, join};
use crate::base::fields::Field;
use crate::base::{CudaOrdinal, Reading};
use crate::collect::Task;
use crate::judge::visibility;
use crate::model::{
    CudaEnvironment, DeviceOrder, Gpu, LibraryInfo, LibraryState, OrdinalSource, Place, Visibility,
};

/// CUDA's list under one environment.
struct CudaList {
    found: Vec<(CudaOrdinal, Place, OrdinalSource)>,
    /// Whether every device in it was recognised, so that the rest are surely not in it.
    whole: bool,
}

impl Engine {
    pub(super) fn list_cuda(&mut self) {
        let count = self.ask_library(Task::StartCuda);
        let environment = self.inventory.environment.clone();
        let no_ordinal = LibraryInfo::reason(self.inventory.driver.cuda.as_ref());
        let mut list = self.identify(count.unwrap_or(0), &environment);
        list.whole &= !no_ordinal.is_failure();
        for &(ordinal, place, source) in &list.found {
            let device = self.inventory.at_mut(place);
            (device.cuda_ordinal, device.visibility) =
                (Reading::Value(ordinal), Visibility::Visible);
            device.ordinal_source = Some(source);
        }
        if environment.is_plain() {
            self.rank(&list);
        } else if !no_ordinal.is_failure() && !self.inventory.lacks_cuda() {
            self.look_behind_the_mask();
        }

        self.inventory.cuda_device_count = (!no_ordinal.is_failure()).then_some(count.unwrap_or(0));
        self.inventory.for_each_device(|device| {
            device.cuda_ordinal.merge(Reading::Unavailable(no_ordinal));
            if list.whole {
                device.visibility.merge(Visibility::Hidden);
                device.ordinal_source.merge(Some(OrdinalSource::Driver));
            }
        });
        visibility::explain(&mut self.inventory);
    }

    /// CUDA reveals nothing of a masked device, so a second helper asks it with no mask.
    fn look_behind_the_mask(&mut self) {
        let masked = self.inventory.environment.mask.is_some();
        let needed = self.options.default_order
            || masked && self.inventory.driver.nvml_state() != Some(LibraryState::Ready)
            || masked && self.options.properties.is_some() && !self.wanted_and_hidden().is_empty();
        let plain = CudaEnvironment {
            mask: None,
            device_order: DeviceOrder::FastestFirst,
            ..self.inventory.environment.clone()
        };
        if needed && let Some(unmasked) = self.dispatcher.backend.sibling(&plain) {
            let own = mem::replace(&mut self.dispatcher.backend, unmasked);
            self.list_unmasked(&plain);
            self.dispatcher.backend = own;
        }
    }

    fn list_unmasked(&mut self, environment: &CudaEnvironment) {
        let started = self.dispatcher.ask_one(Task::StartCuda);
        let Some(count) = started.device_count else { return };
        // The library works: it was the mask that left it nothing.
        if self.inventory.driver.cuda_state() == Some(LibraryState::NoDevice) {
            self.inventory.driver.cuda = started.driver.cuda;
        }
        let list = self.identify(count, environment);
        self.rank(&list);
        if let Some(detail) = self.options.properties {
            for place in self.wanted_and_hidden() {
                self.read_properties(place, self.inventory.at(place).default_ordinal, detail);
            }
        }
    }

    fn wanted_and_hidden(&self) -> Vec<Place> {
        let mut places = self.wanted();
        places.retain(|&place| self.inventory.at(place).visibility != Visibility::Visible);
        places
    }

    /// Asks what each of CUDA's devices is, and adds those that the inventory lacks.
    fn identify(&mut self, count: u32, environment: &CudaEnvironment) -> CudaList {
        let tasks: Vec<_> = (0..count).map(CudaOrdinal).map(Task::IdentifyCuda).collect();
        let answers = self.dispatcher.ask(&tasks);
        let devices: Vec<_> = answers.iter().map(|answer| &answer.gpu).collect();
        let places = join::places(&mut self.inventory, &devices);

        let nvml_lists_all = self.inventory.driver.nvml_state() == Some(LibraryState::Ready);

        let mut list = CudaList { found: Vec::new(), whole: true };
        for ((ordinal, mut answer), place) in (0..).map(CudaOrdinal).zip(answers).zip(places) {
            let (place, source) = match place {
                Some(place) => self.slice_meant(place, environment),
                // It is one of the listed devices, and nothing says which.
                None if nvml_lists_all && answer.gpu.uuid.get().is_none() => {
                    list.whole = false;
                    answer.gpu.cuda_ordinal = Reading::Value(ordinal);
                    self.inventory.problems.extend(
                        answer.problems.into_iter().map(|problem| problem.about(&answer.gpu)),
                    );
                    continue;
                }
                None => (self.add_unknown_to_nvml(&answer.gpu), OrdinalSource::Driver),
            };
            self.absorb(place, answer);
            list.found.push((ordinal, place, source));
        }
        list
    }

    /// Makes room for a device that only CUDA knows. A slice goes within its GPU, if that is listed.
    fn add_unknown_to_nvml(&mut self, device: &Gpu) -> Place {
        let reason = LibraryInfo::reason(self.inventory.driver.nvml.as_ref());
        let row = Gpu {
            nvml_index: Reading::Unavailable(reason),
            minor: Reading::Unavailable(reason),
            ..Gpu::default()
        };
        let is_parent = |gpu: &Gpu| {
            device.is_mig_slice() && gpu.has_mig_on() && gpu.pci_address == device.pci_address
        };
        let Some(gpu) = self.inventory.gpus.iter().position(is_parent) else {
            return self.add(row);
        };
        let parent = &mut self.inventory.gpus[gpu];
        parent.mig.push(Gpu { parent_uuid: parent.uuid, ..row });
        Place { gpu, slice: Some(parent.mig.len() - 1) }
    }

    /// Before driver 470, CUDA gives a slice its GPU's UUID, and only the mask says which it is.
    fn slice_meant(&self, place: Place, environment: &CudaEnvironment) -> (Place, OrdinalSource) {
        let gpu = self.inventory.at(place);
        if gpu.mig.is_empty() {
            return (place, OrdinalSource::Driver);
        }
        let predicted =
            self.inventory.predict(environment.mask.as_deref(), environment.device_order).devices;
        let slice = gpu.mig.iter().position(|slice| slice.is_among(&predicted));
        (Place { slice: slice.or(Some(0)), ..place }, OrdinalSource::Predicted)
    }

    /// Keeps the unmasked order, from which any other mask can be answered.
    fn rank(&mut self, list: &CudaList) {
        if list.whole && !self.inventory.lacks_cuda() {
            for &(ordinal, place, _) in &list.found {
                self.inventory.at_mut(place).default_ordinal = Reading::Value(ordinal);
            }
            self.inventory
                .for_each_device(|device| device.default_ordinal.merge(Reading::NOT_SUPPORTED));
        }
    }
}
