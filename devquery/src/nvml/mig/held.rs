//! Counting the uses of each instance's handle, so that none outlives its instance.
//!
//! NVML may free a handle when its instance is destroyed, and gives the same handle to everyone in
//! the process who looks the instance up. So the count is the process's, and an instance is
//! destroyed only by its last use. Handles are looked up and destroyed under one lock.
//!
//! When another program destroys an instance, NVML may give its handle to the next one that is
//! created. The older uses still count, but have no say in the new instance's end.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::base::Result;
#[cfg(feature = "control")]
use crate::base::{Error, ErrorKind};
use crate::nvml::Device;
#[cfg(feature = "control")]
use crate::nvml::Nvml;

static USES: Mutex<BTreeMap<usize, Uses>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Uses {
    count: usize,
    /// The handle of the GPU that the instance is on.
    gpu: usize,
    /// How many instances this program has created under the handle while it was in use.
    generation: u64,
    /// What the last use is to do, if the instance's owner has gone.
    at_end: Option<Box<dyn FnOnce() + Send>>,
}

fn uses() -> MutexGuard<'static, BTreeMap<usize, Uses>> {
    USES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One use of a handle.
pub(super) struct Held<T> {
    raw: *mut T,
    generation: u64,
}

// SAFETY: a handle is an opaque token that is valid throughout the process, and NVML is
// thread-safe.
unsafe impl<T> Send for Held<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Held<T> {}

impl<T> Held<T> {
    /// The handle that `find` gets from the driver.
    pub(super) fn one(gpu: &Device, find: impl FnOnce() -> Result<*mut T>) -> Result<Self> {
        let mut uses = uses();
        Ok(Self::counted(&mut uses, gpu, find()?))
    }

    /// The handles that `find` gets from the driver.
    pub(super) fn all(
        gpu: &Device,
        find: impl FnOnce() -> Result<Vec<*mut T>>,
    ) -> Result<Vec<Self>> {
        let mut uses = uses();
        Ok(find()?.into_iter().map(|raw| Self::counted(&mut uses, gpu, raw)).collect())
    }

    fn counted(uses: &mut BTreeMap<usize, Uses>, gpu: &Device, raw: *mut T) -> Self {
        let entry = uses.entry(raw.addr()).or_default();
        entry.count += 1;
        entry.gpu = gpu.raw().addr();
        Self { raw, generation: entry.generation }
    }

    pub(super) fn raw(&self) -> *mut T {
        self.raw
    }
}

/// Destroys an instance. The handle came from this library, and is not used again after a success.
#[cfg(feature = "control")]
pub(super) type Destroy<T> = unsafe fn(&Nvml, *mut T) -> Result<()>;

#[cfg(feature = "control")]
impl<T: 'static> Held<T> {
    /// The handle of the new instance that `create` gets from the driver.
    pub(super) fn created(gpu: &Device, create: impl FnOnce() -> Result<*mut T>) -> Result<Self> {
        let mut uses = uses();
        let raw = create()?;
        if let Some(entry) = uses.get_mut(&raw.addr()) {
            entry.generation += 1;
            entry.at_end = None;
        }
        Ok(Self::counted(&mut uses, gpu, raw))
    }

    /// Destroys the instance now, unless there is another use of its handle.
    pub(super) fn destroy(self, nvml: &Nvml, destroy: Destroy<T>) -> Result<()> {
        let mut uses = uses();
        let entry = uses.entry(self.raw.addr()).or_default();
        if entry.generation != self.generation {
            let detail = "the instance is gone, and a newer one has its handle";
            return Err(Error::new(ErrorKind::NotFound, detail));
        }
        if entry.count > 1 {
            let detail = "this program holds another handle of the instance, or of one within it";
            return Err(Error::new(ErrorKind::Busy, detail));
        }
        // SAFETY: this is the only use, it ends here, and the lock keeps others from beginning.
        unsafe { destroy(nvml, self.raw) }?;
        entry.at_end = None;
        Ok(())
    }

    /// Has the last use destroy the instance.
    pub(super) fn destroy_at_end(&self, nvml: &Nvml, destroy: Destroy<T>) {
        let (nvml, address) = (nvml.clone(), self.raw.expose_provenance());
        let mut uses = uses();
        let entry = uses.entry(address).or_default();
        if entry.generation != self.generation {
            return;
        }
        entry.at_end = Some(Box::new(move || {
            // SAFETY: the last use has ended, and the lock keeps others from beginning. There is
            // nobody to tell of a failure.
            let _ = unsafe { destroy(&nvml, std::ptr::with_exposed_provenance_mut(address)) };
        }));
    }
}

/// Does something that may end every instance of a GPU, unless the handle of one is in use.
#[cfg(feature = "control")]
pub(super) fn while_unused(gpu: &Device, change: impl FnOnce() -> Result<()>) -> Result<()> {
    let uses = uses();
    if uses.values().any(|entry| entry.gpu == gpu.raw().addr()) {
        let detail = "this program holds a handle of one of the GPU's MIG instances";
        return Err(Error::new(ErrorKind::Busy, detail));
    }
    change()
}

impl<T> Clone for Held<T> {
    fn clone(&self) -> Self {
        uses().entry(self.raw.addr()).or_default().count += 1;
        Self { raw: self.raw, generation: self.generation }
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        let mut uses = uses();
        let Entry::Occupied(mut entry) = uses.entry(self.raw.addr()) else { return };
        entry.get_mut().count -= 1;
        if entry.get().count == 0
            && let Some(at_end) = entry.remove().at_end
        {
            at_end();
        }
    }
}

impl<T> fmt::Debug for Held<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
