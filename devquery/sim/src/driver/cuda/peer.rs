//! Access from one device to another's memory.

use cuda_sys::driver::CUdevice_P2PAttribute as Attribute;

use super::prelude::*;

plain_arguments!(Attribute);

fn can_access(sim: &Machine, device: Ordinal, peer: Ordinal) -> Status<bool> {
    let whole = [device.device(sim)?, peer.device(sim)?].iter().all(|end| end.slice.is_none());
    Ok(sim.host.peer_access && whole && device != peer)
}

/// Whether atomics are native between two devices, which takes NVLink. Refuses a device as its own
/// peer.
pub(super) fn has_native_atomics(sim: &Machine, source: Ordinal, target: Ordinal) -> Status<bool> {
    let ends = [source.device(sim)?, target.device(sim)?];
    if source == target {
        return Err(CUresult::CUDA_ERROR_INVALID_DEVICE.into());
    }
    Ok(can_access(sim, source, target)? && ends.iter().all(|end| !end.gpu.nvlinks.is_empty()))
}

exports! {
    fn cuDeviceCanAccessPeer(sim, answer: Out<c_int>, device: Ordinal, peer: Ordinal) -> Status {
        answer.write(can_access(sim, device, peer)?.into())
    }

    fn cuDeviceGetP2PAttribute(
        sim, value: Out<c_int>, attribute: Attribute, source: Ordinal, target: Ordinal,
    ) -> Status {
        let access = can_access(sim, source, target)?;
        let atomics = has_native_atomics(sim, source, target)?;
        value.write(match attribute {
            Attribute::CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED
            | Attribute::CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED => access.into(),
            Attribute::CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK => 0,
            Attribute::CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED => atomics.into(),
            Attribute::CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED
                if sim.cuda_version() >= 13000 => 0,
            _ => return Err(Refusal::Invalid),
        })
    }
}
