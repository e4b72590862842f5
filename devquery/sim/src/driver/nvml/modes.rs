//! Modes.

use cuda_sys::driver::CUdevice_attribute;

use super::prelude::*;

exports! {
    fn nvmlDeviceGetComputeMode(sim, handle: Handle, mode: Out<c_int>) -> Status {
        let id = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_MODE.0;
        mode.write(supported(handle.gpu_or_slice(sim)?.attributes.get(id, sim.cuda_version()))?)
    }

    fn nvmlDeviceGetPersistenceMode(sim, handle: Handle, mode: Out<c_uint>) -> Status {
        mode.write(supported(handle.get(sim)?.persistence)?.into())
    }

    fn nvmlDeviceGetVirtualizationMode(sim, handle: Handle, mode: Out<c_uint>) -> Status {
        mode.write(supported(handle.get(sim)?.virtualization)?)
    }
}
