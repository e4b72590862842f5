//! What a GPU is called and numbered.

use super::prelude::*;
use crate::Platform;

exports! {
    fn nvmlDeviceGetIndex(sim, handle: Handle, index: Out<c_uint>) -> Status {
        let device = handle.gpu_or_slice(sim)?;
        if let Some(slice) = device.slice {
            return index.write(slice.index);
        }
        let listed = sim.nvml.listed(sim).iter().position(|listed| listed.id == device.id);
        index.write(listed.ok_or(Refusal::Invalid)? as c_uint)
    }

    fn nvmlDeviceGetMinorNumber(sim, handle: Handle, minor: Out<c_uint>) -> Status {
        let gpu = handle.get(sim)?;
        minor.write(supported((sim.host.platform != Platform::Wsl2).then_some(gpu.minor))?)
    }

    fn nvmlDeviceGetName(sim, handle: Handle, name: Buffer, size: c_uint) -> Status {
        name.write_whole(&handle.gpu_or_slice(sim)?.name, size)
    }

    fn nvmlDeviceGetUUID(sim, handle: Handle, uuid: Buffer, size: c_uint) -> Status {
        uuid.write_whole(&handle.gpu_or_slice(sim)?.uuid_text, size)
    }

    fn nvmlDeviceGetSerial(sim, handle: Handle, serial: Buffer, size: c_uint) -> Status {
        serial.write_whole(supported(handle.get(sim)?.serial.as_ref())?, size)
    }

    fn nvmlDeviceGetVbiosVersion(sim, handle: Handle, version: Buffer, size: c_uint) -> Status {
        version.write_whole(&handle.get(sim)?.vbios, size)
    }

    fn nvmlDeviceGetCudaComputeCapability(
        sim, handle: Handle, major: Out<c_int>, minor: Out<c_int>,
    ) -> Status {
        let capability = handle.get(sim)?.compute_capability;
        minor.check()?;
        major.write(capability.0)?;
        minor.write(capability.1)
    }

    fn nvmlDeviceGetBoardPartNumber(sim, handle: Handle, number: Buffer, size: c_uint) -> Status {
        number.write_whole(supported(handle.get(sim)?.part_number.as_ref())?, size)
    }

    #[since(510)]
    fn nvmlDeviceGetNumGpuCores(sim, handle: Handle, count: Out<c_uint>) -> Status {
        let gpu = handle.get(sim)?;
        count.write(supported(gpu.cores.filter(|_| gpu.mig.is_none()))?)
    }
}
