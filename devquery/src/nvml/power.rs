//! Power and energy.

use std::ops::RangeInclusive;

use super::device::{available, available_count};
use super::{Device, sys};
use crate::base::Result;

fn watts(milliwatts: u32) -> Result<f64> {
    available(milliwatts).map(|milliwatts| f64::from(milliwatts) / 1000.0)
}

impl Device {
    /// The power drawn: a 1 s average from Ampere on (except GA100), and instantaneous before.
    #[inline]
    pub fn power_watts(&self) -> Result<f64> {
        get!(self, nvmlDeviceGetPowerUsage()).and_then(watts)
    }

    /// The limit that software has asked for.
    #[inline]
    pub fn power_requested_limit_watts(&self) -> Result<f64> {
        get!(self, nvmlDeviceGetPowerManagementLimit()).and_then(watts)
    }

    /// The limit in force, whoever set it.
    #[inline]
    pub fn power_limit_watts(&self) -> Result<f64> {
        get!(self, nvmlDeviceGetEnforcedPowerLimit()).and_then(watts)
    }

    /// The limit that the GPU boots with.
    #[inline]
    pub fn power_default_limit_watts(&self) -> Result<f64> {
        get!(self, nvmlDeviceGetPowerManagementDefaultLimit()).and_then(watts)
    }

    /// The energy used since the driver was loaded, from Volta on.
    #[inline]
    pub fn energy_joules(&self) -> Result<f64> {
        let millijoules = get!(self, nvmlDeviceGetTotalEnergyConsumption())?;
        available_count(millijoules).map(|n| n as f64 / 1000.0)
    }

    /// The limits that can be set.
    #[doc(alias = "nvmlDeviceGetPowerManagementLimitConstraints")]
    pub fn power_limit_range_watts(&self) -> Result<RangeInclusive<f64>> {
        let (min, max) = get_pair!(self, nvmlDeviceGetPowerManagementLimitConstraints())?;
        Ok(watts(min)?..=watts(max)?)
    }

    /// The power drawn, averaged over 1 s.
    pub fn power_average_watts(&self) -> Result<f64> {
        Ok(self.field(sys::NVML_FI_DEV_POWER_AVERAGE, 0)? as f64 / 1000.0)
    }

    /// The power drawn at this moment.
    pub fn power_instant_watts(&self) -> Result<f64> {
        Ok(self.field(sys::NVML_FI_DEV_POWER_INSTANT, 0)? as f64 / 1000.0)
    }
}
