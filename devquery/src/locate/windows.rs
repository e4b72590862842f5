//! Where Windows keeps the driver.

#![allow(unsafe_code)]

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;

use windows_sys::Win32::System::SystemInformation::GetSystemDirectoryW;

/// `System32`, from the system and not from a variable.
pub(super) fn system_folder() -> Option<PathBuf> {
    let mut path = [0; 260];
    // SAFETY: the call writes at most the given number of characters.
    let length = unsafe { GetSystemDirectoryW(path.as_mut_ptr(), path.len() as u32) };
    let path = path.get(..length as usize).filter(|path| !path.is_empty())?;
    Some(OsString::from_wide(path).into())
}
