//! Fans and other coolers.

#[cfg(feature = "control")]
mod control;
#[cfg(feature = "nvml-all")]
mod coolers;
#[cfg(feature = "nvml-all")]
mod speeds;

#[cfg(feature = "nvml-all")]
pub use coolers::{Cooler, CoolerSignal, CoolerTargets};
#[cfg(feature = "nvml-all")]
pub use speeds::FanPolicy;

use super::Device;
use super::device::available;
use crate::base::Result;

impl Device {
    /// The speed that the fans are set to. It can exceed 100.
    ///
    /// Calls [`nvmlDeviceGetFanSpeed`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetFanSpeed")]
    #[inline]
    pub fn fan_speed_percent(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetFanSpeed()).and_then(available)
    }

    /// How many fans there are.
    ///
    /// Calls [`nvmlDeviceGetNumFans`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetNumFans", alias = "num_fans")]
    #[inline]
    pub fn fan_count(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetNumFans()).and_then(available)
    }

    /// The speed that one fan is set to.
    ///
    /// Calls [`nvmlDeviceGetFanSpeed_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetFanSpeed_v2", alias = "fan_speed")]
    #[inline]
    pub fn nth_fan_speed_percent(&self, fan: u32) -> Result<u32> {
        get!(self, nvmlDeviceGetFanSpeed_v2(fan)).and_then(available)
    }
}
