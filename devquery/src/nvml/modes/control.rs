//! Changing how a GPU is set up.

use super::{DriverModel, OperationMode, RestrictedApi, Virtualization};
use crate::base::Result;
use crate::cuda::ComputeMode;
use crate::nvml::{Control, sys};

pub(in crate::nvml) fn enable_state(on: bool) -> sys::nvmlEnableState_t {
    match on {
        true => sys::nvmlEnableState_t::NVML_FEATURE_ENABLED,
        false => sys::nvmlEnableState_t::NVML_FEATURE_DISABLED,
    }
}

impl Control {
    /// Chooses whether the driver keeps the GPU initialised while nothing uses it, until the next
    /// reboot. It needs root and Linux.
    ///
    /// Turning it off for a GPU whose memory is a NUMA node makes the handle invalid, so look that
    /// GPU up again.
    ///
    /// Calls [`nvmlDeviceSetPersistenceMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetPersistenceMode", alias = "set_persistent")]
    pub fn set_persistence_mode(&self, on: bool) -> Result<()> {
        command!(self, nvmlDeviceSetPersistenceMode(enable_state(on)))
    }

    /// Chooses who may create a context. It needs root, and on Linux it lasts until the next reboot.
    /// While MIG is on, set it for a slice.
    ///
    /// Calls [`nvmlDeviceSetComputeMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetComputeMode")]
    pub fn set_compute_mode(&self, mode: ComputeMode) -> Result<()> {
        use sys::nvmlComputeMode_t as Mode;

        let mode = match mode {
            ComputeMode::Default => Mode::NVML_COMPUTEMODE_DEFAULT,
            ComputeMode::Prohibited => Mode::NVML_COMPUTEMODE_PROHIBITED,
            ComputeMode::ExclusiveProcess => Mode::NVML_COMPUTEMODE_EXCLUSIVE_PROCESS,
        };
        command!(self, nvmlDeviceSetComputeMode(mode))
    }

    /// Chooses the operation mode from the next reboot, on some Kepler and GeForce products. It needs
    /// root.
    ///
    /// Calls [`nvmlDeviceSetGpuOperationMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetGpuOperationMode", alias = "set_gpu_op_mode")]
    pub fn set_operation_mode(&self, mode: OperationMode) -> Result<()> {
        command!(self, nvmlDeviceSetGpuOperationMode(mode.raw()))
    }

    /// Chooses the driver model from the next reboot. It needs Windows and an administrator, and a
    /// GPU with a display must keep WDDM.
    ///
    /// Calls [`nvmlDeviceSetDriverModel`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetDriverModel")]
    pub fn set_driver_model(&self, model: DriverModel) -> Result<()> {
        command!(self, nvmlDeviceSetDriverModel(model.raw(), sys::nvmlFlagDefault))
    }

    /// As [`Control::set_driver_model`], even for a GPU with a display. Unplug that display before
    /// the host starts again.
    ///
    /// Calls [`nvmlDeviceSetDriverModel`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetDriverModel", alias = "set_driver_model")]
    pub fn force_driver_model(&self, model: DriverModel) -> Result<()> {
        command!(self, nvmlDeviceSetDriverModel(model.raw(), sys::nvmlFlagForce))
    }

    /// Keeps a group of setters for root, or opens it to everyone, until the driver is unloaded. It
    /// needs root.
    ///
    /// Calls [`nvmlDeviceSetAPIRestriction`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetAPIRestriction")]
    pub fn set_api_restricted(&self, api: RestrictedApi, restricted: bool) -> Result<()> {
        command!(self, nvmlDeviceSetAPIRestriction(api.raw(), enable_state(restricted)))
    }

    /// Chooses how the GPU is shared with virtual machines. The driver decides which clients may.
    ///
    /// Calls [`nvmlDeviceSetVirtualizationMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlDeviceSetVirtualizationMode")]
    pub fn set_virtualization(&self, mode: Virtualization) -> Result<()> {
        use sys::nvmlGpuVirtualizationMode_t as Mode;

        let mode = match mode {
            Virtualization::None => Mode::NVML_GPU_VIRTUALIZATION_MODE_NONE,
            Virtualization::Passthrough => Mode::NVML_GPU_VIRTUALIZATION_MODE_PASSTHROUGH,
            Virtualization::Vgpu => Mode::NVML_GPU_VIRTUALIZATION_MODE_VGPU,
            Virtualization::HostVgpu => Mode::NVML_GPU_VIRTUALIZATION_MODE_HOST_VGPU,
            Virtualization::HostVsga => Mode::NVML_GPU_VIRTUALIZATION_MODE_HOST_VSGA,
        };
        command!(self, nvmlDeviceSetVirtualizationMode(mode))
    }
}
