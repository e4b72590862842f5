//! The file that holds the newest [`Revision`]. A test and the driver's setters both replace it.

use std::{
    fs::{self, File},
    path::Path,
};

use anyhow::{Context, Result};

use crate::{revision::Revision, stage::access};

/// Its name in the staged folder.
pub(crate) const FILE: &str = "host.json";

/// The newest revision of the host staged in `folder`.
pub(crate) fn read(folder: &Path) -> Result<Revision> {
    Ok(serde_json::from_slice(&fs::read(folder.join(FILE))?)?)
}

/// The right to write the next revision, which one thread of one process has at a time.
pub(crate) struct Writer<'a> {
    folder: &'a Path,
    lock: File,
}

impl<'a> Writer<'a> {
    /// Waits until every other writer has finished.
    pub(crate) fn lock(folder: &'a Path) -> Result<Self> {
        let lock = File::open(folder).and_then(|file| file.lock().map(|()| file));
        Ok(Self { folder, lock: lock.with_context(|| format!("cannot lock {folder:?}"))? })
    }

    /// Readers take no lock, so the file is replaced whole.
    pub(crate) fn write(&self, revision: &Revision) -> Result<()> {
        let path = self.folder.join(FILE);
        let draft = path.with_extension("new");
        access::write(&draft, serde_json::to_vec(revision)?, access::READABLE)
            .and_then(|()| fs::rename(&draft, &path))
            .with_context(|| format!("cannot write {path:?}"))
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        // Closing the file would leave the lock with a child that was forked meanwhile.
        let _ = self.lock.unlock();
    }
}
