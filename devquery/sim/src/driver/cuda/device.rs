//! What CUDA knows about one device.

use super::prelude::*;

plain_arguments!(CUdevice_attribute, CUarray_format, CUexecAffinityType);

pub(super) fn attribute(
    sim: &Machine,
    device: Ordinal,
    attribute: CUdevice_attribute,
) -> Status<c_int> {
    let attributes = &device.device(sim)?.attributes;
    attributes.get(attribute.0, sim.cuda_version()).ok_or(Refusal::Invalid)
}

exports! {
    fn cuDeviceGetName(sim, name: Buffer, size: c_int, device: Ordinal) -> Status {
        name.write_cut(&device.device(sim)?.name, size)
    }

    /// A MIG device gives its parent's.
    fn cuDeviceGetUuid(sim, uuid: Out<[u8; 16]>, device: Ordinal) -> Status {
        uuid.write(device.device(sim)?.gpu_uuid)
    }

    #[since(11040)]
    fn cuDeviceGetUuid_v2(sim, uuid: Out<[u8; 16]>, device: Ordinal) -> Status {
        uuid.write(device.device(sim)?.uuid)
    }

    /// A LUID means something only on Windows.
    fn cuDeviceGetLuid(sim, luid: Out<[u8; 8]>, node_mask: Out<c_uint>, device: Ordinal) -> Status {
        device.device(sim)?;
        node_mask.check()?;
        luid.write([0; 8])?;
        node_mask.write(0)
    }

    fn cuDeviceGetPCIBusId(sim, bus_id: Buffer, size: c_int, device: Ordinal) -> Status {
        bus_id.write_cut(device.device(sim)?.address.bus_id(4), size)
    }

    fn cuDeviceTotalMem_v2(sim, bytes: Out<usize>, device: Ordinal) -> Status {
        bytes.write(device.device(sim)?.cuda_memory_bytes as usize)
    }

    fn cuDeviceGetAttribute(
        sim, value: Out<c_int>, id: CUdevice_attribute, device: Ordinal,
    ) -> Status {
        value.write(attribute(sim, device, id)?)
    }

    #[since(11010)]
    fn cuDeviceGetTexture1DLinearMaxWidth(
        sim, width: Out<usize>, format: CUarray_format, channels: c_uint, device: Ordinal,
    ) -> Status {
        let id = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH;
        let elements = attribute(sim, device, id)?;
        if format.0 == 0 || !matches!(channels, 1 | 2 | 4) {
            return Err(Refusal::Invalid);
        }
        width.write(elements as usize)
    }

    /// A limit on multiprocessors needs Volta or later.
    #[since(11040)]
    fn cuDeviceGetExecAffinitySupport(
        sim, supported: Out<c_int>, affinity: CUexecAffinityType, device: Ordinal,
    ) -> Status {
        let (major, _) = device.device(sim)?.gpu.compute_capability;
        if affinity != CUexecAffinityType::CU_EXEC_AFFINITY_TYPE_SM_COUNT {
            return Err(Refusal::Invalid);
        }
        supported.write((major >= 7).into())
    }
}
