//! A cheap sign that GPUs have come or gone.
//!
//! NVML fixes its list of GPUs when it starts, so it cannot say. The kernel can: it keeps a folder
//! for each GPU that the driver holds, and a process reaches each through a device node.

#![allow(unsafe_code)]

use std::path::{Path, PathBuf};

use crate::locate::Sysroot;
use crate::model::evidence::is_gpu_node;

/// The entries of those two folders, as a hash.
pub(crate) struct Stamp {
    gpus: PathBuf,
    nodes: PathBuf,
    hash: u64,
}

impl Stamp {
    pub(crate) fn take(root: &Sysroot) -> Self {
        let mut stamp =
            Self { gpus: root.path("proc/driver/nvidia/gpus"), nodes: root.path("dev"), hash: 0 };
        stamp.hash = stamp.read().unwrap_or(0);
        stamp
    }

    /// Whether the host still matches. Asking allocates nothing, and enters no driver.
    pub(crate) fn is_current(&self) -> bool {
        self.read().is_none_or(|hash| hash == self.hash)
    }

    fn read(&self) -> Option<u64> {
        let gpus = hash_entries(&self.gpus, |name| !name.starts_with('.'))?;
        Some(gpus.wrapping_add(hash_entries(&self.nodes, is_gpu_node)?))
    }
}

/// A hash of the names and inodes that `is_wanted`, in any order. A folder that is absent or closed
/// has none. Any other failure, such as having no descriptor to spare, says nothing of the host.
///
/// The standard library allocates for each entry, so this reads the kernel's records itself.
#[cfg(target_os = "linux")]
fn hash_entries(folder: &Path, is_wanted: fn(&str) -> bool) -> Option<u64> {
    use std::ffi::CStr;
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    use std::io::ErrorKind::{NotFound, PermissionDenied};
    use std::mem::offset_of;
    use std::os::fd::AsRawFd;

    const LENGTH: usize = offset_of!(libc::dirent64, d_reclen);
    const NAME: usize = offset_of!(libc::dirent64, d_name);

    let folder = match std::fs::File::open(folder) {
        Ok(folder) => folder,
        Err(error) => return matches!(error.kind(), NotFound | PermissionDenied).then_some(0),
    };
    let (mut buffer, mut sum) = ([0_u8; 4096], 0_u64);
    loop {
        // SAFETY: the descriptor is open, and the call writes at most the given number of bytes.
        let filled = unsafe {
            libc::syscall(
                libc::SYS_getdents64,
                folder.as_raw_fd(),
                buffer.as_mut_ptr(),
                buffer.len(),
            )
        };
        let mut records = buffer.get(..usize::try_from(filled).ok()?)?;
        if records.is_empty() {
            return Some(sum);
        }
        while let Some(length) = records.get(LENGTH..).and_then(<[u8]>::first_chunk) {
            let (record, rest) = records.split_at_checked(u16::from_ne_bytes(*length).into())?;
            let name = CStr::from_bytes_until_nul(record.get(NAME..)?).ok()?;
            if name.to_str().is_ok_and(is_wanted) {
                let inode = record.first_chunk::<8>();
                let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((name, inode));
                sum = sum.wrapping_add(hash);
            }
            records = rest;
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn hash_entries(_: &Path, _: fn(&str) -> bool) -> Option<u64> {
    None
}
