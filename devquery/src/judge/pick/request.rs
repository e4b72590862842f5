//! What a job asks for, and whether one device meets it.

use super::{Hindrance, hindrance};
use crate::base::{ComputeCapability, ErrorKind};
use crate::cuda::ComputeMode;
use crate::model::{Inventory, Metric, Place};

/// With no filter on load, a device is free up to this utilisation and this memory in use, which
/// leave room for a desktop.
const IDLE_PERCENT: u64 = 10;
const IDLE_BYTES: u64 = 1 << 30;
/// Less than any CUDA context takes.
const CONTEXT_BYTES: u64 = 64 << 20;

/// A job's request for GPUs or MIG slices.
///
/// By default it takes one idle device: at most 10% busy, with at most 1 GiB in use.
/// [`min_free_bytes`](Self::min_free_bytes) or
/// [`max_utilization_percent`](Self::max_utilization_percent) replaces both tests.
///
/// ```
/// use devquery::jobs::Request;
/// use devquery::Inventory;
///
/// let host = Inventory::demo();
/// let choice = Request::new().min_free_bytes(40 << 30).choose(&host);
/// assert_eq!(choice.devices, [&host.gpus[1]]);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Request {
    pub(crate) count: usize,
    min_free_bytes: Option<u64>,
    max_utilization_percent: Option<u64>,
    min_compute_capability: Option<ComputeCapability>,
    name: Option<String>,
    pub(crate) allowed: Vec<Allowance>,
}

named_enum! {
    /// A kind of device that is passed over unless a request allows it.
    pub enum Allowance {
        /// One whose memory use or utilisation could not be read.
        UnknownLoad = "unknown-load",
        /// One with uncorrected ECC errors, or memory that waits for repair.
        Faulty = "faulty",
        /// One whose compute mode is prohibited.
        Prohibited = "prohibited",
        /// One that a job has reserved or waits for. It has no effect on making a reservation.
        Reserved = "reserved",
    }
}

impl Request {
    /// A request for one idle device.
    pub fn new() -> Self {
        Self {
            count: 1,
            min_free_bytes: None,
            max_utilization_percent: None,
            min_compute_capability: None,
            name: None,
            allowed: Vec::new(),
        }
    }

    /// Asks for this many devices.
    pub fn count(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// Takes only devices with this much memory free.
    pub fn min_free_bytes(self, bytes: u64) -> Self {
        Self { min_free_bytes: Some(bytes), ..self }
    }

    /// Takes only devices that are at most this busy.
    pub fn max_utilization_percent(self, percent: u32) -> Self {
        Self { max_utilization_percent: Some(percent.into()), ..self }
    }

    /// Takes only this architecture and later ones.
    pub fn min_compute_capability(self, capability: ComputeCapability) -> Self {
        Self { min_compute_capability: Some(capability), ..self }
    }

    /// Takes only devices whose name contains this, in any letter case.
    pub fn name(self, part: &str) -> Self {
        Self { name: Some(part.to_lowercase()), ..self }
    }

    /// Takes this kind of device too, though last.
    pub fn allow(mut self, allowance: Allowance) -> Self {
        self.allowed.push(allowance);
        self
    }

    /// All that speaks against the device at `place`, with the lasting hindrances first.
    pub(super) fn hindrances(&self, inventory: &Inventory, place: Place) -> Vec<Hindrance> {
        let (device, gpu) = (inventory.at(place), inventory.at(place.parent()));
        let number = |metric| device.metrics.integer(metric).value();
        let (total, used, free) =
            (number(Metric::MemoryTotal), number(Metric::MemoryUsed), number(Metric::MemoryFree));
        let most_free =
            total.map(|total| total.saturating_sub(number(Metric::MemoryReserved).unwrap_or(0)));
        let busy = number(Metric::GpuUtilization);
        let wants_idle = self.min_free_bytes.is_none() && self.max_utilization_percent.is_none();
        let max_busy = self.max_utilization_percent.or(wants_idle.then_some(IDLE_PERCENT));
        // What a GPU that shares the host's memory has in use is mostly the host's own.
        let own_use = used.filter(|_| device.memory_source.is_none());
        let exclusive = device.metrics.has_compute_mode(ComputeMode::ExclusiveProcess);
        // Before driver 510, used memory includes what the driver keeps.
        let context_bytes = if gpu.metrics.get(Metric::MemoryReserved).reason().is_some() {
            IDLE_BYTES / 4
        } else {
            CONTEXT_BYTES
        };

        let name = device.name.get().map(|name| name.to_lowercase()).unwrap_or_default();
        // A slice never has a utilisation, so its memory is all there is to judge by.
        let load_unknown = free.is_none() || busy.is_none() && !device.is_mig_slice();
        let bad_lock_file = (inventory.problems.iter())
            .any(|problem| problem.kind == ErrorKind::LockFile && problem.is_about(device));
        let unmet = [
            bad_lock_file.then_some(Hindrance::BadLockFile),
            self.name.as_ref().filter(|part| !name.contains(*part)).map(|_| Hindrance::OtherName),
            (device.compute_capability.value() < self.min_compute_capability)
                .then_some(Hindrance::TooOld),
            most_free.filter(|&most| Some(most) < self.min_free_bytes).map(|_| Hindrance::TooSmall),
            load_unknown.then_some(Hindrance::UnknownLoad),
            device.reserved_by.clone().map(Hindrance::Reserved),
            busy.filter(|&busy| max_busy.is_some_and(|max| busy > max)).map(Hindrance::Busy),
            free.filter(|&free| Some(free) < self.min_free_bytes).map(Hindrance::LowOnMemory),
            own_use.filter(|&used| wants_idle && used > IDLE_BYTES).map(Hindrance::InUse),
            own_use
                .filter(|&used| exclusive && used > context_bytes)
                .map(|_| Hindrance::ExclusiveAndHeld),
            (device.awaited == Some(true)).then_some(Hindrance::Awaited),
        ];
        let lasting = hindrance::regardless_of_load(device, &inventory.conditions(device));
        lasting.chain(unmet.into_iter().flatten()).collect()
    }

    pub(super) fn allows(&self, hindrance: &Hindrance) -> bool {
        self.allowed.contains(&match hindrance {
            Hindrance::UnknownLoad => Allowance::UnknownLoad,
            Hindrance::Faulty(_) => Allowance::Faulty,
            Hindrance::Prohibited => Allowance::Prohibited,
            Hindrance::Reserved(_) | Hindrance::Awaited => Allowance::Reserved,
            _ => return false,
        })
    }
}

impl Default for Request {
    fn default() -> Self {
        Self::new()
    }
}
