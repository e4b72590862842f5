//! Setting the persistence, compute and ECC modes.

use super::prelude::*;

/// Reads an `nvmlEnableState_t`.
fn is_enabled(state: c_uint) -> Status<bool> {
    match nvmlEnableState_t(state) {
        nvmlEnableState_t::NVML_FEATURE_DISABLED => Ok(false),
        nvmlEnableState_t::NVML_FEATURE_ENABLED => Ok(true),
        _ => Err(Refusal::Invalid),
    }
}

exports! {
    fn nvmlDeviceSetPersistenceMode(sim, handle: Handle, mode: c_uint) -> Status {
        sim.change_gpu(handle.device(sim)?, |gpu| {
            *supported(gpu.persistence.as_mut())? = is_enabled(mode)?;
            Ok(())
        })
    }

    fn nvmlDeviceSetComputeMode(sim, handle: Handle, mode: c_uint) -> Status {
        sim.change_gpu(handle.device(sim)?, |gpu| {
            if mode >= nvmlComputeMode_t::NVML_COMPUTEMODE_COUNT.0 {
                return Err(Refusal::Invalid);
            }
            if mode == nvmlComputeMode_t::NVML_COMPUTEMODE_EXCLUSIVE_THREAD.0 {
                return Err(nvmlReturn_t::NVML_ERROR_NOT_SUPPORTED.into());
            }
            gpu.attributes.insert("COMPUTE_MODE".into(), mode.cast_signed());
            Ok(())
        })
    }

    /// The mode now changes only at a reboot.
    fn nvmlDeviceSetEccMode(sim, handle: Handle, mode: c_uint) -> Status {
        sim.change_gpu(handle.device(sim)?, |gpu| {
            supported(gpu.ecc.as_mut())?.pending = is_enabled(mode)?;
            Ok(())
        })
    }
}
