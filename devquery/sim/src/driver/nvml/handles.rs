//! Counting GPUs, and finding their handles.

use super::prelude::*;
use crate::{Gpu, driver::device::DeviceId, revision::MOST_IDS};

/// `nvmlDevice_t`. Its digits in base [`MOST_IDS`] are the client's number, the GPU's id, and
/// either 0 or one more than the slice's id, so it is the same in every revision.
#[repr(transparent)]
pub(super) struct Handle(pub usize);

impl Handle {
    pub(super) fn of(sim: &Machine, id: DeviceId) -> Self {
        let slice = id.slice.map_or(0, |slice| slice + 1);
        Self((sim.client.number * MOST_IDS + id.gpu) * MOST_IDS + slice)
    }

    /// `None` if it names no GPU that this host ever had.
    pub(super) fn id(&self, sim: &Machine) -> Option<DeviceId> {
        let (upper, slice) = (self.0 / MOST_IDS, self.0 % MOST_IDS);
        let (client, gpu) = (upper / MOST_IDS, upper % MOST_IDS);
        let is_ours = client == sim.client.number && gpu < sim.revision.gpu_ids.issued;
        is_ours.then_some(DeviceId { gpu, slice: slice.checked_sub(1) })
    }

    /// Refuses an uninitialised library, a handle that it did not give out, and what has gone.
    pub(super) fn gpu_or_slice(&self, sim: &Machine) -> Status<&'static Device> {
        sim.nvml.check()?;
        let id = self.id(sim).ok_or(Refusal::Invalid)?;
        sim.find(id).ok_or_else(|| match sim.find(DeviceId::whole(id.gpu)) {
            Some(_) => Refusal::Invalid,
            None => nvmlReturn_t::NVML_ERROR_GPU_IS_LOST.into(),
        })
    }

    /// Also refuses a MIG device, as every function does that is not documented to take one.
    pub(super) fn device(&self, sim: &Machine) -> Status<&'static Device> {
        Some(self.gpu_or_slice(sim)?)
            .filter(|device| device.slice.is_none())
            .ok_or(Refusal::Invalid)
    }

    /// The description of the [`device`](Self::device).
    pub(super) fn get(&self, sim: &Machine) -> Status<&'static Gpu> {
        Ok(self.device(sim)?.gpu)
    }
}

impl Argument for Handle {
    fn gpu(&self, sim: &Machine) -> Option<usize> {
        Some(sim.find(DeviceId::whole(self.id(sim)?.gpu))?.index)
    }
}

#[repr(transparent)]
struct Index(c_uint);

impl Index {
    fn find(&self, sim: &Machine) -> Status<&'static Device> {
        sim.nvml.listed(sim).get(self.0 as usize).ok_or(Refusal::Invalid)
    }
}

impl Argument for Index {
    fn gpu(&self, sim: &Machine) -> Option<usize> {
        Some(sim.updated(self.find(sim).ok()?)?.index)
    }
}

#[repr(transparent)]
struct Uuid(Text);

impl Uuid {
    fn find(&self, sim: &Machine) -> Status<&'static Device> {
        let text = self.0.read()?;
        find_gpu_or_slice(sim, |device| device.has_uuid(text))
    }
}

impl Argument for Uuid {
    fn gpu(&self, sim: &Machine) -> Option<usize> {
        Some(sim.updated(self.find(sim).ok()?)?.index)
    }
}

#[repr(transparent)]
struct Serial(Text);

impl Serial {
    fn find(&self, sim: &Machine) -> Status<&'static Device> {
        let serial = self.0.read()?;
        find_listed(sim, |device| device.gpu.serial.as_deref() == Some(serial))
    }
}

impl Argument for Serial {
    fn gpu(&self, sim: &Machine) -> Option<usize> {
        Some(sim.updated(self.find(sim).ok()?)?.index)
    }
}

/// Looks among the GPUs that NVML found at init.
fn find_listed(sim: &Machine, is_wanted: impl Fn(&Device) -> bool) -> Status<&'static Device> {
    let found = sim.nvml.listed(sim).iter().find(|device| is_wanted(device));
    Ok(found.ok_or(nvmlReturn_t::NVML_ERROR_NOT_FOUND)?)
}

/// Slices are found as they are now, if their GPU is listed.
pub(super) fn find_gpu_or_slice(
    sim: &Machine,
    is_wanted: impl Fn(&Device) -> bool,
) -> Status<&'static Device> {
    find_listed(sim, &is_wanted).or_else(|missing| {
        let slice = sim.slices.iter().find(|slice| is_wanted(slice)).ok_or(missing)?;
        find_listed(sim, |gpu| gpu.id.gpu == slice.id.gpu).and(Ok(slice))
    })
}

pub(super) fn give(sim: &Machine, found: Status<&'static Device>, handle: Out<Handle>) -> Status {
    sim.nvml.check()?;
    handle.check()?;
    let device = sim.updated(found?).ok_or(nvmlReturn_t::NVML_ERROR_GPU_IS_LOST)?;
    if device.gpu.denied {
        return Err(nvmlReturn_t::NVML_ERROR_NO_PERMISSION.into());
    }
    handle.write(Handle::of(sim, device.id))
}

exports! {
    fn nvmlDeviceGetCount(sim, count: Out<c_uint>) -> Status {
        nvmlDeviceGetCount_v2(sim, count)
    }

    fn nvmlDeviceGetCount_v2(sim, count: Out<c_uint>) -> Status {
        sim.nvml.check()?;
        count.write(garble::count(sim.nvml.listed(sim).len()))
    }

    fn nvmlDeviceGetHandleByIndex(sim, index: Index, handle: Out<Handle>) -> Status {
        nvmlDeviceGetHandleByIndex_v2(sim, index, handle)
    }

    fn nvmlDeviceGetHandleByIndex_v2(sim, index: Index, handle: Out<Handle>) -> Status {
        give(sim, index.find(sim), handle)
    }

    fn nvmlDeviceGetHandleByPciBusId(sim, bus_id: BusId, handle: Out<Handle>) -> Status {
        nvmlDeviceGetHandleByPciBusId_v2(sim, bus_id, handle)
    }

    fn nvmlDeviceGetHandleByPciBusId_v2(sim, bus_id: BusId, handle: Out<Handle>) -> Status {
        let find = |address| find_listed(sim, |device| device.address == address);
        give(sim, bus_id.address().and_then(find), handle)
    }

    fn nvmlDeviceGetHandleByUUID(sim, uuid: Uuid, handle: Out<Handle>) -> Status {
        give(sim, uuid.find(sim), handle)
    }

    fn nvmlDeviceGetHandleBySerial(sim, serial: Serial, handle: Out<Handle>) -> Status {
        give(sim, serial.find(sim), handle)
    }
}
