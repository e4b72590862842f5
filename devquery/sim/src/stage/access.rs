//! What other users may do with staged files, and whose files this process may load.
//!
//! Modes are set after creation, so that the umask has no say in them.

use std::{
    fs::{self, File, Metadata, Permissions},
    hash::{BuildHasher, RandomState},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use rustix::process::geteuid;
use tempfile::TempDir;

/// A file that all can read.
pub(crate) const READABLE: u32 = 0o644;
/// A file that all can read and write.
pub(super) const WRITABLE: u32 = 0o666;
/// A folder that all can add to, as they can to `/tmp`.
pub(super) const SHARED: u32 = 0o1777;

/// A temporary folder for any user who is told its path, as a child process is.
///
/// Such a user must be able to write call counts and locks. To keep the rest out, the folder has a
/// name that cannot be guessed, in a parent that cannot be listed.
#[derive(Debug)]
pub(super) struct UnlistedFolder {
    path: PathBuf,
    _parent: TempDir,
}

impl UnlistedFolder {
    pub(super) fn new() -> io::Result<Self> {
        let parent = private_folder()?;
        set_mode(parent.path(), 0o711)?;
        // The keys of this hash come from the system's random source.
        let path = parent.path().join(format!("{:016x}", RandomState::new().hash_one(())));
        create_folder(&path)?;
        Ok(Self { path, _parent: parent })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }
}

/// A temporary folder for this user alone.
pub(super) fn private_folder() -> io::Result<TempDir> {
    let permissions = Permissions::from_mode(0o700);
    tempfile::Builder::new().prefix("devquery-sim-").permissions(permissions).tempdir()
}

/// Creates a folder that all can list.
pub(super) fn create_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().mode(0o755).create(path)?;
    set_mode(path, 0o755)
}

/// As [`create_folder`], for each folder of `path` that is missing.
pub(super) fn create_folders(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    path.parent().map_or(Ok(()), create_folders)?;
    create_folder(path)
}

pub(super) fn create(path: &Path, mode: u32) -> io::Result<File> {
    let file = File::create(path)?;
    file.set_permissions(Permissions::from_mode(mode))?;
    Ok(file)
}

pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>, mode: u32) -> io::Result<()> {
    create(path, mode)?.write_all(bytes.as_ref())
}

pub(super) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Opens a plain file, if it [has a trusted owner](has_trusted_owner).
pub(super) fn open_trusted(path: &Path) -> Option<File> {
    // Opening a FIFO would block.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok()?;
    let metadata = file.metadata().ok()?;
    (metadata.is_file() && has_trusted_owner(&metadata)).then_some(file)
}

/// Whether the owner decides what this process runs anyway: its user, root, or its program's owner.
pub(super) fn has_trusted_owner(file: &Metadata) -> bool {
    is_own(file)
        || file.uid() == 0
        || fs::metadata("/proc/self/exe").is_ok_and(|program| program.uid() == file.uid())
}

pub(super) fn is_own(file: &Metadata) -> bool {
    file.uid() == geteuid().as_raw()
}
