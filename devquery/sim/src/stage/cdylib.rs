//! Finds the core that Cargo built with this library, and puts it in a staged folder.

use std::{
    cmp::Reverse,
    env,
    fs::{self, File},
    io::{self, Read},
    os::{fd::AsRawFd, unix::fs::MetadataExt},
    path::{Path, PathBuf},
    sync::OnceLock,
};

use anyhow::{Context, Result};
use rustix::fs::{AtFlags, CWD, linkat};

use super::access;

/// The name of a staged core. The loader goes by it, so all hosts in a process share one core.
pub(super) const NAME: &str = concat!("libdevquery_sim-", env!("CORE_STAMP"), ".so");

/// One run of the compiler makes both the library and the core, which exports this name.
#[allow(unsafe_code)]
// SAFETY: the prefix is this crate's own.
#[unsafe(export_name = concat!("devquery_sim_stamp_", env!("CORE_STAMP")))]
static STAMP: &str = concat!("devquery_sim_stamp_", env!("CORE_STAMP"));

/// Linkers put the exported names at the start of a library, well within this many bytes.
const EXPORTS_END: u64 = 1 << 20;

pub(super) struct Core {
    /// It stays open, so that a rebuild cannot replace it under running tests.
    file: File,
    /// Where it was found.
    pub folder: PathBuf,
}

impl Core {
    pub(super) fn get() -> Result<&'static Self> {
        static CORE: OnceLock<Core> = OnceLock::new();
        if let Some(core) = CORE.get() {
            return Ok(core);
        }
        let core = Self::find()?;
        Ok(CORE.get_or_init(|| core))
    }

    /// Puts the core in `folder`, where users who cannot enter the target folder can load it too.
    pub(super) fn stage(&self, folder: &Path) -> io::Result<()> {
        let open = format!("/proc/self/fd/{}", self.file.as_raw_fd());
        let staged = folder.join(NAME);
        // A link shares the file's mode. It is refused across file systems, and to other users.
        let mode_fits = self.file.metadata()?.mode() & 0o446 == 0o444;
        if mode_fits && linkat(CWD, &open, CWD, &staged, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return Ok(());
        }
        io::copy(&mut File::open(open)?, &mut access::create(&staged, access::READABLE)?).map(drop)
    }

    fn find() -> Result<Self> {
        let folders = folders()?;
        let core = folders.iter().find_map(|folder| {
            let file = candidates(folder).iter().find_map(|path| open_if_stamped(path))?;
            Some(Self { file, folder: folder.clone() })
        });
        core.with_context(|| {
            format!(
                "cannot find the libdevquery_sim*.so that was built with this program in \
                 {folders:?}; it must belong to you, to root or to the program's owner. Build the \
                 program again and keep the target folder, as `cargo install --target-dir DIR` does"
            )
        })
    }
}

/// Cargo builds the core into the profile's `deps` folder. Tests and benches run from there,
/// binaries from the profile's folder, and examples from a folder beside `deps`.
fn folders() -> Result<Vec<PathBuf>> {
    let executable = env::current_exe().context("cannot find this program's path")?;
    let near = executable.ancestors().skip(1).take(2);
    // Documentation tests and installed binaries run from elsewhere.
    let built_in = Path::new(env!("OUT_DIR")).ancestors().nth(3);
    let mut folders: Vec<_> = near.chain(built_in).map(|profile| profile.join("deps")).collect();
    folders.extend(executable.parent().map(Path::to_owned));
    Ok(folders)
}

/// The cores of all builds, newest first. Only that of a path dependency has no hash in its name.
fn candidates(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let cores = entries.filter(|entry| {
        let name = entry.file_name();
        let name = name.as_encoded_bytes();
        name.starts_with(b"libdevquery_sim") && name.ends_with(b".so")
    });
    let mut paths: Vec<_> = cores.map(|entry| entry.path()).collect();
    paths.sort_by_cached_key(|path| {
        Reverse(fs::metadata(path).and_then(|file| file.modified()).ok())
    });
    paths
}

fn open_if_stamped(path: &Path) -> Option<File> {
    let file = access::open_trusted(path)?;
    let mut start = Vec::new();
    (&file).take(EXPORTS_END).read_to_end(&mut start).ok()?;
    start.windows(STAMP.len()).any(|window| window == STAMP.as_bytes()).then_some(file)
}
