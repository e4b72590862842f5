//! Setting fans.

use super::FanPolicy;
use crate::base::Result;
use crate::nvml::Control;

impl Control {
    /// Holds a fan at a speed within
    /// [`fan_speed_range_percent`](crate::nvml::Device::fan_speed_range_percent), from Maxwell on. It
    /// needs root.
    ///
    /// The fan no longer follows the temperature, even after this program ends, so a low speed can
    /// damage the GPU. [`reset_fan_speed`](Self::reset_fan_speed) gives it back to the driver.
    ///
    /// Calls [`nvmlDeviceSetFanSpeed_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetFanSpeed_v2", alias = "set_fan_speed")]
    pub fn set_fan_speed_percent(&self, fan: u32, percent: u32) -> Result<()> {
        command!(self, nvmlDeviceSetFanSpeed_v2(fan, percent))
    }

    /// Lets the driver choose a fan's speed again. It needs root.
    ///
    /// Calls [`nvmlDeviceSetDefaultFanSpeed_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetDefaultFanSpeed_v2", alias = "set_default_fan_speed")]
    pub fn reset_fan_speed(&self, fan: u32) -> Result<()> {
        command!(self, nvmlDeviceSetDefaultFanSpeed_v2(fan))
    }

    /// Sets who chooses a fan's speed, from Maxwell on. It needs root.
    ///
    /// Calls [`nvmlDeviceSetFanControlPolicy`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetFanControlPolicy", alias = "set_fan_control_policy")]
    pub fn set_fan_policy(&self, fan: u32, policy: FanPolicy) -> Result<()> {
        command!(self, nvmlDeviceSetFanControlPolicy(fan, policy.raw()))
    }
}
