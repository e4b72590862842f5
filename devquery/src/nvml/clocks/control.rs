//! Setting clocks.

use std::ops::RangeInclusive;

use sys::nvmlClockLimitId_t as LimitId;

use super::{Clock, offsets};
use crate::base::{Error, ErrorKind, Result};
use crate::nvml::{Control, sys};

/// An end of a locked range that is named, and not given in MHz.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClockLimit {
    /// The clock that the GPU is rated for at its thermal design power.
    Tdp,
    /// No limit.
    Unlimited,
}

impl ClockLimit {
    fn raw(self) -> u32 {
        match self {
            Self::Tdp => LimitId::NVML_CLOCK_LIMIT_ID_TDP.0,
            Self::Unlimited => LimitId::NVML_CLOCK_LIMIT_ID_UNLIMITED.0,
        }
    }
}

/// Refuses an empty range, and the numbers that the driver would take for a [`ClockLimit`].
fn bounds(mhz: RangeInclusive<u32>) -> Result<(u32, u32)> {
    if mhz.is_empty() || *mhz.end() >= LimitId::NVML_CLOCK_LIMIT_ID_RANGE_START.0 {
        let detail = format_args!("{} to {} MHz is not a range of clocks", mhz.start(), mhz.end());
        return Err(Error::new(ErrorKind::InvalidArgument, detail));
    }
    Ok(mhz.into_inner())
}

impl Control {
    /// Keeps the graphics clock in a range until the driver is unloaded, from Volta on. It needs
    /// root.
    ///
    /// Calls [`nvmlDeviceSetGpuLockedClocks`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetGpuLockedClocks", alias = "set_gpu_locked_clocks")]
    pub fn lock_graphics_clock_mhz(&self, mhz: RangeInclusive<u32>) -> Result<()> {
        let (min, max) = bounds(mhz)?;
        command!(self, nvmlDeviceSetGpuLockedClocks(min, max))
    }

    /// As [`lock_graphics_clock_mhz`](Self::lock_graphics_clock_mhz), between named limits.
    ///
    /// Calls [`nvmlDeviceSetGpuLockedClocks`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetGpuLockedClocks", alias = "set_gpu_locked_clocks")]
    pub fn lock_graphics_clock_between(&self, min: ClockLimit, max: ClockLimit) -> Result<()> {
        command!(self, nvmlDeviceSetGpuLockedClocks(min.raw(), max.raw()))
    }

    /// Lets the driver choose the graphics clock again. It needs root.
    ///
    /// Calls [`nvmlDeviceResetGpuLockedClocks`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceResetGpuLockedClocks", alias = "reset_gpu_locked_clocks")]
    pub fn unlock_graphics_clock(&self) -> Result<()> {
        command!(self, nvmlDeviceResetGpuLockedClocks())
    }

    /// Keeps the memory clock in a range until the driver is unloaded, from Ampere on. It needs
    /// root.
    ///
    /// Calls [`nvmlDeviceSetMemoryLockedClocks`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetMemoryLockedClocks", alias = "set_mem_locked_clocks")]
    pub fn lock_memory_clock_mhz(&self, mhz: RangeInclusive<u32>) -> Result<()> {
        let (min, max) = bounds(mhz)?;
        command!(self, nvmlDeviceSetMemoryLockedClocks(min, max))
    }

    /// Lets the driver choose the memory clock again. It needs root.
    ///
    /// Calls [`nvmlDeviceResetMemoryLockedClocks`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceResetMemoryLockedClocks", alias = "reset_mem_locked_clocks")]
    pub fn unlock_memory_clock(&self) -> Result<()> {
        command!(self, nvmlDeviceResetMemoryLockedClocks())
    }

    /// Sets the clocks at which programs run to a supported pair. It needs root unless root has
    /// lifted that restriction. NVIDIA has deprecated application clocks in favour of locked ones.
    ///
    /// Calls [`nvmlDeviceSetApplicationsClocks`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetApplicationsClocks", alias = "set_applications_clocks")]
    pub fn set_application_clocks_mhz(&self, memory_mhz: u32, graphics_mhz: u32) -> Result<()> {
        command!(self, nvmlDeviceSetApplicationsClocks(memory_mhz, graphics_mhz))
    }

    /// Restores the application clocks that the GPU boots with.
    ///
    /// Calls [`nvmlDeviceResetApplicationsClocks`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceResetApplicationsClocks", alias = "reset_applications_clocks")]
    pub fn reset_application_clocks(&self) -> Result<()> {
        command!(self, nvmlDeviceResetApplicationsClocks())
    }

    /// Turns auto boost on or off, before Pascal. It needs persistence mode, but not root unless
    /// root has restricted it.
    ///
    /// Calls [`nvmlDeviceSetAutoBoostedClocksEnabled`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetAutoBoostedClocksEnabled", alias = "set_auto_boosted_clocks")]
    pub fn set_auto_boost(&self, enabled: bool) -> Result<()> {
        let state = sys::nvmlEnableState_enum(enabled.into());
        command!(self, nvmlDeviceSetAutoBoostedClocksEnabled(state))
    }

    /// Sets the state that auto boost returns to when no program uses the GPU. It needs root.
    ///
    /// Calls [`nvmlDeviceSetDefaultAutoBoostedClocksEnabled`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(
        alias = "nvmlDeviceSetDefaultAutoBoostedClocksEnabled",
        alias = "set_auto_boosted_clocks_default"
    )]
    pub fn set_default_auto_boost(&self, enabled: bool) -> Result<()> {
        let state = sys::nvmlEnableState_enum(enabled.into());
        command!(self, nvmlDeviceSetDefaultAutoBoostedClocksEnabled(state, sys::nvmlFlagDefault))
    }

    /// Shifts a domain's clock in a P-state, from Maxwell on. It needs root.
    ///
    /// Calls [`nvmlDeviceSetClockOffsets`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceSetClockOffsets", alias = "set_clock_offset")]
    pub fn set_clock_offset_mhz(&self, clock: Clock, state: u32, offset_mhz: i32) -> Result<()> {
        let mut request = offsets::request(clock, state);
        request.clockOffsetMHz = offset_mhz;
        command!(self, nvmlDeviceSetClockOffsets(&mut request))
    }

    /// Shifts the graphics clock's voltage-frequency curve, for drivers that lack
    /// [`set_clock_offset_mhz`](Self::set_clock_offset_mhz). It needs root.
    ///
    /// Calls [`nvmlDeviceSetGpcClkVfOffset`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetGpcClkVfOffset", alias = "set_gpc_clock_vf_offset")]
    pub fn set_graphics_vf_offset_mhz(&self, offset_mhz: i32) -> Result<()> {
        command!(self, nvmlDeviceSetGpcClkVfOffset(offset_mhz))
    }

    /// Shifts the memory clock's voltage-frequency curve, for drivers that lack
    /// [`set_clock_offset_mhz`](Self::set_clock_offset_mhz). It needs root.
    ///
    /// Calls [`nvmlDeviceSetMemClkVfOffset`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetMemClkVfOffset", alias = "set_mem_clock_vf_offset")]
    pub fn set_memory_vf_offset_mhz(&self, offset_mhz: i32) -> Result<()> {
        command!(self, nvmlDeviceSetMemClkVfOffset(offset_mhz))
    }
}
