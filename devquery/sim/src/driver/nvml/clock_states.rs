//! P-states, and the offsets of their clocks.

use nvml_sys::nvmlClockType_t as Domain;

use super::prelude::*;
use crate::{ClockOffset, Gpu, PerformanceState};

const GRAPHICS: Domain = Domain::NVML_CLOCK_GRAPHICS;
const MEMORY: Domain = Domain::NVML_CLOCK_MEM;

/// Where the P-state with this number is in the GPU's list.
fn position(gpu: &Gpu, number: c_uint) -> Status<usize> {
    supported(gpu.tuning.states.first())?;
    gpu.tuning.states.iter().position(|state| state.number == number).ok_or(Refusal::Invalid)
}

fn offset_of(state: &mut PerformanceState, domain: Domain) -> Status<&mut ClockOffset> {
    match domain {
        GRAPHICS => supported(state.graphics_offset.as_mut()),
        MEMORY => supported(state.memory_offset.as_mut()),
        _ => Err(Refusal::Invalid),
    }
}

fn offset(gpu: &Gpu, domain: Domain, number: c_uint) -> Status<ClockOffset> {
    let mut state = gpu.tuning.states[position(gpu, number)?];
    offset_of(&mut state, domain).copied()
}

fn set_offset(sim: &Machine, handle: Handle, domain: Domain, number: c_uint, mhz: c_int) -> Status {
    sim.change_gpu(handle.device(sim)?, |gpu| {
        let position = position(gpu, number)?;
        let offset = offset_of(&mut gpu.tuning.states[position], domain)?;
        if !(offset.range_mhz.0..=offset.range_mhz.1).contains(&mhz) {
            return Err(Refusal::Invalid);
        }
        offset.mhz = mhz;
        Ok(())
    })
}

fn write_range<T>((lowest, highest): (T, T), min: Out<T>, max: Out<T>) -> Status {
    max.check()?;
    min.write(lowest)?;
    max.write(highest)
}

exports! {
    #[since(520)]
    fn nvmlDeviceGetSupportedPerformanceStates(
        sim, handle: Handle, numbers: Array<c_uint>, bytes: c_uint,
    ) -> Status {
        let states = &handle.get(sim)?.tuning.states;
        supported(states.first())?;
        let room = bytes as usize / size_of::<c_uint>();
        if room < states.len() {
            return Err(nvmlReturn_t::NVML_ERROR_INSUFFICIENT_SIZE.into());
        }
        let unknown = nvmlPstates_t::NVML_PSTATE_UNKNOWN.0;
        numbers.update(room, |index, number| {
            *number = states.get(index).map_or(unknown, |state| state.number);
        })
    }

    #[since(520)]
    fn nvmlDeviceGetMinMaxClockOfPState(
        sim, handle: Handle, domain: Domain, number: c_uint, min: Out<c_uint>, max: Out<c_uint>,
    ) -> Status {
        let gpu = handle.get(sim)?;
        let state = gpu.tuning.states[position(gpu, number)?];
        let range = match domain {
            GRAPHICS | Domain::NVML_CLOCK_SM => state.graphics_mhz,
            MEMORY => (state.memory_mhz, state.memory_mhz),
            Domain::NVML_CLOCK_VIDEO => supported(None)?,
            _ => return Err(Refusal::Invalid),
        };
        write_range(range, min, max)
    }

    #[since(555)]
    fn nvmlDeviceGetClockOffsets(
        sim, handle: Handle, info: Versioned<nvmlClockOffset_v1_t>,
    ) -> Status {
        let gpu = handle.get(sim)?;
        info.update(nvmlClockOffset_v1, |request| {
            let offset = offset(gpu, request.type_, request.pstate.0)?;
            Ok(nvmlClockOffset_v1_t {
                clockOffsetMHz: offset.mhz,
                minClockOffsetMHz: offset.range_mhz.0,
                maxClockOffsetMHz: offset.range_mhz.1,
                ..request
            })
        })
    }

    #[since(555)]
    fn nvmlDeviceSetClockOffsets(
        sim, handle: Handle, info: Versioned<nvmlClockOffset_v1_t>,
    ) -> Status {
        handle.device(sim)?;
        let request = info.read(nvmlClockOffset_v1)?;
        set_offset(sim, handle, request.type_, request.pstate.0, request.clockOffsetMHz)
    }

    #[since(520)]
    fn nvmlDeviceGetGpcClkVfOffset(sim, handle: Handle, mhz: Out<c_int>) -> Status {
        mhz.write(offset(handle.get(sim)?, GRAPHICS, 0)?.mhz)
    }

    #[since(520)]
    fn nvmlDeviceGetMemClkVfOffset(sim, handle: Handle, mhz: Out<c_int>) -> Status {
        mhz.write(offset(handle.get(sim)?, MEMORY, 0)?.mhz)
    }

    #[since(520)]
    fn nvmlDeviceGetGpcClkMinMaxVfOffset(
        sim, handle: Handle, min: Out<c_int>, max: Out<c_int>,
    ) -> Status {
        write_range(offset(handle.get(sim)?, GRAPHICS, 0)?.range_mhz, min, max)
    }

    #[since(520)]
    fn nvmlDeviceGetMemClkMinMaxVfOffset(
        sim, handle: Handle, min: Out<c_int>, max: Out<c_int>,
    ) -> Status {
        write_range(offset(handle.get(sim)?, MEMORY, 0)?.range_mhz, min, max)
    }

    #[since(520)]
    fn nvmlDeviceSetGpcClkVfOffset(sim, handle: Handle, mhz: c_int) -> Status {
        set_offset(sim, handle, GRAPHICS, 0, mhz)
    }

    #[since(520)]
    fn nvmlDeviceSetMemClkVfOffset(sim, handle: Handle, mhz: c_int) -> Status {
        set_offset(sim, handle, MEMORY, 0, mhz)
    }
}
