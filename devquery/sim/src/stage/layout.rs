//! What goes where in the staged folder.

use std::path::Path;

use anyhow::{Context, Result};

use super::{
    shim, sysroot,
    tree::{Entry, Tree},
};
use crate::{Fault, Host, Platform, driver::Library, revision::Revision, store};

pub(super) const SYSROOT: &str = "root";
pub(super) const LIBRARIES: &str = "lib";
/// Where WSL2 keeps the driver's libraries.
const WSL_LIBRARIES: &str = "root/usr/lib/wsl/lib";
const SHADOW: &str = "shadow";

/// Where `library` is, or would be.
pub(super) fn library_path(host: &Host, library: Library) -> String {
    let folder = match (host.platform, library) {
        (Platform::Wsl2, Library::Cuda | Library::Nvml) => WSL_LIBRARIES,
        _ => LIBRARIES,
    };
    format!("{folder}/{}", library.soname(host))
}

/// The sysroot and the libraries of `host`, for staging in `folder`.
pub(super) fn files(host: &Host, folder: &Path) -> Result<Tree> {
    let mut files = Tree::default();
    let root = sysroot::describe(host).context("cannot write the file tree")?;
    files.insert(SYSROOT, Entry::Folder(root))?;
    files.folder(LIBRARIES)?;
    if host.platform == Platform::Wsl2 {
        files.folder(WSL_LIBRARIES)?;
        shadow_nvml(&mut files, host, folder)?;
    }
    for library in Library::ALL {
        if library.version(host).is_some() {
            let bytes = shim::build(host, library, folder, folder)?;
            files.insert(&library_path(host, library), Entry::File(bytes))?;
        }
    }
    Ok(files)
}

/// Makes the path that an absent libcudart had, which has no version, lead to the one in `host`.
pub(super) fn link_runtime(files: &mut Tree, host: &Host) -> Result<()> {
    if host.runtime.is_none() {
        return Ok(());
    }
    let absent_path = library_path(&host.clone().without_runtime(), Library::Runtime);
    files.link(&absent_path, &Library::Runtime.soname(host))
}

/// Puts an NVML that finds no driver on the library path. It is a host of its own, so its calls
/// are not counted with ours.
fn shadow_nvml(files: &mut Tree, host: &Host, folder: &Path) -> Result<()> {
    if Library::Nvml.version(host).is_none() {
        return Ok(());
    }
    let faults = vec![Fault::on("nvmlInit*").code(9)];
    let shadow = Host { gpus: Vec::new(), faults, ..host.clone() };
    let description = serde_json::to_vec(&Revision::first(&shadow)?)?;
    files.insert(&format!("{SHADOW}/{}", store::FILE), Entry::File(description))?;
    let bytes = shim::build(&shadow, Library::Nvml, &folder.join(SHADOW), folder)?;
    files.insert(&format!("{LIBRARIES}/{}", Library::Nvml.soname(&shadow)), Entry::File(bytes))
}
