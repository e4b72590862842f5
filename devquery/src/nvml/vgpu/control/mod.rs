//! Changing how a host, a GPU and a vGPU are set up.

mod scheduler;

use std::ops::RangeInclusive;

pub use scheduler::TimeSlice;

use super::{DeviceCapability, VgpuInstance};
use crate::base::{Error, ErrorKind, Result};
use crate::nvml::{Control, GpuInstanceControl, SystemControl, sys};

/// Changes one vGPU's settings, which most often takes root.
#[derive(Clone, Debug)]
pub struct VgpuControl(VgpuInstance);

impl VgpuInstance {
    /// The handle that changes this vGPU's settings. Making one changes nothing.
    pub fn control(&self) -> VgpuControl {
        VgpuControl(self.clone())
    }
}

impl VgpuControl {
    /// The vGPU, for reading settings back.
    pub fn vgpu(&self) -> &VgpuInstance {
        &self.0
    }

    /// Sets the share of the video encoder that it may use, from 0 to 100.
    ///
    /// Calls [`nvmlVgpuInstanceSetEncoderCapacity`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceSetEncoderCapacity", alias = "set_encoder_capacity")]
    pub fn set_encoder_capacity_percent(&self, percent: u32) -> Result<()> {
        if percent > 100 {
            let detail = format_args!("an encoder capacity of {percent}% is more than 100%");
            return Err(Error::new(ErrorKind::InvalidArgument, detail));
        }
        command!(&self.0, nvmlVgpuInstanceSetEncoderCapacity(percent))
    }

    /// Forgets the accounts of the guest's processes that have ended. It needs root.
    ///
    /// Calls [`nvmlVgpuInstanceClearAccountingPids`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUtil.html).
    #[doc(alias = "nvmlVgpuInstanceClearAccountingPids", alias = "clear_accounting_pids")]
    pub fn clear_accounting(&self) -> Result<()> {
        command!(&self.0, nvmlVgpuInstanceClearAccountingPids())
    }
}

impl Control {
    /// Lets time-sliced vGPUs of different sizes run together, or forbids it. The GPU must have no
    /// vGPU, on KVM no mediated device either, and MIG must be off.
    ///
    /// Calls [`nvmlDeviceSetVgpuHeterogeneousMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlDeviceSetVgpuHeterogeneousMode")]
    pub fn set_vgpu_heterogeneous_mode(&self, enabled: bool) -> Result<()> {
        command!(self, nvmlDeviceSetVgpuHeterogeneousMode(&mut heterogeneous_mode(enabled)))
    }

    /// Turns one of the capabilities that can be set on or off.
    ///
    /// Calls [`nvmlDeviceSetVgpuCapabilities`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlDeviceSetVgpuCapabilities", alias = "vgpu_set_capabilities")]
    pub fn set_vgpu_capability(&self, capability: DeviceCapability, enabled: bool) -> Result<()> {
        let state = sys::nvmlEnableState_t(enabled.into());
        command!(self, nvmlDeviceSetVgpuCapabilities(capability.raw(), state))
    }

    /// Forces the GSP firmware off a GPU in vGPU mode, from Ada on. This disrupts every vGPU on it,
    /// and is meant for recovery.
    ///
    /// Calls [`nvmlDeviceVgpuForceGspUnload`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlDeviceVgpuForceGspUnload")]
    pub fn force_vgpu_gsp_unload(&self) -> Result<()> {
        command!(self, nvmlDeviceVgpuForceGspUnload())
    }
}

impl GpuInstanceControl {
    /// Lets time-sliced vGPUs of different sizes run together in this GPU instance, or forbids it. It
    /// must have no vGPU running.
    ///
    /// Calls [`nvmlGpuInstanceSetVgpuHeterogeneousMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlGpuInstanceSetVgpuHeterogeneousMode")]
    pub fn set_vgpu_heterogeneous_mode(&self, enabled: bool) -> Result<()> {
        command!(self, nvmlGpuInstanceSetVgpuHeterogeneousMode(&mut heterogeneous_mode(enabled)))
    }
}

impl SystemControl {
    /// Narrows the vGPU versions that guests are offered, until the driver is loaded again. They must
    /// be among the [supported](super::Versions::supported) ones, and no virtual machine may be running.
    ///
    /// Calls [`nvmlSetVgpuVersion`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpuMigration.html).
    #[doc(alias = "nvmlSetVgpuVersion", alias = "set_vgpu_version")]
    pub fn set_vgpu_versions(&self, versions: RangeInclusive<u32>) -> Result<()> {
        if versions.is_empty() {
            let detail = format_args!("the range {versions:?} holds no vGPU version");
            return Err(Error::new(ErrorKind::InvalidArgument, detail));
        }
        let mut range =
            sys::nvmlVgpuVersion_t { minVersion: *versions.start(), maxVersion: *versions.end() };
        call_plain!(self.nvml(), nvmlSetVgpuVersion(&mut range))
    }
}

fn heterogeneous_mode(enabled: bool) -> sys::nvmlVgpuHeterogeneousMode_t {
    sys::nvmlVgpuHeterogeneousMode_t { mode: enabled.into(), ..Default::default() }
}
