//! Choosing the best free devices, as a pure function of an inventory.

mod group;
mod hindrance;
mod request;
mod shortage;
mod size;

use std::cmp::Reverse;

pub use hindrance::Hindrance;
pub use request::{Allowance, Request};
pub use shortage::Shortage;
pub use size::parse_size;

use crate::base::Uuid;
use crate::model::{DeviceOrder, Gpu, Inventory, Metric, Place};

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
        let (mut considered, mut free) = (Vec::new(), Vec::new());
        for place in inventory.places() {
            let device = inventory.at(place);
            let hindrances = self.hindrances(inventory, place);
            let hindrance = hindrances.iter().find(|hindrance| !self.allows(hindrance)).cloned();
            // Without a UUID there is no way to hand it to a job.
            let hindrance = hindrance.or(device.uuid.get().is_none().then_some(Hindrance::Failed));
            if hindrance.is_none() {
                free.push((Rank::of(device, &hindrances), place));
            }
            considered.push((device, hindrance));
        }
        free.sort_by_key(|&(rank, _)| rank);

        // A device that had to be allowed is used only to make up the number.
        let sound = free.iter().filter(|(rank, _)| rank.allowances == 0).count();
        if sound >= self.count {
            free.truncate(sound);
        }
        let mut ranked: Vec<_> = free.into_iter().map(|(_, place)| place).collect();
        if self.count > 1 && ranked.iter().any(|&place| inventory.at(place).is_mig_slice()) {
            let together = usable_together(inventory, &ranked);
            for (place, (_, hindrance)) in inventory.places().zip(&mut considered) {
                if ranked.contains(&place) && !together.contains(&place) {
                    *hindrance = Some(Hindrance::MigLimit);
                }
            }
            ranked = together;
        }
        let ranked: Vec<_> = ranked.into_iter().map(|place| inventory.at(place)).collect();
        let mut devices = if ranked.len() < self.count {
            Vec::new()
        } else {
            group::best(inventory, &ranked, self.count)
        };
        Gpu::sort(&mut devices, |a, b| a.cuda_rank().cmp(&b.cuda_rank()));
        Choice { devices, considered, wanted: self.count }
    }
}

/// How good a free device is. The least is the best, and an earlier field outweighs a later one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_faulty: bool,
    /// How many of its hindrances the request had to allow.
    allowances: usize,
    /// Utilisation in steps of 10%, so that noise does not decide.
    load: u64,
    /// Free memory in steps of 256 MiB.
    free_memory: Reverse<Option<u64>>,
}

impl Rank {
    fn of(device: &Gpu, allowed: &[Hindrance]) -> Self {
        let number = |metric| device.metrics.integer(metric).value();
        Self {
            is_faulty: allowed.iter().any(|hindrance| matches!(hindrance, Hindrance::Faulty(_))),
            allowances: allowed.len(),
            load: number(Metric::GpuUtilization).unwrap_or(0) / 10,
            free_memory: Reverse(number(Metric::MemoryFree).map(|bytes| bytes >> 28)),
        }
    }
}

impl Choice<'_> {
    /// The value of `CUDA_VISIBLE_DEVICES` that gives a process these devices.
    pub fn mask(&self) -> String {
        mask_of(self.devices.iter().copied())
    }

    /// Whether `device` was taken.
    pub fn takes(&self, device: &Gpu) -> bool {
        self.devices.iter().any(|taken| taken.is_same_row(device))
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

/// The most of these devices that CUDA's limits on MIG let one process have.
fn usable_together(inventory: &Inventory, places: &[Place]) -> Vec<Place> {
    let mask = mask_of(places.iter().map(|&place| inventory.at(place)));
    let together = inventory.predict(Some(&mask), DeviceOrder::PciBusId).places;
    let mut whole = places.to_vec();
    whole.retain(|&place| !inventory.at(place).is_mig_slice());
    if whole.len() > together.len() { whole } else { together }
}
