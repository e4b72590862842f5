//! Finding a handle by a UUID that is either text or bytes.

use super::{
    handles::{find_gpu_or_slice, give},
    prelude::*,
};

#[allow(unsafe_code)]
fn find(sim: &Machine, uuid: nvmlUUID_v1_t) -> Status<&'static Device> {
    if uuid.type_ == nvmlUUIDType_t::NVML_UUID_TYPE_BINARY.0 {
        // SAFETY: the type says that the caller set this member.
        let bytes = unsafe { uuid.value.bytes };
        find_gpu_or_slice(sim, |device| device.uuid == bytes)
    } else if uuid.type_ == nvmlUUIDType_t::NVML_UUID_TYPE_ASCII.0 {
        // SAFETY: the type says that the caller set this member.
        let chars = unsafe { uuid.value.str_ };
        let bytes = chars.map(|char| char.to_ne_bytes()[0]);
        let text = std::ffi::CStr::from_bytes_until_nul(&bytes).map_err(|_| Refusal::Invalid)?;
        find_gpu_or_slice(sim, |device| device.has_uuid(&text.to_string_lossy()))
    } else {
        Err(Refusal::Invalid)
    }
}

exports! {
    #[since(525)]
    fn nvmlDeviceGetHandleByUUIDV(sim, uuid: Versioned<nvmlUUID_v1_t>, handle: Out<Handle>) -> Status {
        give(sim, uuid.read(nvmlUUID_v1).and_then(|uuid| find(sim, uuid)), handle)
    }
}
