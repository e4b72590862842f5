//! Linked shims, kept in memory for this process and beside the core for later ones.

use std::{
    collections::BTreeMap,
    fs::{self, Permissions},
    io::{self, Read, Write},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::Path,
    sync::{Mutex, PoisonError},
};

use anyhow::Result;
use tempfile::NamedTempFile;

use super::{access, cdylib::Core};

const FOLDER: &str = "devquery-sim-shims";

/// The shim called `name`, from `link` if no cache has it.
pub(super) fn get_or_link(name: &str, link: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    static SHIMS: Mutex<BTreeMap<String, Vec<u8>>> = Mutex::new(BTreeMap::new());

    let mut shims = SHIMS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(bytes) = shims.get(name) {
        return Ok(bytes.clone());
    }
    let parent = &Core::get()?.folder;
    let bytes = match load(parent, name) {
        Some(bytes) => bytes,
        None => {
            let bytes = link()?;
            // Where this fails, as in a read-only target folder, the next process links again.
            let _ = store(parent, name, &bytes);
            bytes
        }
    };
    shims.insert(name.to_owned(), bytes.clone());
    Ok(bytes)
}

fn load(parent: &Path, name: &str) -> Option<Vec<u8>> {
    let folder = parent.join(FOLDER);
    if !is_protected(&folder) {
        return None;
    }
    let mut bytes = Vec::new();
    access::open_trusted(&folder.join(name))?.read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn store(parent: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    // Root could write in another's target folder, but its owner could not clean that up.
    if !access::is_own(&parent.metadata()?) {
        return Ok(());
    }
    let folder = parent.join(FOLDER);
    access::create_folders(&folder)?;
    if !is_protected(&folder) {
        return Ok(());
    }
    let mut draft = NamedTempFile::new_in(&folder)?;
    draft.write_all(bytes)?;
    draft.as_file().set_permissions(Permissions::from_mode(access::READABLE))?;
    // A rename is atomic, so racing processes each see a whole file.
    draft.persist(folder.join(name))?;
    Ok(())
}

/// Whether `folder` is a real folder, whose entries only a trusted user can change.
fn is_protected(folder: &Path) -> bool {
    fs::symlink_metadata(folder).is_ok_and(|folder| {
        folder.is_dir() && access::has_trusted_owner(&folder) && folder.mode() & 0o022 == 0
    })
}
