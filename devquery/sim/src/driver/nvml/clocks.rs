//! Clock frequencies.

use super::prelude::*;
use crate::{Clocks, Gpu};

plain_arguments!(nvmlClockType_t);

pub(super) fn select(clocks: Option<Clocks>, domain: nvmlClockType_t) -> Status<c_uint> {
    supported(match domain {
        nvmlClockType_t::NVML_CLOCK_GRAPHICS => clocks.and_then(|clocks| clocks.graphics),
        nvmlClockType_t::NVML_CLOCK_SM => clocks.and_then(|clocks| clocks.sm),
        nvmlClockType_t::NVML_CLOCK_MEM => clocks.and_then(|clocks| clocks.memory),
        nvmlClockType_t::NVML_CLOCK_VIDEO => clocks.and_then(|clocks| clocks.video),
        _ => return Err(Refusal::Invalid),
    })
}

/// A domain's clock, brought into the range that it is locked to.
pub(super) fn current(gpu: &Gpu, domain: nvmlClockType_t) -> Status<c_uint> {
    let mhz = select(gpu.clocks_mhz, domain)?;
    let lock = match domain {
        nvmlClockType_t::NVML_CLOCK_MEM => gpu.tuning.locked_memory_mhz,
        nvmlClockType_t::NVML_CLOCK_VIDEO => None,
        _ => gpu.tuning.locked_graphics_mhz,
    };
    Ok(lock.map_or(mhz, |(min, max)| mhz.clamp(min, max)))
}

exports! {
    fn nvmlDeviceGetClockInfo(
        sim, handle: Handle, domain: nvmlClockType_t, mhz: Out<c_uint>,
    ) -> Status {
        mhz.write(current(handle.get(sim)?, domain)?)
    }

    fn nvmlDeviceGetMaxClockInfo(
        sim, handle: Handle, domain: nvmlClockType_t, mhz: Out<c_uint>,
    ) -> Status {
        mhz.write(select(handle.get(sim)?.max_clocks_mhz, domain)?)
    }

    fn nvmlDeviceGetPerformanceState(sim, handle: Handle, state: Out<c_uint>) -> Status {
        state.write(supported(handle.get(sim)?.performance_state)?)
    }

    #[since(535)]
    fn nvmlDeviceGetCurrentClocksEventReasons(sim, handle: Handle, mask: Out<u64>) -> Status {
        mask.write(supported(handle.get(sim)?.clock_events.as_ref())?.active)
    }

    fn nvmlDeviceGetCurrentClocksThrottleReasons(sim, handle: Handle, mask: Out<u64>) -> Status {
        nvmlDeviceGetCurrentClocksEventReasons(sim, handle, mask)
    }

    #[since(535)]
    fn nvmlDeviceGetSupportedClocksEventReasons(sim, handle: Handle, mask: Out<u64>) -> Status {
        mask.write(supported(handle.get(sim)?.clock_events.as_ref())?.supported)
    }

    fn nvmlDeviceGetSupportedClocksThrottleReasons(sim, handle: Handle, mask: Out<u64>) -> Status {
        nvmlDeviceGetSupportedClocksEventReasons(sim, handle, mask)
    }
}
