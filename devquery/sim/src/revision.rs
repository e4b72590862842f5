//! One state of a staged host, as it is handed to the processes that use it.
//!
//! A process may skip revisions, so the side that stages them decides what has stayed the same.
//! A GPU, slice or fault keeps its *id* while it stays, and no id is given out twice.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{Counter, Gpu, Host, Slice};

/// The ids of GPUs, of faults, and of each GPU's slices are below this.
pub(crate) const MOST_IDS: usize = 1 << 12;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Revision {
    /// The number of changes before it.
    pub number: u64,
    /// The host, with the start of each rising total moved so that a new rate causes no jump.
    pub host: Host,
    /// One for each of the host's GPUs.
    pub gpus: Vec<GpuHistory>,
    pub gpu_ids: Ids,
    pub fault_ids: Ids,
}

/// What a GPU carries from one revision to the next.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct GpuHistory {
    pub slice_ids: Ids,
    /// The start of each rising total, before it was moved.
    given_starts: [Option<u64>; TOTALS],
}

/// The ids of the items of a list.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ids {
    /// By position in the list.
    pub current: Vec<usize>,
    /// How many were ever given out.
    pub issued: usize,
}

impl Ids {
    /// The ids of `new`, where `self` has those of `old`.
    fn next<T>(&self, old: &[T], new: &[T], same: fn(&T, &T) -> bool, what: &str) -> Result<Self> {
        let mut unclaimed = Vec::from_iter(old.iter().zip(&self.current));
        let mut ids = Self { current: Vec::new(), issued: self.issued };
        for item in new {
            match unclaimed.iter().position(|(earlier, _)| same(earlier, item)) {
                Some(position) => ids.current.push(*unclaimed.remove(position).1),
                None => {
                    ids.current.push(ids.issued);
                    ids.issued += 1;
                }
            }
        }
        ensure!(ids.issued < MOST_IDS, "a host takes fewer than {MOST_IDS} {what} in its life");
        Ok(ids)
    }
}

impl Revision {
    pub(crate) fn first(host: &Host) -> Result<Self> {
        let empty = Self {
            number: 0,
            host: Host { gpus: Vec::new(), faults: Vec::new(), ..host.clone() },
            gpus: Vec::new(),
            gpu_ids: Ids::default(),
            fault_ids: Ids::default(),
        };
        Ok(Self { number: 0, ..empty.next(host, Duration::ZERO)? })
    }

    /// The host as it was given, with the starts of its rising totals where they were.
    pub(crate) fn given_host(&self) -> Host {
        let mut host = self.host.clone();
        for (gpu, history) in host.gpus.iter_mut().zip(&self.gpus) {
            for pair in totals(gpu).into_iter().zip(history.given_starts) {
                if let (Some(total), Some(given_start)) = pair {
                    *total.start = given_start;
                }
            }
        }
        host
    }

    /// The revision in which the host becomes `host`, at `age` after staging.
    pub(crate) fn next(&self, host: &Host, age: Duration) -> Result<Self> {
        let old = &self.host;
        let gpu_ids = self.gpu_ids.next(&old.gpus, &host.gpus, same_gpu, "GPUs")?;
        let fault_ids = self.fault_ids.next(&old.faults, &host.faults, PartialEq::eq, "faults")?;
        let mut host = host.clone();
        let mut gpus = Vec::new();
        for gpu in &mut host.gpus {
            gpus.push(match old.gpus.iter().position(|earlier| same_gpu(earlier, gpu)) {
                Some(position) => self.gpus[position].next(Some(&old.gpus[position]), gpu, age)?,
                None => GpuHistory::default().next(None, gpu, age)?,
            });
        }
        Ok(Self { number: self.number + 1, host, gpus, gpu_ids, fault_ids })
    }
}

impl GpuHistory {
    /// The history of `new`, whose totals it moves to go on from those of `old`.
    fn next(&self, old: Option<&Gpu>, new: &mut Gpu, age: Duration) -> Result<Self> {
        let old_slices = old.map(Gpu::slices).unwrap_or_default();
        let slice_ids =
            self.slice_ids.next(old_slices, new.slices(), same_slice, "slices of a GPU")?;
        let given_starts = totals(new).map(|total| Some(*total?.start));
        if let Some(mut old) = old.cloned() {
            let pairs = totals(&mut old).into_iter().zip(totals(new));
            for (pair, given_start) in pairs.zip(self.given_starts) {
                if let (Some(old), Some(new)) = pair
                    && given_start == Some(*new.start)
                {
                    let reached = old.start.wrapping_add(rise(old.per_second, age));
                    *new.start = reached.wrapping_sub(rise(new.per_second, age));
                }
            }
        }
        Ok(Self { slice_ids, given_starts })
    }
}

fn same_gpu(a: &Gpu, b: &Gpu) -> bool {
    a.uuid.eq_ignore_ascii_case(&b.uuid)
}

fn same_slice(a: &Slice, b: &Slice) -> bool {
    a.uuid == b.uuid
        && a.profile == b.profile
        && (a.gpu_instance, a.compute_instance) == (b.gpu_instance, b.compute_instance)
}

/// What a total gains in `time`.
pub(crate) fn rise(per_second: u64, time: Duration) -> u64 {
    (time.as_micros() * u128::from(per_second) / 1_000_000) as u64
}

/// A reading that rises with the time since staging.
struct Total<'a> {
    start: &'a mut u64,
    per_second: u64,
}

const TOTALS: usize = 5;

fn totals(gpu: &mut Gpu) -> [Option<Total<'_>>; TOTALS] {
    fn total(counter: &mut Counter) -> Total<'_> {
        Total { start: &mut counter.start, per_second: counter.per_second }
    }
    let energy = gpu.power.as_mut().and_then(|power| {
        let per_second = power.usage_mw().unwrap_or(0).into();
        Some(Total { start: power.energy_mj.as_mut()?, per_second })
    });
    let links = gpu.nvlink_counters.as_mut();
    let (tx, rx) = links.map(|links| (total(&mut links.tx_kib), total(&mut links.rx_kib))).unzip();
    [energy, tx, rx, gpu.pcie.tx_bytes.as_mut().map(total), gpu.pcie.rx_bytes.as_mut().map(total)]
}
