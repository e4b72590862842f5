//! Multi-instance GPU.

mod compute;
pub(super) mod handles;
mod instances;
mod layout;
mod profiles;

use super::prelude::*;
use crate::{Mig, Slice, driver::symbol::Symbol};

pub(super) const COMPUTE: &[Symbol] = compute::SYMBOLS;
pub(super) const INSTANCES: &[Symbol] = instances::SYMBOLS;
pub(super) const PROFILES: &[Symbol] = profiles::SYMBOLS;

fn slice(sim: &Machine, handle: Handle) -> Status<&'static Slice> {
    supported(handle.gpu_or_slice(sim)?.slice)
}

exports! {
    #[since(450)]
    fn nvmlDeviceGetMigMode(
        sim, handle: Handle, current: Out<c_uint>, pending: Out<c_uint>,
    ) -> Status {
        let gpu = handle.get(sim)?;
        current.check().and(pending.check())?;
        let mode = match gpu.mig {
            Some(_) => NVML_DEVICE_MIG_ENABLE,
            None => supported(gpu.mig_capable.then_some(NVML_DEVICE_MIG_DISABLE))?,
        };
        current.write(mode)?;
        pending.write(gpu.mig_pending.map_or(mode, c_uint::from))
    }

    /// The mode stays pending while the GPU has a process or an instance.
    #[since(450)]
    fn nvmlDeviceSetMigMode(sim, handle: Handle, mode: c_uint, status: Out<nvmlReturn_t>) -> Status {
        let device = handle.device(sim)?;
        status.check()?;
        let enabled = match mode {
            NVML_DEVICE_MIG_ENABLE => true,
            NVML_DEVICE_MIG_DISABLE => false,
            _ => return Err(Refusal::Invalid),
        };
        supported((device.gpu.mig_capable || device.gpu.mig.is_some()).then_some(()))?;
        status.write(sim.change_gpu(device, |gpu| {
            let has_instances = gpu.mig.as_ref().is_some_and(|mig| !mig.instances().is_empty());
            if enabled != gpu.mig.is_some() && (has_instances || !gpu.processes.is_empty()) {
                gpu.mig_pending = Some(enabled);
                return Ok(nvmlReturn_t::NVML_ERROR_IN_USE);
            }
            gpu.mig = enabled.then(|| gpu.mig.take().unwrap_or_default());
            (gpu.mig_capable, gpu.mig_pending) = (true, None);
            Ok(nvmlReturn_t::NVML_SUCCESS)
        })?)
    }

    #[since(450)]
    fn nvmlDeviceGetMaxMigDeviceCount(sim, handle: Handle, count: Out<c_uint>) -> Status {
        count.write(handle.get(sim)?.mig.as_ref().map_or(0, |_| garble::count(Mig::CAPACITY as usize)))
    }

    #[since(450)]
    fn nvmlDeviceGetMigDeviceHandleByIndex(
        sim, handle: Handle, index: c_uint, found: Out<Handle>,
    ) -> Status {
        let parent = handle.device(sim)?;
        found.check()?;
        supported(parent.gpu.mig.as_ref())?;
        if index >= Mig::CAPACITY {
            return Err(Refusal::Invalid);
        }
        let is_wanted = |device: &&Device| device.slice.is_some_and(|slice| slice.index == index);
        let device = sim.slices_of(parent).find(is_wanted);
        found.write(Handle::of(sim, device.ok_or(nvmlReturn_t::NVML_ERROR_NOT_FOUND)?.id))
    }

    #[since(450)]
    fn nvmlDeviceIsMigDeviceHandle(sim, handle: Handle, answer: Out<c_uint>) -> Status {
        answer.write(handle.gpu_or_slice(sim)?.slice.is_some().into())
    }

    #[since(450)]
    fn nvmlDeviceGetDeviceHandleFromMigDeviceHandle(
        sim, handle: Handle, parent: Out<Handle>,
    ) -> Status {
        let device = handle.gpu_or_slice(sim)?;
        device.slice.ok_or(Refusal::Invalid)?;
        parent.write(Handle::of(sim, sim.devices[device.index].id))
    }

    #[since(450)]
    fn nvmlDeviceGetGpuInstanceId(sim, handle: Handle, id: Out<c_uint>) -> Status {
        id.write(slice(sim, handle)?.gpu_instance)
    }

    #[since(450)]
    fn nvmlDeviceGetComputeInstanceId(sim, handle: Handle, id: Out<c_uint>) -> Status {
        id.write(slice(sim, handle)?.compute_instance)
    }

    #[since(455)]
    fn nvmlDeviceGetAttributes_v2(sim, handle: Handle, info: Out<nvmlDeviceAttributes_t>) -> Status {
        let slice = slice(sim, handle)?;
        let share = supported(slice.share('g'))?;
        info.write(nvmlDeviceAttributes_t {
            multiprocessorCount: slice.multiprocessors.into(),
            sharedCopyEngineCount: slice.copy_engines,
            sharedDecoderCount: slice.decoders,
            sharedEncoderCount: 0,
            sharedJpegCount: slice.jpeg_decoders,
            sharedOfaCount: 0,
            gpuInstanceSliceCount: share,
            computeInstanceSliceCount: slice.share('c').unwrap_or(share),
            memorySizeMB: slice.memory.total_bytes >> 20,
        })
    }
}
