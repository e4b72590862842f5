//! What `sysctl` knows.

use std::ffi::CStr;
use std::ptr;

pub(crate) fn host_name() -> Option<String> {
    text(c"kern.hostname")
}

pub(crate) fn logical_cores() -> Option<u32> {
    value(c"hw.logicalcpu").map(u32::from_ne_bytes).filter(|&count| count > 0)
}

pub(crate) fn physical_cores() -> Option<u32> {
    value(c"hw.physicalcpu").map(u32::from_ne_bytes).filter(|&count| count > 0)
}

/// A process cannot be confined to some of them.
pub(crate) fn allowed_cores() -> Option<u32> {
    logical_cores()
}

pub(crate) fn memory_bytes() -> Option<u64> {
    value(c"hw.memsize").map(u64::from_ne_bytes)
}

/// The kernel compresses memory before it swaps, and gives no such figure.
pub(crate) fn available_memory_bytes() -> Option<u64> {
    None
}

pub(super) fn text(name: &CStr) -> Option<String> {
    let bytes = value::<257>(name)?;
    let text = CStr::from_bytes_until_nul(&bytes).ok()?;
    (!text.is_empty()).then(|| text.to_string_lossy().into_owned())
}

/// A value of up to `N` bytes, followed by zeros.
fn value<const N: usize>(name: &CStr) -> Option<[u8; N]> {
    let (mut bytes, mut length) = ([0_u8; N], N);
    let into = bytes.as_mut_ptr().cast();
    // SAFETY: the name is terminated. The call writes at most `length` bytes, and sets nothing.
    let status =
        unsafe { libc::sysctlbyname(name.as_ptr(), into, &mut length, ptr::null_mut(), 0) };
    (status == 0).then_some(bytes)
}
