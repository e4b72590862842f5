//! Counters and raised events in a mapped file, shared by every process that uses a staged host.

#![allow(unsafe_code)]

use std::{
    fs::File,
    io,
    path::Path,
    slice,
    sync::atomic::{
        AtomicU32, AtomicU64,
        Ordering::{Acquire, Relaxed, Release, SeqCst},
    },
    time::Duration,
};

use anyhow::{Context, Result};
use memmap2::{Advice, MmapOptions, MmapRaw};
use rustix::{
    thread::futex,
    time::{ClockId, Timespec, clock_gettime},
};

use crate::{Event, driver::SYMBOLS, revision::MOST_IDS};

pub(crate) const FILE: &str = "ledger";
const MOST_EVENTS: usize = 1 << 16;

/// What a GPU has that changes with the number of reads.
#[derive(Clone, Copy)]
pub(crate) enum Cursor {
    PcieTx,
    PcieRx,
    DataTx,
    DataRx,
    RawTx,
    RawRx,
    ComputeList,
    GraphicsList,
    MpsList,
}

const CURSORS: usize = Cursor::MpsList as usize + 1;

/// The start of the file. Rows of call counts follow it: one for no GPU, then one for each position.
#[repr(C)]
struct Head {
    revision: AtomicU64,
    staged_microseconds: AtomicU64,
    healed: AtomicU64,
    injection: AtomicU64,
    overlaps: AtomicU64,
    ambiguous_fields: AtomicU64,
    raised: AtomicU64,
    /// The futex that event waits sleep on, and the number of them that do.
    wakeups: AtomicU32,
    sleepers: AtomicU32,
    fault_matches: [AtomicU64; MOST_IDS],
    cursors: [[AtomicU64; CURSORS]; MOST_IDS],
    events: [Record; MOST_EVENTS],
}

#[repr(C)]
struct Record {
    microseconds: AtomicU64,
    kind: AtomicU64,
    data: AtomicU64,
    gpu: AtomicU32,
    gpu_instance: AtomicU32,
    compute_instance: AtomicU32,
}

/// An [`Event`] with its place and time, and NVML's all ones for no instance.
#[derive(Clone, Copy)]
pub(crate) struct Occurrence {
    /// The time since staging.
    pub time: Duration,
    /// The id of the GPU.
    pub gpu: usize,
    pub kind: u64,
    pub data: u64,
    pub instance: (u32, u32),
}

impl Occurrence {
    pub(crate) fn new(event: &Event, gpu: usize, time: Duration) -> Self {
        let instance = event.instance.unwrap_or((u32::MAX, u32::MAX));
        Self { time, gpu, kind: event.kind, data: event.data, instance }
    }
}

/// The file has room for all that a host can come to, so it is never mapped again. It is sparse.
#[derive(Debug)]
pub(crate) struct Ledger {
    map: MmapRaw,
    symbols: usize,
}

impl Ledger {
    /// Maps the ledger of the host staged in `folder`, creating it on first use.
    pub(crate) fn open(folder: &Path) -> io::Result<Self> {
        let symbols = SYMBOLS.len();
        let bytes = size_of::<Head>() + (MOST_IDS + 1) * symbols * size_of::<AtomicU64>();
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(folder.join(FILE))?;
        if file.metadata()?.len() < bytes as u64 {
            file.set_len(bytes as u64)?;
        }
        let map = MmapOptions::new().len(bytes).map_raw(&file)?;
        // Reading ahead would fill memory with the file's holes.
        map.advise(Advice::Random)?;
        let ledger = Self { map, symbols };
        // Only the first to open it sets the time.
        let staged = &ledger.head().staged_microseconds;
        let _ = staged.compare_exchange(0, microseconds(), Relaxed, Relaxed);
        Ok(ledger)
    }

    /// The number of the newest revision of the host.
    pub(crate) fn revision(&self) -> u64 {
        self.head().revision.load(Acquire)
    }

    /// Tells every process that the host file now holds this revision.
    pub(crate) fn announce(&self, revision: u64) {
        self.head().revision.store(revision, Release);
        self.wake();
    }

    /// Calls of the symbol at `slot` in [`SYMBOLS`], about the GPU at a position.
    pub(crate) fn calls(&self, slot: usize, gpu: Option<usize>) -> &AtomicU64 {
        &self.call_counts()[self.cell(slot, gpu)]
    }

    /// Makes these calls, and no others, give `code`. A code of 0 is no injection.
    pub(crate) fn inject(&self, slot: usize, gpu: Option<usize>, code: u32) {
        self.head().injection.store((self.cell(slot, gpu) as u64) << 32 | u64::from(code), Relaxed);
    }

    /// The code that was injected into these calls.
    pub(crate) fn injected(&self, slot: usize, gpu: Option<usize>) -> Option<u32> {
        let word = self.head().injection.load(Relaxed);
        (word >> 32 == self.cell(slot, gpu) as u64 && word as u32 != 0).then_some(word as u32)
    }

    fn cell(&self, slot: usize, gpu: Option<usize>) -> usize {
        gpu.map_or(0, |gpu| gpu + 1) * self.symbols + slot
    }

    /// Calls that matched the fault with this id.
    pub(crate) fn fault_matches(&self, fault: usize) -> &AtomicU64 {
        &self.head().fault_matches[fault]
    }

    /// Not 0 while faults are switched off.
    pub(crate) fn healed(&self) -> &AtomicU64 {
        &self.head().healed
    }

    /// Calls that began while another of their kind was running.
    pub(crate) fn overlaps(&self) -> &AtomicU64 {
        &self.head().overlaps
    }

    /// Requests for a field id whose meaning depends on the driver.
    pub(crate) fn ambiguous_fields(&self) -> &AtomicU64 {
        &self.head().ambiguous_fields
    }

    /// Reads so far, of the GPU with this id.
    pub(crate) fn cursor(&self, gpu: usize, cursor: Cursor) -> &AtomicU64 {
        &self.head().cursors[gpu][cursor as usize]
    }

    /// The time since staging.
    pub(crate) fn age(&self) -> Duration {
        let staged = self.head().staged_microseconds.load(Relaxed);
        Duration::from_micros(microseconds().saturating_sub(staged))
    }

    /// Adds to the log of raised events. Only one thread may do so at a time.
    pub(crate) fn raise(&self, event: Occurrence) -> Result<()> {
        let head = self.head();
        let record = head.events.get(self.raised_count());
        let record =
            record.with_context(|| format!("a host takes {MOST_EVENTS} events at most"))?;
        record.microseconds.store(event.time.as_micros() as u64, Relaxed);
        record.kind.store(event.kind, Relaxed);
        record.data.store(event.data, Relaxed);
        record.gpu.store(event.gpu as u32, Relaxed);
        record.gpu_instance.store(event.instance.0, Relaxed);
        record.compute_instance.store(event.instance.1, Relaxed);
        head.raised.fetch_add(1, Release);
        self.wake();
        Ok(())
    }

    /// The length of the log of raised events.
    pub(crate) fn raised_count(&self) -> usize {
        self.head().raised.load(Acquire) as usize
    }

    /// The event at a position below [`raised_count`](Self::raised_count).
    pub(crate) fn raised(&self, position: usize) -> Occurrence {
        let record = &self.head().events[position];
        Occurrence {
            time: Duration::from_micros(record.microseconds.load(Relaxed)),
            gpu: record.gpu.load(Relaxed) as usize,
            kind: record.kind.load(Relaxed),
            data: record.data.load(Relaxed),
            instance: (record.gpu_instance.load(Relaxed), record.compute_instance.load(Relaxed)),
        }
    }

    /// The number of [`wake`](Self::wake)s so far. Read it before deciding to [`sleep`](Self::sleep).
    pub(crate) fn wakeups(&self) -> u32 {
        self.head().wakeups.load(SeqCst)
    }

    /// Blocks for at most `time`, unless or until there are more than `wakeups`.
    pub(crate) fn sleep(&self, wakeups: u32, time: Duration) {
        let head = self.head();
        let timeout = Timespec::try_from(time).ok();
        head.sleepers.fetch_add(1, SeqCst);
        // The caller looks again whatever ended the wait.
        let _ = futex::wait(&head.wakeups, futex::Flags::empty(), wakeups, timeout.as_ref());
        head.sleepers.fetch_sub(1, SeqCst);
    }

    /// Ends every [`sleep`](Self::sleep), in every process.
    pub(crate) fn wake(&self) {
        let head = self.head();
        head.wakeups.fetch_add(1, SeqCst);
        if head.sleepers.load(SeqCst) > 0 {
            // Only a bad address could make it fail.
            let _ = futex::wake(&head.wakeups, futex::Flags::empty(), i32::MAX as u32);
        }
    }

    fn head(&self) -> &Head {
        // SAFETY: the mapping is page-aligned, writable, longer than a `Head` and lives as long as
        // `self`. Every process reaches it through atomics only, and none shrinks the file.
        unsafe { &*self.map.as_mut_ptr().cast() }
    }

    fn call_counts(&self) -> &[AtomicU64] {
        let count = (self.map.len() - size_of::<Head>()) / size_of::<AtomicU64>();
        // SAFETY: as for the head, whose size is a multiple of the counters' alignment.
        unsafe { slice::from_raw_parts(self.map.as_mut_ptr().add(size_of::<Head>()).cast(), count) }
    }
}

/// A steady clock that all processes share.
fn microseconds() -> u64 {
    Duration::try_from(clock_gettime(ClockId::Monotonic)).map_or(0, |time| time.as_micros() as u64)
}
