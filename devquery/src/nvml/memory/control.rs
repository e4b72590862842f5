//! Encrypting and rationing the memory.

use std::path::Path;

use super::settings::{MemoryLimits, cgroup_name};
use crate::base::Result;
use crate::nvml::modes::enable_state;
use crate::nvml::{Control, sys};

impl Control {
    /// Turns the encryption of the memory on or off from the next reboot. It needs root.
    ///
    /// Calls [`nvmlDeviceSetDramEncryptionMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceSetDramEncryptionMode")]
    pub fn set_dram_encryption(&self, on: bool) -> Result<()> {
        let mut mode = sys::nvmlDramEncryptionInfo_t {
            encryptionState: enable_state(on),
            ..Default::default()
        };
        command!(self, nvmlDeviceSetDramEncryptionMode(&mut mode))
    }

    /// Limits the memory of the cgroup with this full path. It needs root, Linux and a whole GPU.
    ///
    /// The driver refuses a soft limit above the hard one, and a limit above the GPU's memory.
    ///
    /// Calls [`nvmlDeviceSetMemoryLimits_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceSetMemoryLimits_v1")]
    pub fn set_memory_limits(&self, cgroup: impl AsRef<Path>, limits: MemoryLimits) -> Result<()> {
        let name = cgroup_name(cgroup.as_ref())?;
        let mut request = sys::nvmlSetMemoryLimits_v1_t {
            nameSpace: name.as_ptr(),
            softLimit: limits.soft_bytes,
            hardLimit: limits.hard_bytes.unwrap_or(sys::NVML_DEVICE_MEMORY_LIMIT_MAX),
        };
        let gpu = self.device();
        // SAFETY: the handle is live, and the struct points to a terminated string that outlives it.
        unsafe { call!(gpu.nvml().raw(), nvmlDeviceSetMemoryLimits_v1(gpu.raw(), &mut request)) }
    }
}
