//! Binding a thread to the CPUs near a GPU.

use crate::base::Result;
use crate::nvml::Control;

impl Control {
    /// Binds the calling thread to the GPU's local CPUs, of which NVML knows the first 1,024. It
    /// needs Linux, but not root.
    ///
    /// Calls [`nvmlDeviceSetCpuAffinity`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlAffinity.html).
    #[doc(alias = "nvmlDeviceSetCpuAffinity", alias = "set_cpu_affinity")]
    pub fn bind_current_thread(&self) -> Result<()> {
        command!(self, nvmlDeviceSetCpuAffinity())
    }

    /// Clears every binding of the calling thread to CPUs, whoever made it. It needs Linux, but not
    /// root.
    ///
    /// Calls [`nvmlDeviceClearCpuAffinity`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlAffinity.html).
    #[doc(alias = "nvmlDeviceClearCpuAffinity", alias = "clear_cpu_affinity")]
    pub fn unbind_current_thread(&self) -> Result<()> {
        command!(self, nvmlDeviceClearCpuAffinity())
    }
}
