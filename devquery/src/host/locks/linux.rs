//! Lock files in a folder that other users can write to.
//!
//! The locks are POSIX record locks, which a process keeps across `exec`, does not pass to its
//! children, and loses however it dies. It also loses them if it closes any descriptor of the
//! file, so each file is opened once in a process and never closed. No file is ever written.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{mem, process, thread};

/// Every lock file that this process has opened, by device and inode.
static OPENED: Mutex<BTreeMap<(u64, u64), &'static File>> = Mutex::new(BTreeMap::new());

/// Above the descriptors that a shell script redirects, and so closes.
const FIRST_DESCRIPTOR: libc::c_int = 200;

#[derive(Debug)]
pub(super) struct Folder(File);

#[derive(Clone, Copy, Debug)]
pub(super) struct LockFile(&'static File);

impl Folder {
    /// Opens the folder, and if `create` is set makes it for all users to share.
    pub(super) fn open(path: &Path, create: bool) -> io::Result<Self> {
        // A trailing slash would make the kernel follow a link.
        let path = path.components().as_path();
        if create && let Some(parent) = path.parent() {
            fs::create_dir_all(parent)?;
        }
        let created = create
            && fs::create_dir(path)
                .map(|()| true)
                .or_else(|error| path.symlink_metadata().map(|_| false).map_err(|_| error))?;
        let entry = path.symlink_metadata()?;
        // SAFETY: the call takes no arguments and cannot fail.
        let trusted_link =
            entry.is_symlink() && [0, unsafe { libc::geteuid() }].contains(&entry.uid());
        if entry.is_symlink() && !trusted_link {
            return Err(io::Error::other("it is a symbolic link that another user made"));
        }
        let flags = libc::O_DIRECTORY | if trusted_link { 0 } else { libc::O_NOFOLLOW };
        let folder =
            patiently(create, || File::options().read(true).custom_flags(flags).open(path))?;
        if created {
            folder.set_permissions(Permissions::from_mode(0o1777))?;
        }
        Ok(Self(folder))
    }

    /// Opens a lock file, and if `create` is set makes it for all users to share.
    pub(super) fn file(&self, name: &str, create: bool) -> io::Result<LockFile> {
        let name = CString::new(name)?;
        let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
        if create {
            match patiently(true, || {
                self.open_at(&name, libc::O_RDWR | libc::O_CREAT | libc::O_EXCL)
            }) {
                Ok(new) => new.set_permissions(Permissions::from_mode(0o666))?,
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
        }
        // `O_PATH` does not open the file, so it neither blocks on a FIFO nor, when closed, unlocks.
        let identity = plain_file(&self.open_at(&name, libc::O_PATH)?)?;
        if let Some(file) = opened.get(&identity) {
            return Ok(LockFile(file));
        }
        let file = patiently(create, || {
            self.open_at(&name, libc::O_RDWR | libc::O_NONBLOCK | libc::O_NOCTTY)
        })?;
        let identity = plain_file(&file)?;
        // Before an `exec`, this same process may have reserved it, and must not close it now.
        let file = if lock_in(&file, 0..1)? == Some(process::id()) {
            inheritable(file)?
        } else {
            moved_up(file)
        };
        Ok(LockFile(opened.entry(identity).or_insert(Box::leak(Box::new(file)))))
    }

    fn open_at(&self, name: &CString, flags: libc::c_int) -> io::Result<File> {
        let flags = flags | libc::O_NOFOLLOW | libc::O_CLOEXEC;
        // SAFETY: the folder is open and the name is terminated. The new descriptor has no other owner.
        unsafe {
            checked(libc::openat(self.0.as_raw_fd(), name.as_ptr(), flags, 0o600))
                .map(|fd| File::from_raw_fd(fd))
        }
    }
}

impl LockFile {
    /// The pid of a process, this one included, that locks any of these bytes. It takes no lock.
    pub(super) fn locker(self, bytes: Range<i64>) -> io::Result<Option<u32>> {
        lock_in(self.0, bytes)
    }

    /// Locks one byte against other processes, and returns false if one of them has it.
    pub(super) fn try_lock(self, byte: i64) -> io::Result<bool> {
        match control(self.0, libc::F_SETLK, libc::F_WRLCK, byte..byte + 1) {
            Err(error) if matches!(error.raw_os_error(), Some(libc::EAGAIN | libc::EACCES)) => {
                Ok(false)
            }
            result => result.map(|_| true),
        }
    }

    pub(super) fn unlock(self, byte: i64) {
        let _ = control(self.0, libc::F_SETLK, libc::F_UNLCK, byte..byte + 1);
    }

    /// Keeps the locks in the program that this process becomes.
    pub(super) fn keep_across_exec(self) -> io::Result<()> {
        clear_close_on_exec(self.0)
    }

    /// Makes the file new again to whatever cleans old files out of `/tmp`. Only its owner may set
    /// a given time, and anyone who can write it may set the present.
    pub(super) fn touch(self) {
        // SAFETY: the descriptor is open, and null stands for the present time.
        unsafe { libc::futimens(self.0.as_raw_fd(), std::ptr::null()) };
    }
}

/// Asks as an open file would, which unlike a process sees its own process's locks.
fn lock_in(file: &File, bytes: Range<i64>) -> io::Result<Option<u32>> {
    let found = control(file, libc::F_OFD_GETLK, libc::F_WRLCK, bytes)?;
    Ok((libc::c_int::from(found.l_type) != libc::F_UNLCK)
        .then(|| found.l_pid.try_into().unwrap_or(0)))
}

fn control(
    file: &File,
    command: libc::c_int,
    kind: libc::c_int,
    bytes: Range<i64>,
) -> io::Result<libc::flock> {
    // SAFETY: `flock` is plain integers, and these commands read and write one of them.
    unsafe {
        let mut lock: libc::flock = mem::zeroed();
        (lock.l_type, lock.l_start, lock.l_len) = (kind as _, bytes.start, bytes.end - bytes.start);
        checked(libc::fcntl(file.as_raw_fd(), command, &mut lock)).map(|_| lock)
    }
}

fn clear_close_on_exec(file: &File) -> io::Result<()> {
    // SAFETY: the descriptor is open, and the command takes an integer.
    checked(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETFD, 0) }).map(drop)
}

fn inheritable(file: File) -> io::Result<File> {
    clear_close_on_exec(&file).map(|()| file)
}

/// The file under a high descriptor, if the limit on open files allows one.
fn moved_up(file: File) -> File {
    // SAFETY: the descriptor is open, and the new one has no other owner.
    unsafe {
        checked(libc::fcntl(file.as_raw_fd(), libc::F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR))
            .map_or(file, |fd| File::from_raw_fd(fd))
    }
}

/// The device and inode of a file that is not another one in disguise.
fn plain_file(file: &File) -> io::Result<(u64, u64)> {
    let found = file.metadata()?;
    if !found.is_file() || found.nlink() > 1 || found.len() > 0 {
        return Err(io::Error::other("it is a link, or not an empty plain file"));
    }
    Ok((found.dev(), found.ino()))
}

/// Another user's new file or folder is private for the moment before its mode is set.
fn patiently<T>(wait: bool, open: impl Fn() -> io::Result<T>) -> io::Result<T> {
    for _ in 0..if wait { 50 } else { 0 } {
        match open() {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                thread::sleep(Duration::from_millis(10))
            }
            result => return result,
        }
    }
    open()
}

fn checked(returned: libc::c_int) -> io::Result<libc::c_int> {
    if returned < 0 { Err(io::Error::last_os_error()) } else { Ok(returned) }
}
