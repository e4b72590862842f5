//! Clock frequencies.

use super::prelude::*;
use crate::Clocks;

plain_arguments!(nvmlClockType_t);

fn select(clocks: Option<Clocks>, domain: nvmlClockType_t) -> Status<c_uint> {
    supported(match domain {
        nvmlClockType_t::NVML_CLOCK_GRAPHICS => clocks.and_then(|clocks| clocks.graphics),
        nvmlClockType_t::NVML_CLOCK_SM => clocks.and_then(|clocks| clocks.sm),
        nvmlClockType_t::NVML_CLOCK_MEM => clocks.and_then(|clocks| clocks.memory),
        nvmlClockType_t::NVML_CLOCK_VIDEO => clocks.and_then(|clocks| clocks.video),
        _ => return Err(Refusal::Invalid),
    })
}

exports! {
    fn nvmlDeviceGetClockInfo(
        sim, handle: Handle, domain: nvmlClockType_t, mhz: Out<c_uint>,
    ) -> Status {
        mhz.write(select(handle.get(sim)?.clocks_mhz, domain)?)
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
