//! Offsets, which overclock or underclock a GPU.

use std::ops::RangeInclusive;

use super::Clock;
use crate::base::Result;
use crate::nvml::{Device, sys};

/// How far a domain's clock is shifted in one P-state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClockOffset {
    /// The offset now.
    pub offset_mhz: i32,
    /// The offsets that can be set.
    pub range_mhz: RangeInclusive<i32>,
}

impl Default for ClockOffset {
    fn default() -> Self {
        Self { offset_mhz: 0, range_mhz: 0..=0 }
    }
}

pub(super) fn request(clock: Clock, state: u32) -> sys::nvmlClockOffset_t {
    let pstate = sys::nvmlPStates_enum(state);
    sys::nvmlClockOffset_t { type_: clock.raw(), pstate, ..Default::default() }
}

impl Device {
    /// A domain's offset in a P-state, from Maxwell on. Older drivers have only the VF offsets.
    ///
    /// Calls [`nvmlDeviceGetClockOffsets`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetClockOffsets")]
    pub fn clock_offset(&self, clock: Clock, state: u32) -> Result<ClockOffset> {
        let reply = get!(self, nvmlDeviceGetClockOffsets(), request(clock, state))?;
        Ok(ClockOffset {
            offset_mhz: reply.clockOffsetMHz,
            range_mhz: reply.minClockOffsetMHz..=reply.maxClockOffsetMHz,
        })
    }

    /// How far the graphics clock's voltage-frequency curve is shifted.
    ///
    /// Calls [`nvmlDeviceGetGpcClkVfOffset`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetGpcClkVfOffset", alias = "gpc_clock_vf_offset")]
    pub fn graphics_vf_offset_mhz(&self) -> Result<i32> {
        get!(self, nvmlDeviceGetGpcClkVfOffset())
    }

    /// The shifts that the graphics clock's curve can be given.
    ///
    /// Calls [`nvmlDeviceGetGpcClkMinMaxVfOffset`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetGpcClkMinMaxVfOffset")]
    pub fn graphics_vf_offset_range_mhz(&self) -> Result<RangeInclusive<i32>> {
        get_pair!(self, nvmlDeviceGetGpcClkMinMaxVfOffset()).map(|(min, max)| min..=max)
    }

    /// How far the memory clock's voltage-frequency curve is shifted.
    ///
    /// Calls [`nvmlDeviceGetMemClkVfOffset`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMemClkVfOffset", alias = "mem_clock_vf_offset")]
    pub fn memory_vf_offset_mhz(&self) -> Result<i32> {
        get!(self, nvmlDeviceGetMemClkVfOffset())
    }

    /// The shifts that the memory clock's curve can be given.
    ///
    /// Calls [`nvmlDeviceGetMemClkMinMaxVfOffset`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMemClkMinMaxVfOffset")]
    pub fn memory_vf_offset_range_mhz(&self) -> Result<RangeInclusive<i32>> {
        get_pair!(self, nvmlDeviceGetMemClkMinMaxVfOffset()).map(|(min, max)| min..=max)
    }
}
