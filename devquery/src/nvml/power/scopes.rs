//! The power of the parts of a module, such as a Grace Hopper superchip.

use std::ops::RangeInclusive;

use crate::base::Result;
use crate::nvml::{Device, sys};

coded_enum! {
    /// What a power reading or limit covers.
    pub enum PowerScope: u32 {
        /// The GPU.
        Gpu = sys::NVML_POWER_SCOPE_GPU,
        /// The whole module, with its NVIDIA CPU.
        Module = sys::NVML_POWER_SCOPE_MODULE,
        /// The GPU's memory.
        Memory = sys::NVML_POWER_SCOPE_MEMORY,
        /// The GPU's base power, which has limits and no readings.
        GpuBase = sys::NVML_POWER_SCOPE_GPU_BASE,
    }
}

impl Device {
    /// The power that a scope draws, averaged over 1 s.
    pub fn scope_power_average_watts(&self, scope: PowerScope) -> Result<f64> {
        self.field_watts(sys::NVML_FI_DEV_POWER_AVERAGE, scope.raw())
    }

    /// The power that a scope draws at this moment.
    pub fn scope_power_instant_watts(&self, scope: PowerScope) -> Result<f64> {
        self.field_watts(sys::NVML_FI_DEV_POWER_INSTANT, scope.raw())
    }

    /// A scope's limit in force, whoever set it.
    pub fn scope_power_limit_watts(&self, scope: PowerScope) -> Result<f64> {
        self.field_watts(sys::NVML_FI_DEV_POWER_CURRENT_LIMIT, scope.raw())
    }

    /// The limit that software has asked for on a scope.
    pub fn scope_power_requested_limit_watts(&self, scope: PowerScope) -> Result<f64> {
        self.field_watts(sys::NVML_FI_DEV_POWER_REQUESTED_LIMIT, scope.raw())
    }

    /// The limit that a scope boots with.
    pub fn scope_power_default_limit_watts(&self, scope: PowerScope) -> Result<f64> {
        self.field_watts(sys::NVML_FI_DEV_POWER_DEFAULT_LIMIT, scope.raw())
    }

    /// The limits that can be set on a scope.
    pub fn scope_power_limit_range_watts(&self, scope: PowerScope) -> Result<RangeInclusive<f64>> {
        let min = self.field_watts(sys::NVML_FI_DEV_POWER_MIN_LIMIT, scope.raw())?;
        Ok(min..=self.field_watts(sys::NVML_FI_DEV_POWER_MAX_LIMIT, scope.raw())?)
    }
}
