//! What one process keeps about one staged host, however that host changes.

use std::{
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process,
    sync::{Mutex, PoisonError},
};

use anyhow::Result;

use super::{cuda, fork, latest::Latest, machine::Machine, nvml, overlap::Inside, pointer::Text};
use crate::{ledger::Ledger, store};

/// Shared by the libraries of one staged host, and by no others.
pub(super) struct Client {
    /// Tells its handles from those of other staged hosts in the process. It is never 0.
    pub number: usize,
    pub cuda: cuda::State,
    pub nvml: nvml::State,
    pub ledger: Ledger,
    pub inside: Inside,
    pub folder: PathBuf,
    machine: Latest<Machine>,
}

/// Each shim calls this as it is loaded.
#[allow(unsafe_code)]
// SAFETY: the prefix is this crate's own, and `shim.c` has the same declaration.
#[unsafe(no_mangle)]
extern "C" fn devquery_sim_open(folder: Text) -> &'static Client {
    static CLIENTS: Mutex<Vec<&Client>> = Mutex::new(Vec::new());

    fork::watch();
    let folder = Path::new(OsStr::from_bytes(folder.bytes().unwrap_or_default()));
    let mut clients = CLIENTS.lock().unwrap_or_else(PoisonError::into_inner);
    let client = match clients.iter().find(|client| client.folder == folder) {
        Some(&client) => client,
        None => {
            let client = Client::new(folder, clients.len() + 1);
            let client = &*Box::leak(Box::new(client.unwrap_or_else(|error| fail(folder, &error))));
            clients.push(client);
            client
        }
    };
    // Read now, so that no call on an unchanged host has to allocate.
    client.machine();
    client
}

impl Client {
    fn new(folder: &Path, number: usize) -> Result<Self> {
        Ok(Self {
            number,
            cuda: cuda::State::default(),
            nvml: nvml::State::default(),
            ledger: Ledger::open(folder)?,
            inside: Inside::default(),
            folder: folder.to_owned(),
            machine: Latest::default(),
        })
    }

    /// The host as it is now.
    pub(super) fn machine(&'static self) -> &'static Machine {
        match self.machine.get() {
            Some(machine) if machine.revision.number >= self.ledger.revision() => machine,
            outdated => self.load(outdated),
        }
    }

    /// Threads may do this side by side. If an older revision wins, the next call loads again.
    #[cold]
    fn load(&'static self, outdated: Option<&'static Machine>) -> &'static Machine {
        match (self.read(outdated), outdated) {
            (Ok(machine), _) => {
                // Never freed, since calls in progress and the libraries' lists point into it.
                let machine = Box::leak(Box::new(machine));
                self.machine.set(machine);
                machine
            }
            // A thread may outlive the `Sim` of its test.
            (Err(_), Some(outdated)) if !self.folder.join(store::FILE).exists() => outdated,
            (Err(error), _) => fail(&self.folder, &error),
        }
    }

    fn read(&'static self, outdated: Option<&Machine>) -> Result<Machine> {
        Machine::new(self, Box::leak(Box::new(store::read(&self.folder)?)), outdated)
    }
}

/// A constructor has no way to fail the load, and no result code of the driver would be true.
fn fail(folder: &Path, error: &anyhow::Error) -> ! {
    eprintln!("devquery-sim: cannot read the host staged in {folder:?}: {error:#}");
    process::abort()
}
