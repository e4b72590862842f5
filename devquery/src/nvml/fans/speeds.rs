//! The speeds of fans, and who chooses them.

use std::ops::RangeInclusive;

use crate::base::Result;
use crate::nvml::device::available;
use crate::nvml::{Device, sys};

coded_enum! {
    /// Who chooses a fan's speed.
    pub enum FanPolicy: u32 {
        /// The driver does, by the temperature.
        Automatic = sys::NVML_FAN_POLICY_TEMPERATURE_CONTINOUS_SW,
        /// A user does, and the speed no longer follows the temperature.
        Manual = sys::NVML_FAN_POLICY_MANUAL,
    }
}

impl Device {
    /// The speed that a fan is meant to turn at, from Maxwell on. A blocked fan does not show here.
    ///
    /// Calls [`nvmlDeviceGetFanSpeedRPM`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetFanSpeedRPM")]
    pub fn fan_speed_rpm(&self, fan: u32) -> Result<u32> {
        let request = sys::nvmlFanSpeedInfo_t { fan, ..Default::default() };
        available(get!(self, nvmlDeviceGetFanSpeedRPM(), request)?.speed)
    }

    /// The speed that the driver is bringing a fan to. It can exceed 100.
    ///
    /// Calls [`nvmlDeviceGetTargetFanSpeed`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetTargetFanSpeed")]
    pub fn fan_target_speed_percent(&self, fan: u32) -> Result<u32> {
        get!(self, nvmlDeviceGetTargetFanSpeed(fan)).and_then(available)
    }

    /// The speeds that the fans can be set to.
    ///
    /// Calls [`nvmlDeviceGetMinMaxFanSpeed`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMinMaxFanSpeed", alias = "min_max_fan_speed")]
    pub fn fan_speed_range_percent(&self) -> Result<RangeInclusive<u32>> {
        let (min, max) = get_pair!(self, nvmlDeviceGetMinMaxFanSpeed())?;
        Ok(available(min)?..=available(max)?)
    }

    /// Who chooses a fan's speed, from Maxwell on.
    ///
    /// Calls [`nvmlDeviceGetFanControlPolicy_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetFanControlPolicy_v2", alias = "fan_control_policy")]
    pub fn fan_policy(&self, fan: u32) -> Result<FanPolicy> {
        get!(self, nvmlDeviceGetFanControlPolicy_v2(fan)).map(FanPolicy::from_raw)
    }
}
