//! The clocks that a GPU aims for, and those that it can be given.

use super::Clock;
use crate::base::Result;
use crate::nvml::device::{available, enabled};
use crate::nvml::{Device, sys};

/// More than the 15 MHz steps of any GPU, so that one call reads a list.
const CLOCKS_ROOM: u32 = 512;

coded_enum! {
    /// One of the clocks of a domain.
    pub enum ClockId: sys::nvmlClockId_t {
        /// The clock now.
        Current = sys::nvmlClockId_t::NVML_CLOCK_ID_CURRENT,
        /// The application clock.
        Application = sys::nvmlClockId_t::NVML_CLOCK_ID_APP_CLOCK_TARGET,
        /// The application clock at boot.
        DefaultApplication = sys::nvmlClockId_t::NVML_CLOCK_ID_APP_CLOCK_DEFAULT,
        /// The highest boost that the board's maker allows.
        MaxCustomerBoost = sys::nvmlClockId_t::NVML_CLOCK_ID_CUSTOMER_BOOST_MAX,
    }
}

/// Whether a GPU raises its clocks when it has power and heat to spare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AutoBoost {
    /// Whether it does now.
    pub enabled: bool,
    /// The state that it returns to when no program uses it.
    pub enabled_by_default: bool,
}

impl Device {
    /// One of a domain's clocks.
    ///
    /// Calls [`nvmlDeviceGetClock`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetClock", alias = "clock")]
    pub fn clock_mhz_by_id(&self, clock: Clock, id: ClockId) -> Result<u32> {
        get!(self, nvmlDeviceGetClock(clock.raw(), id.raw())).and_then(available)
    }

    /// The clock at which programs run unless something holds it down. NVIDIA has deprecated
    /// application clocks in favour of locked ones.
    ///
    /// Calls [`nvmlDeviceGetApplicationsClock`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetApplicationsClock", alias = "applications_clock")]
    pub fn application_clock_mhz(&self, clock: Clock) -> Result<u32> {
        get!(self, nvmlDeviceGetApplicationsClock(clock.raw())).and_then(available)
    }

    /// The application clock that the GPU boots with.
    ///
    /// Calls [`nvmlDeviceGetDefaultApplicationsClock`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetDefaultApplicationsClock", alias = "default_applications_clock")]
    pub fn default_application_clock_mhz(&self, clock: Clock) -> Result<u32> {
        get!(self, nvmlDeviceGetDefaultApplicationsClock(clock.raw())).and_then(available)
    }

    /// The highest boost that the board's maker allows, from Pascal on.
    ///
    /// Calls [`nvmlDeviceGetMaxCustomerBoostClock`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMaxCustomerBoostClock", alias = "max_customer_boost_clock")]
    pub fn max_customer_boost_clock_mhz(&self, clock: Clock) -> Result<u32> {
        get!(self, nvmlDeviceGetMaxCustomerBoostClock(clock.raw())).and_then(available)
    }

    /// The memory clocks that can be set.
    ///
    /// Calls [`nvmlDeviceGetSupportedMemoryClocks`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetSupportedMemoryClocks", alias = "supported_memory_clocks")]
    pub fn supported_memory_clocks_mhz(&self) -> Result<Vec<u32>> {
        get_list!(self, nvmlDeviceGetSupportedMemoryClocks(), CLOCKS_ROOM)
    }

    /// The graphics clocks that can be set together with one of the supported memory clocks.
    ///
    /// Calls [`nvmlDeviceGetSupportedGraphicsClocks`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetSupportedGraphicsClocks", alias = "supported_graphics_clocks")]
    pub fn supported_graphics_clocks_mhz(&self, memory_mhz: u32) -> Result<Vec<u32>> {
        get_list!(self, nvmlDeviceGetSupportedGraphicsClocks(memory_mhz), CLOCKS_ROOM)
    }

    /// The state of auto boost. From Pascal on, application clocks take its place.
    ///
    /// Calls [`nvmlDeviceGetAutoBoostedClocksEnabled`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetAutoBoostedClocksEnabled", alias = "auto_boosted_clocks_enabled")]
    pub fn auto_boost(&self) -> Result<AutoBoost> {
        let (now, default) = get_pair!(self, nvmlDeviceGetAutoBoostedClocksEnabled())?;
        Ok(AutoBoost { enabled: enabled(now)?, enabled_by_default: enabled(default)? })
    }

    /// Whether adaptive clocking is on.
    ///
    /// Calls [`nvmlDeviceGetAdaptiveClockInfoStatus`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetAdaptiveClockInfoStatus")]
    pub fn adaptive_clocking(&self) -> Result<bool> {
        let status: u32 = get!(self, nvmlDeviceGetAdaptiveClockInfoStatus())?;
        Ok(status == sys::NVML_ADAPTIVE_CLOCKING_INFO_STATUS_ENABLED)
    }
}
