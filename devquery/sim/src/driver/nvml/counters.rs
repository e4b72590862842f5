//! Totals that move.

use std::time::UNIX_EPOCH;

use super::prelude::*;
use crate::{Counter, ledger::Cursor, revision::rise};

const PATTERNED_TIME: u64 = 1_700_000_000_000_000;

/// `start`, plus what `per_second` has added since staging. On a patterned host, time stands still.
pub(super) fn risen(sim: &Machine, start: u64, per_second: u64) -> u64 {
    if sim.host.patterned { start } else { start.wrapping_add(rise(per_second, sim.age())) }
}

/// The counter's value, and its age in milliseconds.
pub(super) fn read(
    sim: &Machine,
    device: &Device,
    counter: &Counter,
    cursor: Cursor,
) -> (u64, u64) {
    let Some(last) = counter.values.last() else {
        return (risen(sim, counter.start, counter.per_second), 0);
    };
    let step = sim.advance(device, cursor) as usize;
    (*counter.values.get(step).unwrap_or(last), *counter.ages_ms.get(step).unwrap_or(&0))
}

/// NVML's timestamp: microseconds since 1970.
pub(super) fn timestamp(sim: &Machine) -> u64 {
    if sim.host.patterned {
        return PATTERNED_TIME;
    }
    UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as u64)
}
