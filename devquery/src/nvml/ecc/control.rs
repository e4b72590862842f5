//! Switching ECC, and clearing its counts.

use crate::base::Result;
use crate::nvml::Control;
use crate::nvml::modes::enable_state;
use crate::nvml::sys::nvmlEccCounterType_t as Since;

impl Control {
    /// Turns ECC on or off from the next reboot. It needs root.
    ///
    /// Calls [`nvmlDeviceSetEccMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetEccMode", alias = "set_ecc")]
    pub fn set_ecc_mode(&self, on: bool) -> Result<()> {
        command!(self, nvmlDeviceSetEccMode(enable_state(on)))
    }

    /// Zeroes every count of errors since the driver was loaded. It needs root, and ECC must be on.
    ///
    /// Calls [`nvmlDeviceClearEccErrorCounts`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceClearEccErrorCounts", alias = "clear_ecc_error_counts")]
    pub fn clear_ecc_errors(&self) -> Result<()> {
        command!(self, nvmlDeviceClearEccErrorCounts(Since::NVML_VOLATILE_ECC))
    }

    /// Zeroes every count of errors in the GPU's life. It needs root, and ECC must be on.
    ///
    /// Calls [`nvmlDeviceClearEccErrorCounts`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceClearEccErrorCounts", alias = "clear_ecc_error_counts")]
    pub fn clear_lifetime_ecc_errors(&self) -> Result<()> {
        command!(self, nvmlDeviceClearEccErrorCounts(Since::NVML_AGGREGATE_ECC))
    }
}
