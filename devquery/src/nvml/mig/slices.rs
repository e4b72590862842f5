//! The mode, and the slices that programs run on.

use crate::base::{ErrorKind, Result};
use crate::nvml::{Device, Toggle, sys};

impl Device {
    /// Whether MIG is on now, and whether it will be after the next reset.
    ///
    /// Calls [`nvmlDeviceGetMigMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceGetMigMode")]
    pub fn mig_mode(&self) -> Result<Toggle> {
        let (current, pending): (u32, u32) = get_pair!(self, nvmlDeviceGetMigMode())?;
        let on = sys::NVML_DEVICE_MIG_ENABLE;
        Ok(Toggle { current: current == on, pending: pending == on })
    }

    /// The slice at an index within this GPU. Its handle dies with the instance.
    ///
    /// Calls [`nvmlDeviceGetMigDeviceHandleByIndex`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceGetMigDeviceHandleByIndex", alias = "mig_device_by_index")]
    pub fn mig_device(&self, index: u32) -> Result<Self> {
        get!(self, nvmlDeviceGetMigDeviceHandleByIndex(index))
            .map(|raw| Self::slice(self.nvml().clone(), raw))
    }

    /// Each slice with its index. The indices can have holes.
    ///
    /// Calls [`nvmlDeviceGetMaxMigDeviceCount`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceGetMaxMigDeviceCount", alias = "mig_device_count")]
    pub fn mig_devices(&self) -> Result<impl Iterator<Item = (u32, Result<Self>)>> {
        let limit: u32 = get!(self, nvmlDeviceGetMaxMigDeviceCount())?;
        let slots =
            (0..crate::ffi::device_count(limit)?).map(|index| (index, self.mig_device(index)));
        Ok(slots.filter(|(_, slice)| {
            !slice.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound)
        }))
    }

    /// The GPU that this slice is part of.
    ///
    /// Calls [`nvmlDeviceGetDeviceHandleFromMigDeviceHandle`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceGetDeviceHandleFromMigDeviceHandle", alias = "mig_parent_device")]
    pub fn mig_parent(&self) -> Result<Self> {
        get!(self, nvmlDeviceGetDeviceHandleFromMigDeviceHandle())
            .map(|raw| Self::new(self.nvml().clone(), raw))
    }

    /// A slice's GPU instance. The slices of one instance share its memory.
    ///
    /// Calls [`nvmlDeviceGetGpuInstanceId`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceGetGpuInstanceId")]
    pub fn gpu_instance_id(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetGpuInstanceId())
    }

    /// A slice's compute instance, within its GPU instance.
    ///
    /// Calls [`nvmlDeviceGetComputeInstanceId`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceGetComputeInstanceId")]
    pub fn compute_instance_id(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetComputeInstanceId())
    }

    /// A slice's profile, such as `3g.40gb` or `1c.3g.40gb`.
    ///
    /// Calls [`nvmlDeviceGetAttributes_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetAttributes_v2")]
    pub fn mig_profile(&self) -> Result<String> {
        if let Some((_, profile)) = self.name()?.rsplit_once(" MIG ") {
            return Ok(profile.to_owned());
        }
        // Early drivers give a slice its GPU's name.
        let slice: sys::nvmlDeviceAttributes_t = get!(self, nvmlDeviceGetAttributes_v2())?;
        let (compute, gpu) = (slice.computeInstanceSliceCount, slice.gpuInstanceSliceCount);
        let share = if compute < gpu { format!("{compute}c.") } else { String::new() };
        Ok(format!("{share}{gpu}g.{}gb", slice.memorySizeMB.div_ceil(1024)))
    }
}
