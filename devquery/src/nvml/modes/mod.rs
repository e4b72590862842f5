//! How a GPU is set up, and whether it is ready.

#[cfg(feature = "control")]
mod control;
#[cfg(feature = "nvml-all")]
mod operation;

#[cfg(feature = "control")]
pub(super) use control::enable_state;
#[cfg(feature = "nvml-all")]
pub use operation::*;

use super::device::enabled;
use super::{Device, supported, sys};
use crate::base::Result;
use crate::cuda::ComputeMode;

/// A mode that changes only at a reboot or a reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Toggle {
    /// Whether it is on now.
    pub current: bool,
    /// Whether it will be on afterwards.
    pub pending: bool,
}

named_enum! {
    /// How a GPU is shared with virtual machines.
    pub enum Virtualization {
        /// It is not.
        None = "none",
        /// This virtual machine has the whole GPU.
        Passthrough = "passthrough",
        /// This virtual machine has a virtual GPU.
        Vgpu = "vgpu",
        /// This host offers virtual GPUs.
        HostVgpu = "host_vgpu",
        /// This host offers shared graphics.
        HostVsga = "host_vsga",
    }
}

impl Device {
    /// Who may create a context.
    ///
    /// Calls [`nvmlDeviceGetComputeMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetComputeMode")]
    #[inline]
    pub fn compute_mode(&self) -> Result<ComputeMode> {
        let mode: sys::nvmlComputeMode_t = get!(self, nvmlDeviceGetComputeMode())?;
        supported(ComputeMode::from_number(mode.0.into()))
    }

    /// Whether the driver keeps the GPU initialised while nothing uses it.
    ///
    /// Calls [`nvmlDeviceGetPersistenceMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPersistenceMode", alias = "is_in_persistent_mode")]
    #[inline]
    pub fn persistence_mode(&self) -> Result<bool> {
        get!(self, nvmlDeviceGetPersistenceMode()).and_then(enabled)
    }

    /// How the GPU is shared with virtual machines.
    ///
    /// Calls [`nvmlDeviceGetVirtualizationMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlDeviceGetVirtualizationMode", alias = "virtualization_mode")]
    #[inline]
    pub fn virtualization(&self) -> Result<Virtualization> {
        get!(self, nvmlDeviceGetVirtualizationMode()).and_then(virtualization)
    }
}

fn virtualization(mode: sys::nvmlGpuVirtualizationMode_t) -> Result<Virtualization> {
    use sys::nvmlGpuVirtualizationMode_t as Mode;

    Ok(match mode {
        Mode::NVML_GPU_VIRTUALIZATION_MODE_NONE => Virtualization::None,
        Mode::NVML_GPU_VIRTUALIZATION_MODE_PASSTHROUGH => Virtualization::Passthrough,
        Mode::NVML_GPU_VIRTUALIZATION_MODE_VGPU => Virtualization::Vgpu,
        Mode::NVML_GPU_VIRTUALIZATION_MODE_HOST_VGPU => Virtualization::HostVgpu,
        Mode::NVML_GPU_VIRTUALIZATION_MODE_HOST_VSGA => Virtualization::HostVsga,
        _ => return supported(None),
    })
}
