//! Choosing the best free devices, as a pure function of an inventory.

mod group;
pub(crate) mod hindrance;
mod request;
mod shortage;
mod size;

use std::cmp::Reverse;

pub use hindrance::Hindrance;
pub use request::{Allowance, Request};
pub use shortage::Shortage;
pub use size::parse_size;

use crate::base::{ErrorKind, Uuid};
use crate::model::{DeviceOrder, Gpu, Inventory, Metric, Problem};

/// What a [`Request`] gets from an inventory.
#[derive(Debug)]
#[non_exhaustive]
pub struct Choice<'a> {
    /// The devices, in CUDA's order. There are none if there are too few.
    pub devices: Vec<&'a Gpu>,
    /// Every device, with what rules it out. One with no hindrance that was not taken ranked lower.
    pub considered: Vec<(&'a Gpu, Option<Hindrance>)>,
    wanted: usize,
}

impl Request {
    /// The best devices of an inventory that [`query`](Self::query) made.
    ///
    /// Several are of one model if they can be, and then have the best links. Among equals, the
    /// least busy and then those with the most free memory come first.
    pub fn choose<'a>(&self, inventory: &'a Inventory) -> Choice<'a> {
        let (mut considered, mut ranked) = (Vec::new(), Vec::new());
        for place in inventory.places() {
            let (device, gpu) = (inventory.at(place), inventory.at(place.parent()));
            let mut hindrances = self.hindrances(device, gpu);
            hindrances.splice(
                0..0,
                inventory.problems.iter().filter_map(|problem| reported(problem, device, gpu)),
            );
            let hindrance = hindrances.iter().find(|hindrance| !self.allows(hindrance)).cloned();
            // Without a UUID there is no way to hand it to a job.
            let hindrance = hindrance.or(device.uuid.get().is_none().then_some(Hindrance::Failed));
            ranked.extend(hindrance.is_none().then_some((hindrances.len(), device)));
            considered.push((device, hindrance));
        }
        ranked.sort_by_key(|&(allowed, device)| {
            let number = |metric| device.metrics.integer(metric).value();
            (
                allowed,
                number(Metric::GpuUtilization).unwrap_or(0) / 10,
                Reverse(number(Metric::MemoryFree).map(|bytes| bytes >> 28)),
            )
        });

        // A device that had to be allowed is used only to make up the number.
        let sound = ranked.iter().filter(|(allowed, _)| *allowed == 0).count();
        ranked.truncate(if sound >= self.count { sound } else { ranked.len() });
        let mut ranked: Vec<_> = ranked.into_iter().map(|(_, device)| device).collect();
        if self.count > 1 && ranked.iter().any(|device| device.is_mig_slice()) {
            let together = usable_together(inventory, &ranked);
            for (device, hindrance) in &mut considered {
                if device.is_among(&ranked) && !device.is_among(&together) {
                    *hindrance = Some(Hindrance::MigLimit);
                }
            }
            ranked = together;
        }
        let mut devices = if ranked.len() < self.count {
            Vec::new()
        } else {
            group::best(inventory, &ranked, self.count)
        };
        Gpu::sort(&mut devices, |a, b| a.cuda_rank().cmp(&b.cuda_rank()));
        Choice { devices, considered, wanted: self.count }
    }
}

impl Choice<'_> {
    /// The value of `CUDA_VISIBLE_DEVICES` that gives a process these devices.
    pub fn mask(&self) -> String {
        mask_of(self.devices.iter().copied())
    }

    /// Whether `device` was taken.
    pub fn takes(&self, device: &Gpu) -> bool {
        device.is_among(&self.devices)
    }
}

pub(crate) fn mask_of<'a>(devices: impl IntoIterator<Item = &'a Gpu>) -> String {
    // NVML on Jetson leaves out the prefix, which CUDA needs.
    let prefixed = |uuid: Uuid| if uuid.is_mig() { uuid } else { Uuid::gpu(*uuid.as_bytes()) };
    devices
        .into_iter()
        .map(|device| device.uuid.map(prefixed).to_string())
        .collect::<Vec<_>>()
        .join(",")
}

/// What a problem of the inventory means for `device`, which is `gpu` or one of its slices.
fn reported(problem: &Problem, device: &Gpu, gpu: &Gpu) -> Option<Hindrance> {
    use ErrorKind::*;
    match problem.kind {
        Crashed | TimedOut | GpuLost | Hardware
            if problem.is_about(device) || problem.is_about(gpu) =>
        {
            Some(Hindrance::Failed)
        }
        LockFile if problem.is_about(device) => Some(Hindrance::BadLockFile),
        _ => None,
    }
}

/// The most of `devices` that CUDA's limits on MIG let one process have.
fn usable_together<'a>(inventory: &'a Inventory, devices: &[&'a Gpu]) -> Vec<&'a Gpu> {
    let together =
        inventory.predict(Some(&mask_of(devices.iter().copied())), DeviceOrder::PciBusId).devices;
    let whole: Vec<_> = devices.iter().copied().filter(|device| !device.is_mig_slice()).collect();
    if whole.len() > together.len() { whole } else { together }
}
