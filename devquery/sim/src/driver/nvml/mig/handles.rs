//! The handles of GPU instances and compute instances.
//!
//! A handle names an id on a GPU. So it is refused once its instance is destroyed, until another
//! instance gets that id.

use super::layout::{Profile, profiles};
use crate::{
    Gpu, Mig, Slice,
    driver::{device::DeviceId, nvml::prelude::*},
    revision::MOST_IDS,
};

/// The ids in a handle are below this.
const IDS: usize = 1 << 8;
/// Sets these handles apart from those of devices, and from each other.
const GPU_INSTANCE: usize = 1 << 62;
const COMPUTE_INSTANCE: usize = 1 << 61;

fn pack(sim: &Machine, mark: usize, gpu: &Device, outer: u32, inner: u32) -> usize {
    let gpu = sim.client.number * MOST_IDS + gpu.id.gpu;
    mark | ((gpu * IDS + outer as usize % IDS) * IDS + inner as usize % IDS)
}

/// The id of the GPU, and those of the GPU instance and the compute instance.
fn unpack(sim: &Machine, mark: usize, word: usize) -> Option<(usize, u32, u32)> {
    let (gpu, outer, inner) = ((word ^ mark) / IDS / IDS, word / IDS % IDS, word % IDS);
    (gpu / MOST_IDS == sim.client.number).then_some((gpu % MOST_IDS, outer as u32, inner as u32))
}

fn parts(sim: &Machine, mark: usize, word: usize) -> Status<(&'static Device, u32, u32)> {
    sim.nvml.check()?;
    let (gpu, outer, inner) = unpack(sim, mark, word).ok_or(Refusal::Invalid)?;
    let gpu = sim.find(DeviceId::whole(gpu)).ok_or(nvmlReturn_t::NVML_ERROR_GPU_IS_LOST)?;
    Ok((gpu, outer, inner))
}

/// The name in a transcript of a handle of either kind, such as `gpu0/gi2` or `gpu0/gi2/ci1`.
pub(in crate::driver::nvml) fn name(sim: &Machine, word: usize) -> Option<String> {
    if let Some((gpu, outer, _)) = unpack(sim, GPU_INSTANCE, word) {
        return Some(format!("gpu{gpu}/gi{outer}"));
    }
    let (gpu, outer, inner) = unpack(sim, COMPUTE_INSTANCE, word)?;
    Some(format!("gpu{gpu}/gi{outer}/ci{inner}"))
}

/// `nvmlGpuInstance_t`.
#[repr(transparent)]
pub(in crate::driver::nvml) struct InstanceHandle(pub usize);

/// A GPU instance that exists.
pub(super) struct Instance {
    pub gpu: &'static Device,
    pub id: u32,
    pub profile: Profile,
}

impl InstanceHandle {
    pub(super) fn of(sim: &Machine, gpu: &Device, id: u32) -> Self {
        Self(pack(sim, GPU_INSTANCE, gpu, id, 0))
    }

    pub(super) fn get(&self, sim: &Machine) -> Status<Instance> {
        let (gpu, id, _) = parts(sim, GPU_INSTANCE, self.0)?;
        Ok(Instance { gpu, id, profile: profile_of(gpu.gpu, id).ok_or(Refusal::Invalid)? })
    }

    /// Refuses a handle whose instance does not exist.
    pub(in crate::driver::nvml) fn check(&self, sim: &Machine) -> Status {
        self.get(sim).map(drop)
    }
}

impl Argument for InstanceHandle {
    fn gpu(&self, sim: &Machine) -> Option<usize> {
        Some(parts(sim, GPU_INSTANCE, self.0).ok()?.0.index)
    }
}

/// The profile of the GPU instance with this id, if there is one.
pub(super) fn profile_of(gpu: &Gpu, id: u32) -> Option<Profile> {
    let instance = gpu.mig.as_ref()?.instances().into_iter().find(|it| it.id == id)?;
    profiles(gpu).find(|profile| profile.name == instance.profile)
}

impl Instance {
    /// Its compute instances.
    pub(super) fn slices<'a>(&self, gpu: &'a Gpu) -> impl Iterator<Item = &'a Slice> {
        gpu.slices().iter().filter(|slice| slice.gpu_instance == self.id)
    }

    /// The MIG state of `gpu`, which is newer than `self`, if this instance is still in it.
    pub(super) fn still_in<'a>(&self, gpu: &'a mut Gpu) -> Status<&'a mut Mig> {
        let is_there = profile_of(gpu, self.id).is_some_and(|now| now.id == self.profile.id);
        gpu.mig.as_mut().filter(|_| is_there).ok_or(Refusal::Invalid)
    }
}

/// `nvmlComputeInstance_t`.
#[repr(transparent)]
pub(super) struct ComputeHandle(usize);

impl ComputeHandle {
    pub(super) fn of(sim: &Machine, parent: &Instance, id: u32) -> Self {
        Self(pack(sim, COMPUTE_INSTANCE, parent.gpu, parent.id, id))
    }

    pub(super) fn get(&self, sim: &Machine) -> Status<(Instance, &'static Slice)> {
        let (gpu, outer, id) = parts(sim, COMPUTE_INSTANCE, self.0)?;
        let parent = InstanceHandle::of(sim, gpu, outer).get(sim)?;
        let slice = parent.slices(gpu.gpu).find(|slice| slice.compute_instance == id);
        Ok((parent, slice.ok_or(Refusal::Invalid)?))
    }
}

impl Argument for ComputeHandle {
    fn gpu(&self, sim: &Machine) -> Option<usize> {
        Some(parts(sim, COMPUTE_INSTANCE, self.0).ok()?.0.index)
    }
}
