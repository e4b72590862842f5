//! GPU instances.

use super::held::Held;
use crate::base::Result;
use crate::nvml::shapes::Handle;
use crate::nvml::{Device, Nvml, list, sys};

/// A part of a GPU in MIG mode, with memory of its own.
///
/// This program cannot destroy the instance while a handle of it lives. If another program does,
/// the driver refuses the handle, but may give it to a later instance, which it then stands for.
#[derive(Clone, Debug)]
pub struct GpuInstance {
    pub(super) held: Held<sys::nvmlGpuInstance_st>,
    pub(super) device: Device,
}

/// What a GPU instance is, and where it lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuInstanceInfo {
    /// Its number within its GPU, which may be given out again once it is destroyed.
    pub id: u32,
    /// The `id` of its profile.
    pub profile_id: u32,
    /// Its place in the GPU's memory.
    pub placement: MigPlacement,
}

/// A run of a GPU's memory slices, or of a GPU instance's compute slices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MigPlacement {
    /// The first of them.
    pub start: u32,
    /// How many there are.
    pub size: u32,
}

impl Device {
    /// The GPU instances of every profile. It needs root, and MIG must be on.
    ///
    /// Calls [`nvmlDeviceGetGpuInstances`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceGetGpuInstances")]
    pub fn gpu_instances(&self) -> Result<Vec<GpuInstance>> {
        let mut instances = Vec::new();
        for profile in self.gpu_instance_profiles()? {
            let room = crate::ffi::device_count(profile.max_instances)?.max(1);
            let held = Held::all(self, || {
                // SAFETY: the call writes at most as many handles as the profile has instances.
                list::read(room, &mut |count, handles| unsafe {
                    call!(
                        self.nvml().raw(),
                        nvmlDeviceGetGpuInstances(self.raw(), profile.id, handles, count)
                    )
                })
            })?;
            instances
                .extend(held.into_iter().map(|held| GpuInstance { held, device: self.clone() }));
        }
        Ok(instances)
    }

    /// The GPU instance with this [`id`](GpuInstanceInfo::id). It needs root.
    ///
    /// Calls [`nvmlDeviceGetGpuInstanceById`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceGetGpuInstanceById")]
    pub fn gpu_instance(&self, id: u32) -> Result<GpuInstance> {
        let held = Held::one(self, || get!(self, nvmlDeviceGetGpuInstanceById(id)))?;
        Ok(GpuInstance { held, device: self.clone() })
    }

    /// Whether the driver takes this for a MIG slice. [`is_mig_slice`](Self::is_mig_slice) knows
    /// without asking.
    ///
    /// Calls [`nvmlDeviceIsMigDeviceHandle`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceIsMigDeviceHandle", alias = "mig_is_mig_device_handle")]
    pub fn is_mig_device_handle(&self) -> Result<bool> {
        get!(self, nvmlDeviceIsMigDeviceHandle()).map(|answer: u32| answer != 0)
    }
}

impl GpuInstance {
    /// The GPU that it is part of.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The handle, for calls through [`Nvml::raw`]. It is valid for as long as `self` lives.
    pub fn raw(&self) -> sys::nvmlGpuInstance_t {
        self.held.raw()
    }

    /// Its number, its profile and its place in the GPU's memory.
    ///
    /// Calls [`nvmlGpuInstanceGetInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlGpuInstanceGetInfo")]
    pub fn info(&self) -> Result<GpuInstanceInfo> {
        let info: sys::nvmlGpuInstanceInfo_t = get!(self, nvmlGpuInstanceGetInfo())?;
        let placement = MigPlacement { start: info.placement.start, size: info.placement.size };
        Ok(GpuInstanceInfo { id: info.id, profile_id: info.profileId, placement })
    }
}

impl Handle for GpuInstance {
    type Raw = sys::nvmlGpuInstance_t;

    fn library(&self) -> &Nvml {
        self.device.nvml()
    }

    fn handle(&self) -> Self::Raw {
        self.raw()
    }
}
