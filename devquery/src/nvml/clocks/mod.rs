//! Clocks, and what holds them back.

#[cfg(feature = "control")]
mod control;
#[cfg(feature = "nvml-all")]
mod levels;
#[cfg(feature = "nvml-all")]
mod limiters;
#[cfg(feature = "nvml-all")]
mod offsets;
#[cfg(feature = "nvml-all")]
mod perf_samples;
#[cfg(feature = "nvml-all")]
mod states;
#[cfg(feature = "nvml-all")]
mod targets;

#[cfg(feature = "control")]
pub use control::ClockLimit;
#[cfg(feature = "nvml-all")]
pub use levels::{ClockLevel, LevelClock};
#[cfg(feature = "nvml-all")]
pub use limiters::{ClockFault, ClockLimiter, ClockMonitorStatus, ViolationTime};
#[cfg(feature = "nvml-all")]
pub use offsets::ClockOffset;
#[cfg(feature = "nvml-all")]
pub use perf_samples::*;
#[cfg(feature = "nvml-all")]
pub use states::{DomainLoad, LoadDomain};
#[cfg(feature = "nvml-all")]
pub use targets::{AutoBoost, ClockId};

use super::device::{available, available_count};
use super::{Device, supported, sys};
use crate::base::Result;
use crate::base::error::OrOlder;

/// A clock domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Clock {
    /// The graphics engine.
    Graphics,
    /// The multiprocessors.
    Sm,
    /// The memory.
    Memory,
    /// The video encoder and decoder.
    Video,
}

impl Clock {
    fn raw(self) -> sys::nvmlClockType_t {
        match self {
            Self::Graphics => sys::nvmlClockType_t::NVML_CLOCK_GRAPHICS,
            Self::Sm => sys::nvmlClockType_t::NVML_CLOCK_SM,
            Self::Memory => sys::nvmlClockType_t::NVML_CLOCK_MEM,
            Self::Video => sys::nvmlClockType_t::NVML_CLOCK_VIDEO,
        }
    }
}

/// A set of reasons for the clocks to be below their maximum, as NVML's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClockEvents(pub u64);

impl ClockEvents {
    /// Nothing is running.
    pub const IDLE: Self = Self(sys::nvmlClocksEventReasonGpuIdle);
    /// Application clocks are set.
    pub const APPLICATION_CLOCKS: Self = Self(sys::nvmlClocksEventReasonApplicationsClocksSetting);
    /// The GPU is at its power limit.
    pub const POWER_CAP: Self = Self(sys::nvmlClocksEventReasonSwPowerCap);
    /// The hardware has cut the clocks by half or more.
    pub const HARDWARE_SLOWDOWN: Self = Self(sys::nvmlClocksThrottleReasonHwSlowdown);
    /// Another GPU of its sync boost group is slower.
    pub const SYNC_BOOST: Self = Self(sys::nvmlClocksEventReasonSyncBoost);
    /// The driver is keeping the GPU or its memory below its temperature limit.
    pub const SOFTWARE_THERMAL: Self = Self(sys::nvmlClocksEventReasonSwThermalSlowdown);
    /// The hardware has slowed it because it is too hot.
    pub const HARDWARE_THERMAL: Self = Self(sys::nvmlClocksThrottleReasonHwThermalSlowdown);
    /// The power supply has asked for a slowdown.
    pub const POWER_BRAKE: Self = Self(sys::nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
    /// A display's clock sets a limit.
    pub const DISPLAY: Self = Self(sys::nvmlClocksEventReasonDisplayClockSetting);
    /// The board is at its limit.
    pub const BOARD_LIMIT: Self = Self(sys::nvmlClocksEventReasonBoardLimit);
    /// The GPU is at the limit that protects its reliability.
    pub const RELIABILITY: Self = Self(sys::nvmlClocksEventReasonReliability);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl Device {
    /// A domain's clock now.
    ///
    /// Calls [`nvmlDeviceGetClockInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetClockInfo", alias = "clock_info")]
    #[inline]
    pub fn clock_mhz(&self, clock: Clock) -> Result<u32> {
        get!(self, nvmlDeviceGetClockInfo(clock.raw())).and_then(available)
    }

    /// A domain's highest clock.
    ///
    /// Calls [`nvmlDeviceGetMaxClockInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMaxClockInfo", alias = "max_clock_info")]
    #[inline]
    pub fn max_clock_mhz(&self, clock: Clock) -> Result<u32> {
        get!(self, nvmlDeviceGetMaxClockInfo(clock.raw())).and_then(available)
    }

    /// The P-state, from 0 (fastest) to 15.
    ///
    /// Calls [`nvmlDeviceGetPerformanceState`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPerformanceState")]
    #[inline]
    pub fn performance_state(&self) -> Result<u32> {
        let state: sys::nvmlPstates_t = get!(self, nvmlDeviceGetPerformanceState())?;
        supported(Some(state.0).filter(|&n| n <= 15))
    }

    /// Why the clocks are below their maximum.
    ///
    /// Calls [`nvmlDeviceGetCurrentClocksEventReasons`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetCurrentClocksEventReasons",
        alias = "nvmlDeviceGetCurrentClocksThrottleReasons",
        alias = "throttle",
        alias = "current_throttle_reasons"
    )]
    pub fn clock_events(&self) -> Result<ClockEvents> {
        get!(self, nvmlDeviceGetCurrentClocksEventReasons())
            .or_older(|| get!(self, nvmlDeviceGetCurrentClocksThrottleReasons()))
            .and_then(available_count)
            .map(ClockEvents)
    }
}
