//! What the C library knows.

pub(crate) fn host_name() -> Option<String> {
    None
}

pub(crate) fn logical_cores() -> Option<u32> {
    sysconf(libc::_SC_NPROCESSORS_ONLN)?.try_into().ok()
}

pub(crate) fn physical_cores() -> Option<u32> {
    None
}

pub(crate) fn allowed_cores() -> Option<u32> {
    std::thread::available_parallelism().ok()?.get().try_into().ok()
}

pub(crate) fn memory_bytes() -> Option<u64> {
    sysconf(libc::_SC_PHYS_PAGES)?.checked_mul(sysconf(libc::_SC_PAGESIZE)?)
}

pub(crate) fn available_memory_bytes() -> Option<u64> {
    None
}

fn sysconf(name: std::ffi::c_int) -> Option<u64> {
    // SAFETY: the call takes any name, and no pointer.
    unsafe { libc::sysconf(name) }.try_into().ok().filter(|&value| value > 0)
}
