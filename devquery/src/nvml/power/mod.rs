//! Power and energy.

#[cfg(feature = "control")]
mod control;
#[cfg(feature = "nvml-all")]
mod modes;
#[cfg(feature = "nvml-all")]
mod profiles;
#[cfg(feature = "nvml-all")]
mod scopes;
#[cfg(feature = "control")]
mod smoothing;

use std::ops::RangeInclusive;

#[cfg(feature = "nvml-all")]
pub use modes::{AdaptiveTgp, PowerMizer, PowerMizerMode, PowerSource};
#[cfg(feature = "nvml-all")]
pub use profiles::{WorkloadProfile, WorkloadProfileInfo, WorkloadProfileStatus};
#[cfg(feature = "nvml-all")]
pub use scopes::PowerScope;
#[cfg(feature = "control")]
pub use smoothing::PowerSmoothingParameter;

use super::device::{available, available_count};
use super::{Device, sys};
use crate::base::Result;

fn watts(milliwatts: u32) -> Result<f64> {
    available(milliwatts).map(from_milliwatts)
}

pub(super) fn from_milliwatts(milliwatts: u32) -> f64 {
    f64::from(milliwatts) / 1000.0
}

impl Device {
    /// The power drawn: a 1 s average from Ampere on (except GA100), and instantaneous before.
    ///
    /// Calls [`nvmlDeviceGetPowerUsage`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPowerUsage", alias = "power_usage")]
    #[inline]
    pub fn power_watts(&self) -> Result<f64> {
        get!(self, nvmlDeviceGetPowerUsage()).and_then(watts)
    }

    /// The limit that software has asked for.
    ///
    /// Calls [`nvmlDeviceGetPowerManagementLimit`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPowerManagementLimit", alias = "power_management_limit")]
    #[inline]
    pub fn power_requested_limit_watts(&self) -> Result<f64> {
        get!(self, nvmlDeviceGetPowerManagementLimit()).and_then(watts)
    }

    /// The limit in force, whoever set it.
    ///
    /// Calls [`nvmlDeviceGetEnforcedPowerLimit`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetEnforcedPowerLimit", alias = "enforced_power_limit")]
    #[inline]
    pub fn power_limit_watts(&self) -> Result<f64> {
        get!(self, nvmlDeviceGetEnforcedPowerLimit()).and_then(watts)
    }

    /// The limit that the GPU boots with.
    ///
    /// Calls [`nvmlDeviceGetPowerManagementDefaultLimit`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetPowerManagementDefaultLimit",
        alias = "power_management_limit_default"
    )]
    #[inline]
    pub fn power_default_limit_watts(&self) -> Result<f64> {
        get!(self, nvmlDeviceGetPowerManagementDefaultLimit()).and_then(watts)
    }

    /// The energy used since the driver was loaded, from Volta on.
    ///
    /// Calls [`nvmlDeviceGetTotalEnergyConsumption`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetTotalEnergyConsumption", alias = "total_energy_consumption")]
    #[inline]
    pub fn energy_joules(&self) -> Result<f64> {
        let millijoules = get!(self, nvmlDeviceGetTotalEnergyConsumption())?;
        available_count(millijoules).map(|n| n as f64 / 1000.0)
    }

    /// The limits that can be set.
    ///
    /// Calls [`nvmlDeviceGetPowerManagementLimitConstraints`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetPowerManagementLimitConstraints",
        alias = "power_management_limit_constraints"
    )]
    pub fn power_limit_range_watts(&self) -> Result<RangeInclusive<f64>> {
        let (min, max) = get_pair!(self, nvmlDeviceGetPowerManagementLimitConstraints())?;
        Ok(watts(min)?..=watts(max)?)
    }

    /// The power drawn, averaged over 1 s.
    pub fn power_average_watts(&self) -> Result<f64> {
        self.field_watts(sys::NVML_FI_DEV_POWER_AVERAGE, sys::NVML_POWER_SCOPE_GPU)
    }

    /// The power drawn at this moment.
    pub fn power_instant_watts(&self) -> Result<f64> {
        self.field_watts(sys::NVML_FI_DEV_POWER_INSTANT, sys::NVML_POWER_SCOPE_GPU)
    }

    fn field_watts(&self, id: u32, scope: u32) -> Result<f64> {
        Ok(self.field(id, scope)? as f64 / 1000.0)
    }
}
