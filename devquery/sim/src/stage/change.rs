//! What happens to a staged host while programs run on it.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};

use super::{Sim, access, layout, tree::Tree, update::Update};
use crate::{
    Event, Host,
    ledger::Occurrence,
    revision::{self, Revision},
};

/// The host as it is now.
#[derive(Debug)]
pub(super) struct Current {
    pub revision: Revision,
    files: Tree,
    /// The version of libcudart, if the host ever had one.
    runtime: Option<u32>,
    /// Whether it was ever without, so that a command may have been given the absent path.
    lacked_runtime: bool,
}

impl Current {
    /// Writes `host` into an empty folder.
    pub(super) fn stage(host: &Host, folder: &Path) -> Result<Self> {
        let revision = Revision::first(host)?;
        let files = layout::files(host, folder)?;
        write_revision(&revision, folder)?;
        Update::prepare(folder, &Tree::default(), &files)
            .and_then(Update::apply)
            .context("cannot write the file tree")?;
        Ok(Self { revision, files, runtime: host.runtime, lacked_runtime: host.runtime.is_none() })
    }
}

impl Sim {
    /// Makes the staged host become `host`, in running processes too.
    ///
    /// GPUs are told apart by their UUIDs. Readings, MIG and faults change with the next call, but
    /// NVML lists new and renumbered GPUs only after a full shutdown, and CUDA only in a new
    /// process. A GPU that has gone gives `GPU_IS_LOST`.
    ///
    /// # Panics
    ///
    /// Where [`try_change`](Self::try_change) fails.
    #[track_caller]
    pub fn change(&self, host: &Host) {
        if let Err(error) = self.try_change(host) {
            panic!("cannot change to {:?}: {error:#}", host.name);
        }
    }

    /// As [`change`](Self::change), or says why that cannot be done. A refused host changes nothing.
    pub fn try_change(&self, host: &Host) -> Result<()> {
        host.check()?;
        let folder = self.folder.path();
        let mut current = self.current();
        if let Some((old, new)) = current.runtime.zip(host.runtime) {
            // A process that has the old one loaded would be given structs of the wrong size.
            ensure!(old == new, "the runtime may come and go, but not change from {old} to {new}");
        }
        let mut files = layout::files(host, folder)?;
        if current.lacked_runtime {
            layout::link_runtime(&mut files, host)?;
        }
        let update = Update::prepare(folder, &current.files, &files)
            .context("cannot write the file tree")?;
        let revision = current.revision.next(host, self.ledger.age())?;

        // The driver goes first, so that a program that notices the files finds it changed too.
        write_revision(&revision, folder)?;
        self.ledger.announce(revision.number);
        let applied = update.apply();
        *current = Current {
            revision,
            files,
            runtime: host.runtime.or(current.runtime),
            lacked_runtime: current.lacked_runtime || host.runtime.is_none(),
        };
        applied.context("cannot update the file tree")
    }

    /// Makes `event` happen now, whatever its [`after`](Event::after), on the GPU at this position
    /// in the current host.
    ///
    /// Each event set that is registered for it at this moment, in any process, gets it once.
    ///
    /// # Panics
    ///
    /// If there is no such GPU, if the event's kind is not one bit, or after 65,536 events.
    #[track_caller]
    pub fn raise(&self, gpu_index: usize, event: Event) {
        if let Err(error) = self.try_raise(gpu_index, &event) {
            panic!("cannot raise {event:?}: {error:#}");
        }
    }

    fn try_raise(&self, gpu_index: usize, event: &Event) -> Result<()> {
        event.check()?;
        let current = self.current();
        let gpu = current.revision.gpu_ids.current.get(gpu_index);
        let gpu = gpu.with_context(|| format!("the host has no GPU {gpu_index}"))?;
        self.ledger.raise(Occurrence::new(event, *gpu, self.ledger.age()))
    }
}

fn write_revision(revision: &Revision, folder: &Path) -> Result<()> {
    let path = folder.join(revision::FILE);
    let draft = path.with_extension("new");
    access::write(&draft, serde_json::to_vec(revision)?, access::READABLE)
        .and_then(|()| fs::rename(&draft, &path))
        .with_context(|| format!("cannot write {path:?}"))
}
