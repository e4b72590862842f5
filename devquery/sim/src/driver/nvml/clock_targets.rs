//! Supported, application and locked clocks.

use nvml_sys::{nvmlClockId_t as Id, nvmlClockLimitId_t as Limit, nvmlClockType_t as Domain};

use super::{clocks, prelude::*};
use crate::{ApplicationClocks, Clocks, Gpu, PerformanceState};

plain_arguments!(Id);

/// The first driver branch that refuses application clocks. A patterned host answers everything.
const NO_APPLICATION_CLOCKS: u32 = 590;

const VOLTA: i32 = 7;
const AMPERE: i32 = 8;

fn default_application(sim: &Machine, gpu: &Gpu) -> Status<ApplicationClocks> {
    if sim.branch() >= NO_APPLICATION_CLOCKS && !sim.host.patterned {
        return Err(nvmlReturn_t::NVML_ERROR_DEPRECATED.into());
    }
    supported(gpu.tuning.default_application_mhz)
}

fn read(sim: &Machine, gpu: &Gpu, domain: Domain, id: Id) -> Status<c_uint> {
    let (graphics, memory) = match id {
        Id::NVML_CLOCK_ID_CURRENT => return clocks::current(gpu, domain),
        Id::NVML_CLOCK_ID_CUSTOMER_BOOST_MAX => (gpu.tuning.customer_boost_mhz, None),
        Id::NVML_CLOCK_ID_APP_CLOCK_TARGET => {
            let clocks = gpu.tuning.application_mhz.unwrap_or(default_application(sim, gpu)?);
            (Some(clocks.graphics), Some(clocks.memory))
        }
        Id::NVML_CLOCK_ID_APP_CLOCK_DEFAULT => {
            let clocks = default_application(sim, gpu)?;
            (Some(clocks.graphics), Some(clocks.memory))
        }
        _ => return Err(Refusal::Invalid),
    };
    clocks::select(Some(Clocks { graphics, sm: graphics, memory, video: None }), domain)
}

/// The first P-state with each memory clock.
fn memory_states(gpu: &Gpu) -> Status<impl Iterator<Item = &PerformanceState> + Clone> {
    let states = &gpu.tuning.states;
    supported(states.first())?;
    Ok(states.iter().filter(|&state| {
        states.iter().find(|first| first.memory_mhz == state.memory_mhz) == Some(state)
    }))
}

/// The highest clock of a domain, if GPUs of this generation can lock it.
fn lockable(gpu: &Gpu, domain: Domain) -> Status<c_uint> {
    let first = if domain == Domain::NVML_CLOCK_MEM { AMPERE } else { VOLTA };
    clocks::select(gpu.max_clocks_mhz.filter(|_| gpu.compute_capability.0 >= first), domain)
}

/// Refuses a range that has no clock which the domain can reach.
fn lock(gpu: &Gpu, domain: Domain, min: c_uint, max: c_uint) -> Status<(c_uint, c_uint)> {
    let highest = lockable(gpu, domain)?;
    let lowest = gpu.tuning.states.iter().map(|state| match domain {
        Domain::NVML_CLOCK_MEM => state.memory_mhz,
        _ => state.graphics_mhz.0,
    });
    let is_valid = min.max(lowest.min().unwrap_or(0)) <= max.min(highest)
        && max < Limit::NVML_CLOCK_LIMIT_ID_RANGE_START.0;
    is_valid.then_some((min, max)).ok_or(Refusal::Invalid)
}

fn graphics_lock(gpu: &Gpu, min: c_uint, max: c_uint) -> Status<Option<(c_uint, c_uint)>> {
    const TDP: Limit = Limit::NVML_CLOCK_LIMIT_ID_TDP;
    const UNLIMITED: Limit = Limit::NVML_CLOCK_LIMIT_ID_UNLIMITED;

    let highest = lockable(gpu, Domain::NVML_CLOCK_GRAPHICS)?;
    let tdp = gpu.tuning.default_application_mhz.map_or(highest, |clocks| clocks.graphics);
    Ok(match (Limit(min), Limit(max)) {
        (UNLIMITED, UNLIMITED) => None,
        (TDP, TDP) => Some((tdp, tdp)),
        (UNLIMITED, TDP) => Some((0, tdp)),
        (TDP, UNLIMITED) => Some((tdp, highest.max(tdp))),
        _ => Some(lock(gpu, Domain::NVML_CLOCK_GRAPHICS, min, max)?),
    })
}

exports! {
    fn nvmlDeviceGetClock(sim, handle: Handle, domain: Domain, id: Id, mhz: Out<c_uint>) -> Status {
        mhz.write(read(sim, handle.get(sim)?, domain, id)?)
    }

    fn nvmlDeviceGetApplicationsClock(
        sim, handle: Handle, domain: Domain, mhz: Out<c_uint>,
    ) -> Status {
        nvmlDeviceGetClock(sim, handle, domain, Id::NVML_CLOCK_ID_APP_CLOCK_TARGET, mhz)
    }

    fn nvmlDeviceGetDefaultApplicationsClock(
        sim, handle: Handle, domain: Domain, mhz: Out<c_uint>,
    ) -> Status {
        nvmlDeviceGetClock(sim, handle, domain, Id::NVML_CLOCK_ID_APP_CLOCK_DEFAULT, mhz)
    }

    fn nvmlDeviceGetMaxCustomerBoostClock(
        sim, handle: Handle, domain: Domain, mhz: Out<c_uint>,
    ) -> Status {
        nvmlDeviceGetClock(sim, handle, domain, Id::NVML_CLOCK_ID_CUSTOMER_BOOST_MAX, mhz)
    }

    fn nvmlDeviceGetSupportedMemoryClocks(
        sim, handle: Handle, count: Count, mhz: Array<c_uint>,
    ) -> Status {
        mhz.list(&count, memory_states(handle.get(sim)?)?.map(|state| state.memory_mhz))
    }

    fn nvmlDeviceGetSupportedGraphicsClocks(
        sim, handle: Handle, memory: c_uint, count: Count, mhz: Array<c_uint>,
    ) -> Status {
        let state = memory_states(handle.get(sim)?)?.find(|state| state.memory_mhz == memory);
        mhz.list(&count, state.ok_or(nvmlReturn_t::NVML_ERROR_NOT_FOUND)?.graphics_clocks())
    }

    fn nvmlDeviceSetApplicationsClocks(
        sim, handle: Handle, memory: c_uint, graphics: c_uint,
    ) -> Status {
        sim.change_gpu(handle.device(sim)?, |gpu| {
            default_application(sim, gpu)?;
            let state = memory_states(gpu)?.find(|state| state.memory_mhz == memory);
            if !state.is_some_and(|state| state.graphics_clocks().any(|mhz| mhz == graphics)) {
                return Err(Refusal::Invalid);
            }
            gpu.tuning.application_mhz = Some(ApplicationClocks { graphics, memory });
            Ok(())
        })
    }

    fn nvmlDeviceResetApplicationsClocks(sim, handle: Handle) -> Status {
        sim.change_gpu(handle.device(sim)?, |gpu| {
            default_application(sim, gpu)?;
            gpu.tuning.application_mhz = None;
            Ok(())
        })
    }

    fn nvmlDeviceSetGpuLockedClocks(sim, handle: Handle, min: c_uint, max: c_uint) -> Status {
        sim.change_gpu(handle.device(sim)?, |gpu| {
            gpu.tuning.locked_graphics_mhz = graphics_lock(gpu, min, max)?;
            Ok(())
        })
    }

    fn nvmlDeviceResetGpuLockedClocks(sim, handle: Handle) -> Status {
        let unlimited = Limit::NVML_CLOCK_LIMIT_ID_UNLIMITED.0;
        nvmlDeviceSetGpuLockedClocks(sim, handle, unlimited, unlimited)
    }

    #[since(465)]
    fn nvmlDeviceSetMemoryLockedClocks(sim, handle: Handle, min: c_uint, max: c_uint) -> Status {
        sim.change_gpu(handle.device(sim)?, |gpu| {
            gpu.tuning.locked_memory_mhz = Some(lock(gpu, Domain::NVML_CLOCK_MEM, min, max)?);
            Ok(())
        })
    }

    #[since(465)]
    fn nvmlDeviceResetMemoryLockedClocks(sim, handle: Handle) -> Status {
        sim.change_gpu(handle.device(sim)?, |gpu| {
            lockable(gpu, Domain::NVML_CLOCK_MEM)?;
            gpu.tuning.locked_memory_mhz = None;
            Ok(())
        })
    }
}
