//! What kernel32 knows.

use std::ptr;

use windows_sys::Win32::System::SystemInformation::{
    ComputerNameDnsHostname, GetComputerNameExW, GetLogicalProcessorInformationEx,
    GlobalMemoryStatusEx, MEMORYSTATUSEX, RelationProcessorCore,
};
use windows_sys::Win32::System::Threading::{
    ALL_PROCESSOR_GROUPS, GetActiveProcessorCount, GetActiveProcessorGroupCount, GetCurrentProcess,
    GetProcessAffinityMask,
};

/// `COMPUTERNAME` would be cut to 15 characters.
pub(crate) fn host_name() -> Option<String> {
    let mut name = [0; 256];
    let mut length = name.len() as u32;
    // SAFETY: the call writes at most `length` characters, and then their number.
    let done =
        unsafe { GetComputerNameExW(ComputerNameDnsHostname, name.as_mut_ptr(), &mut length) };
    name.get(..length as usize).filter(|_| done != 0).map(String::from_utf16_lossy)
}

/// Those of every processor group. `available_parallelism` stops at the 64 of one.
pub(crate) fn logical_cores() -> Option<u32> {
    // SAFETY: the call takes no pointer.
    Some(unsafe { GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) }).filter(|&count| count > 0)
}

pub(crate) fn physical_cores() -> Option<u32> {
    let mut bytes = 0;
    // SAFETY: given no room, the call writes only how much it needs.
    unsafe { GetLogicalProcessorInformationEx(RelationProcessorCore, ptr::null_mut(), &mut bytes) };
    let mut words = vec![0_u64; bytes.div_ceil(8) as usize];
    let into = words.as_mut_ptr().cast();
    // SAFETY: the buffer is aligned for the records, and has at least `bytes` bytes.
    if unsafe { GetLogicalProcessorInformationEx(RelationProcessorCore, into, &mut bytes) } == 0 {
        return None;
    }
    // There is a record for each core. Its size is the upper half of its first word.
    let (mut rest, mut cores) = (words.get(..bytes as usize / 8)?, 0);
    while let Some(header) = rest.first() {
        rest = rest.get(Some((header >> 32) as usize / 8).filter(|&size| size > 0)?..)?;
        cores += 1;
    }
    (cores > 0).then_some(cores)
}

/// The mask speaks of one processor group, so it settles nothing on a host with several.
pub(crate) fn allowed_cores() -> Option<u32> {
    let (mut process, mut system) = (0, 0);
    // SAFETY: the handle is this process's own, and the call writes one word to each pointer.
    let known = unsafe {
        GetActiveProcessorGroupCount() == 1
            && GetProcessAffinityMask(GetCurrentProcess(), &mut process, &mut system) != 0
    };
    (known && process != 0).then(|| process.count_ones())
}

pub(crate) fn memory_bytes() -> Option<u64> {
    Some(memory()?.ullTotalPhys)
}

pub(crate) fn available_memory_bytes() -> Option<u64> {
    Some(memory()?.ullAvailPhys)
}

fn memory() -> Option<MEMORYSTATUSEX> {
    let mut status =
        MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the call fills one struct of the stated length.
    (unsafe { GlobalMemoryStatusEx(&mut status) } != 0).then_some(status)
}
