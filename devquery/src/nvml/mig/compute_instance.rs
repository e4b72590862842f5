//! Compute instances.

use super::held::Held;
use super::offers::compute_profiles;
use super::{GpuInstance, MigPlacement};
use crate::base::Result;
use crate::base::error::OrOlder;
use crate::nvml::shapes::Handle;
use crate::nvml::{Nvml, list, sys};

/// Some of a GPU instance's multiprocessors, which programs see as a MIG slice.
///
/// This program cannot destroy it, or its GPU instance, while a handle of it lives. If another
/// program does, the driver refuses the handle, but may give it to a later instance, which it then
/// stands for.
#[derive(Clone, Debug)]
pub struct ComputeInstance {
    // Fields are dropped in order, and a compute instance must go before its GPU instance.
    pub(super) held: Held<sys::nvmlComputeInstance_st>,
    pub(super) parent: GpuInstance,
}

/// What a compute instance is, and where it lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComputeInstanceInfo {
    /// Its number within its GPU instance, which may be given out again once it is destroyed.
    pub id: u32,
    /// The `id` of its profile.
    pub profile_id: u32,
    /// Its place among its GPU instance's compute slices. The earliest drivers do not say.
    pub placement: Option<MigPlacement>,
}

impl GpuInstance {
    /// The compute instances of every profile. It needs root.
    ///
    /// Calls [`nvmlGpuInstanceGetComputeInstances`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlGpuInstanceGetComputeInstances")]
    pub fn compute_instances(&self) -> Result<Vec<ComputeInstance>> {
        let held = Held::all(self.device(), || compute_handles(self))?;
        Ok(held.into_iter().map(|held| ComputeInstance { held, parent: self.clone() }).collect())
    }

    /// The compute instance with this [`id`](ComputeInstanceInfo::id). It needs root.
    ///
    /// Calls [`nvmlGpuInstanceGetComputeInstanceById`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlGpuInstanceGetComputeInstanceById")]
    pub fn compute_instance(&self, id: u32) -> Result<ComputeInstance> {
        let find = || get!(self, nvmlGpuInstanceGetComputeInstanceById(id));
        Ok(ComputeInstance { held: Held::one(self.device(), find)?, parent: self.clone() })
    }
}

pub(super) fn compute_handles(
    instance: &impl Handle<Raw = sys::nvmlGpuInstance_t>,
) -> Result<Vec<sys::nvmlComputeInstance_t>> {
    let mut all = Vec::new();
    for profile in compute_profiles(instance)? {
        let room = crate::ffi::device_count(profile.max_instances)?.max(1);
        // SAFETY: the call writes at most as many handles as the profile has instances.
        all.extend(list::read(room, &mut |count, handles| unsafe {
            call!(
                instance.library().raw(),
                nvmlGpuInstanceGetComputeInstances(instance.handle(), profile.id, handles, count)
            )
        })?);
    }
    Ok(all)
}

impl ComputeInstance {
    /// The GPU instance that it is part of.
    pub fn gpu_instance(&self) -> &GpuInstance {
        &self.parent
    }

    /// The handle, for calls through [`Nvml::raw`]. It is valid for as long as `self` lives.
    pub fn raw(&self) -> sys::nvmlComputeInstance_t {
        self.held.raw()
    }

    /// Its number, its profile and its place.
    ///
    /// Calls [`nvmlComputeInstanceGetInfo_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlComputeInstanceGetInfo_v2", alias = "nvmlComputeInstanceGetInfo")]
    pub fn info(&self) -> Result<ComputeInstanceInfo> {
        let info: sys::nvmlComputeInstanceInfo_t = get!(self, nvmlComputeInstanceGetInfo_v2())
            .or_older(|| get!(self, nvmlComputeInstanceGetInfo()))?;
        let placement = MigPlacement { start: info.placement.start, size: info.placement.size };
        // The first version of the struct ends before the placement, and leaves it zero.
        let placement = (placement.size != 0).then_some(placement);
        Ok(ComputeInstanceInfo { id: info.id, profile_id: info.profileId, placement })
    }
}

impl Handle for ComputeInstance {
    type Raw = sys::nvmlComputeInstance_t;

    fn library(&self) -> &Nvml {
        self.parent.library()
    }

    fn handle(&self) -> Self::Raw {
        self.raw()
    }
}
