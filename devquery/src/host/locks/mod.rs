//! What the bytes of a device's lock file mean.
//!
//! A lock on byte 0 is the reservation. A request that waits locks the byte numbered by its ticket,
//! the time at which it began, and nobody with a later ticket takes the device. So the queue is
//! first come, first served for each device, and the kernel takes the dead out of it.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod files;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use crate::base::{ErrorKind, Uuid};
use crate::locate::Sysroot;
use crate::model::{Holder, Process};
use crate::model::{Inventory, Problem, Severity};
use files::{Folder, LockFile};

const RESERVATION: i64 = 0;

/// A place in the queue.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticket(i64);

impl Ticket {
    /// Microseconds since 1970, made distinct within this process.
    pub(crate) fn now() -> Self {
        static LAST: AtomicI64 = AtomicI64::new(RESERVATION + 1);
        let micros = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as i64);
        LAST.fetch_max(micros, Ordering::Relaxed);
        Self(LAST.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

/// One locked byte, until it is dropped.
#[derive(Debug)]
pub(crate) struct Lock {
    file: LockFile,
    byte: i64,
}

impl Lock {
    /// Keeps it in the program that this process becomes.
    pub(crate) fn keep_across_exec(&self) -> io::Result<()> {
        self.file.keep_across_exec()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.file.unlock(self.byte);
    }
}

/// The right to choose and reserve without another request doing so in between.
pub(crate) struct Turn {
    _among_processes: Option<Lock>,
    _among_threads: MutexGuard<'static, ()>,
}

pub(crate) struct Ledger {
    path: PathBuf,
    folder: Folder,
}

impl Ledger {
    pub(crate) fn open(path: &Path, create: bool) -> io::Result<Self> {
        let folder = Folder::open(path, create).map_err(|error| at(path, &error))?;
        Ok(Self { path: path.to_owned(), folder })
    }

    /// Marks each device that is reserved, or awaited by a ticket before this one, and notes each
    /// whose lock file cannot be used.
    pub(crate) fn mark(&self, inventory: &mut Inventory, ticket: Ticket) {
        let mut notes = Vec::new();
        inventory.for_each_device(|device| {
            let Some(uuid) = device.uuid.value() else { return };
            let look = |file: LockFile| {
                Ok((
                    file.locker(RESERVATION..RESERVATION + 1)?,
                    file.locker(RESERVATION + 1..ticket.0)?,
                ))
            };
            match self.file(&name(uuid), false).and_then(look) {
                Ok((holder, waiter)) => {
                    (device.reserved_by, device.awaited) =
                        (holder.map(self::holder), waiter.map(|_| true))
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => notes.push(note(&error).about(device)),
            }
        });
        inventory.problems.retain(|problem| problem.kind != ErrorKind::LockFile);
        inventory.problems.extend(notes);
    }

    /// Reserves a device, unless another process has it.
    pub(crate) fn reserve(&self, uuid: Uuid) -> io::Result<Option<Lock>> {
        let lock = self.lock(&name(uuid), RESERVATION)?;
        lock.iter().for_each(|lock| lock.file.touch());
        Ok(lock)
    }

    /// Joins a device's queue.
    pub(crate) fn queue(&self, uuid: Uuid, ticket: Ticket) -> io::Result<Option<Lock>> {
        self.lock(&name(uuid), ticket.0)
    }

    /// Waits for other requests to finish choosing, so that none fails over a device that another
    /// only tried. No reservation depends on it, so a stopped process holds the rest up only briefly.
    pub(crate) fn take_turn(&self) -> io::Result<Turn> {
        static THREADS: Mutex<()> = Mutex::new(());
        let _among_threads = THREADS.lock().unwrap_or_else(PoisonError::into_inner);
        let mut lock = None;
        for _ in 0..1000 {
            lock = self.lock("choosing", 0)?;
            if lock.is_some() {
                break;
            }
            thread::sleep(Duration::from_millis(2));
        }
        Ok(Turn { _among_processes: lock, _among_threads })
    }

    fn lock(&self, name: &str, byte: i64) -> io::Result<Option<Lock>> {
        let file = self.file(name, true)?;
        Ok(file.try_lock(byte)?.then(|| Lock { file, byte }))
    }

    fn file(&self, name: &str, create: bool) -> io::Result<LockFile> {
        self.folder.file(name, create).map_err(|error| at(&self.path.join(name), &error))
    }
}

/// Marks the devices that are reserved or awaited. Looking takes no lock and makes no file.
pub(crate) fn mark(inventory: &mut Inventory, folder: &Path) {
    match Ledger::open(folder, false) {
        Ok(ledger) => ledger.mark(inventory, Ticket::now()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => inventory.problems.push(note(&error)),
    }
}

/// The old form of a slice's UUID has slashes.
fn name(uuid: Uuid) -> String {
    uuid.to_string().replace('/', "_")
}

fn note(error: &io::Error) -> Problem {
    Problem::new(Severity::Note, ErrorKind::LockFile, error.to_string())
}

fn at(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot use {} for reservations: {error}", path.display()))
}

/// The kernel gives a lock's pid in this process's own namespace, or else zero.
fn holder(pid: u32) -> Holder {
    if pid == 0 {
        return Holder::default();
    }
    let mut process = [Process { pid, ..Process::default() }];
    super::process::describe_local(&Sysroot::of_host(), &mut process);
    let [Process { user, command, .. }] = process;
    Holder { pid: Some(pid), user: user.get().cloned(), command: command.get().cloned() }
}
