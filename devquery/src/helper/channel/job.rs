//! Ends a helper with its parent on Windows, even while a driver call hangs.
//!
//! A thread in the helper cannot watch for that: while it waits on stdin, a DLL whose C runtime
//! looks at stdin cannot load.

#![allow(unsafe_code)]

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::Child;
use std::ptr;

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};

/// Puts `child` in a job that ends when the handle is closed. In it a crash opens no dialog, which
/// would look like a hang.
pub(super) fn confine(child: &Child) -> Option<OwnedHandle> {
    // SAFETY: both arguments may be null. The result is null, or a handle that nobody else owns.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
    let job = OwnedHandle::try_from(job).ok()?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: both handles are open, and `limits` is the struct of that class and size.
    let done = unsafe {
        SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size) != 0
            && AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) != 0
    };
    done.then_some(job)
}
