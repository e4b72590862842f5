//! Turns a [`Host`] into files.

pub(crate) mod access;
mod cache;
mod cdylib;
mod change;
mod layout;
mod pci;
mod processes;
mod shim;
mod sysroot;
mod system;
mod tree;
mod update;

use std::{
    env,
    ffi::{OsStr, OsString},
    iter,
    path::PathBuf,
    process::Command,
    sync::{Mutex, MutexGuard, PoisonError, atomic::Ordering::Relaxed},
};

use anyhow::{Context, Result};

use self::{access::UnlistedFolder, cdylib::Core, change::Current};
use crate::{
    Host,
    driver::{self, Library, SYMBOLS},
    ledger::{self, Ledger},
    transcript::{self, Call},
};

/// A staged host: its libraries and file tree in a temporary folder, removed on drop.
#[derive(Debug)]
pub struct Sim {
    host: Host,
    folder: UnlistedFolder,
    ledger: Ledger,
    current: Mutex<Current>,
    transcript: transcript::Reader,
}

/// How often one function was called about one GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallCount {
    /// The exported symbol.
    pub function: &'static str,
    /// The position in [`Host::gpus`] of the first GPU that the arguments named, at the time of
    /// the call. It is `None` too if that GPU had gone.
    pub gpu: Option<usize>,
    /// The number of calls, failed ones too.
    pub count: u64,
}

impl Host {
    /// Writes the libraries and the file tree.
    ///
    /// # Panics
    ///
    /// Where [`try_stage`](Self::try_stage) fails.
    #[track_caller]
    pub fn stage(&self) -> Sim {
        match self.try_stage() {
            Ok(sim) => sim,
            Err(error) => panic!("cannot stage {:?}: {error:#}", self.name),
        }
    }

    /// Writes the libraries and the file tree, or says why that cannot be done.
    pub fn try_stage(&self) -> Result<Sim> {
        self.check()?;
        let folder = UnlistedFolder::new().context("cannot create a folder")?;
        Core::get()?.stage(folder.path()).context("cannot stage the core")?;
        let ledger = Ledger::open(folder.path()).context("cannot map the call counters")?;
        let current = Mutex::new(Current::stage(self, folder.path())?);
        // A child under another user id counts its calls and creates its locks too.
        access::set_mode(&folder.path().join(ledger::FILE), access::WRITABLE)?;
        access::set_mode(&folder.path().join(layout::SYSROOT), access::SHARED)?;
        access::create(&folder.path().join(transcript::FILE), access::WRITABLE)?;
        Ok(Sim { host: self.clone(), folder, ledger, current, transcript: Default::default() })
    }
}

impl Sim {
    /// The host as it was first staged. It does not follow a [`change`](Self::change).
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// Where `libnvidia-ml.so.1` is, or would be.
    pub fn nvml_path(&self) -> PathBuf {
        self.path(Library::Nvml)
    }

    /// Where `libcuda.so.1` is, or would be.
    pub fn cuda_path(&self) -> PathBuf {
        self.path(Library::Cuda)
    }

    /// Where `libcudart.so.N` is, or would be.
    pub fn cudart_path(&self) -> PathBuf {
        self.path(Library::Runtime)
    }

    /// The folder that is put on the library path. On WSL2 the working driver is not there.
    pub fn library_dir(&self) -> PathBuf {
        self.folder.path().join(layout::LIBRARIES)
    }

    /// The folder that holds `sys`, `proc` and `dev`.
    pub fn sysroot(&self) -> PathBuf {
        self.folder.path().join(layout::SYSROOT)
    }

    /// A command that runs on this host, free of inherited `CUDA_*` and `DEVQUERY_*` variables.
    ///
    /// The system's loader finds the staged libraries. For one that the host lacks, devquery is
    /// pointed at the absent path, so that it cannot pick up a real one. If a
    /// [`change`](Self::change) adds the library, it appears at that path. The command may run
    /// under another user id.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            let bytes = name.as_encoded_bytes();
            if bytes.starts_with(b"CUDA_") || bytes.starts_with(b"DEVQUERY_") {
                command.env_remove(name);
            }
        }
        for library in Library::ALL {
            let is_absent = library.version(&self.current().revision.host).is_none();
            if is_absent {
                command.env(library.variable(), self.path(library));
            }
        }
        let mut search = OsString::from(self.library_dir());
        if let Some(inherited) = env::var_os("LD_LIBRARY_PATH").filter(|path| !path.is_empty()) {
            search.extend([":".into(), inherited]);
        }
        command.env("LD_LIBRARY_PATH", search);
        command.env("DEVQUERY_SYSROOT", self.sysroot());
        command.env("DEVQUERY_LOCK_DIR", self.sysroot().join("locks"));
        command
    }

    /// Switches all faults off in every process, running ones too. A hung call stays hung.
    ///
    /// Calls made meanwhile do not count towards a fault's `after` and `times`.
    pub fn heal(&self) {
        self.ledger.healed().store(1, Relaxed);
    }

    /// Switches the faults on again after [`heal`](Self::heal).
    pub fn relapse(&self) {
        self.ledger.healed().store(0, Relaxed);
    }

    /// Makes one line of the [call log](Self::call_log) give `code` from now on, in every process.
    /// It replaces the last injection, and a code of 0 only ends that.
    ///
    /// # Panics
    ///
    /// If no simulated function has that name.
    #[track_caller]
    pub fn inject(&self, call: CallCount, code: u32) {
        let slot = SYMBOLS.binary_search_by_key(&call.function, |symbol| symbol.name);
        self.ledger.inject(slot.expect("no simulated function has that name"), call.gpu, code);
    }

    /// How often `function` was called, by all processes. A trailing `*` is a wildcard.
    ///
    /// # Panics
    ///
    /// If no simulated function matches, so that a misspelt name cannot pass for "never called".
    #[track_caller]
    pub fn calls(&self, function: &str) -> u64 {
        if let Err(error) = driver::check_pattern(function) {
            panic!("{error}");
        }
        self.counts()
            .filter(|calls| driver::matches(function, calls.function))
            .map(|calls| calls.count)
            .sum()
    }

    /// How many calls of `nvmlDeviceGetFieldValues`, or of GPM sampling, began while another thread
    /// of their process was in the same. A [delay](crate::Fault::delay) widens the window.
    pub fn overlaps(&self) -> u64 {
        self.ledger.overlaps().load(Relaxed)
    }

    /// How often a field id from 251 to 273 was asked for. Their meanings differ between drivers.
    pub fn ambiguous_fields(&self) -> u64 {
        self.ledger.ambiguous_fields().load(Relaxed)
    }

    /// Every function and GPU that any process has called, sorted by both.
    pub fn call_log(&self) -> Vec<CallCount> {
        self.counts().filter(|calls| calls.count > 0).collect()
    }

    /// The calls of NVML that any process has finished since this was last asked, in order. Only a
    /// [patterned](Host::patterned()) host records them.
    ///
    /// # Panics
    ///
    /// If the record cannot be read.
    #[track_caller]
    pub fn take_transcript(&self) -> Vec<Call> {
        match self.transcript.take(self.folder.path()) {
            Ok(calls) => calls,
            Err(error) => panic!("cannot read the transcript: {error:#}"),
        }
    }

    fn counts(&self) -> impl Iterator<Item = CallCount> {
        // No position was ever higher than the number of GPUs that the host has had.
        let positions = self.current().revision.gpu_ids.issued;
        SYMBOLS.iter().enumerate().flat_map(move |(slot, symbol)| {
            let gpus = iter::once(None).chain((0..positions).map(Some));
            gpus.map(move |gpu| CallCount {
                function: symbol.name,
                gpu,
                count: self.ledger.calls(slot, gpu).load(Relaxed),
            })
        })
    }

    fn path(&self, library: Library) -> PathBuf {
        self.folder.path().join(layout::library_path(&self.current().revision.host, library))
    }

    fn current(&self) -> MutexGuard<'_, Current> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
