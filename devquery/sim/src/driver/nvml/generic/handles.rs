//! Handles of every kind: making, checking and naming them.

use std::sync::{Mutex, PoisonError};

use super::rules::ENTRIES;
use crate::driver::{
    device::DeviceId,
    nvml::{mig, prelude::*, registry::Token},
};

/// The kinds whose objects have no state, with their names in a transcript. Each has [`ENTRIES`].
const STATELESS: [(&str, &str); 2] = [("Unit", "unit"), ("SystemEventSet", "systemset")];

/// The other handles that a process has used, by kind, in the order of their first use.
#[derive(Default)]
pub(in crate::driver) struct HandleNames(Mutex<Vec<(&'static str, u64)>>);

/// A live handle. Those of one kind repeat once `number` has passed them all.
pub(super) fn make(sim: &Machine, kind: &str, number: usize) -> u64 {
    match STATELESS.iter().position(|&(known, _)| known == kind) {
        // These lie below the tokens of a registry, and below every device.
        Some(position) => (0x100 * (position + 1) + number % ENTRIES) as u64,
        None => {
            let device = sim.devices.iter().cycle().nth(number);
            device.map_or(0, |device| Handle::of(sim, device.id).0 as u64)
        }
    }
}

/// Refuses what is not a live handle of this kind.
pub(super) fn check(sim: &Machine, kind: &str, word: u64) -> Status {
    match kind {
        "Device" => Handle(word as usize).gpu_or_slice(sim).map(drop),
        "EventSet" => sim.nvml.sets.with(Token(word as usize), |_| ()),
        "GpuInstance" => mig::handles::InstanceHandle(word as usize).check(sim),
        "GpmSample" => sim.nvml.samples.with(Token(word as usize), |_| ()),
        _ => stateless_name(sim, kind, word).map(drop).ok_or(Refusal::Invalid),
    }
}

/// A name that is the same in every run: `gpu0`, `gpu2/mig1`, `gpu2/gi1`, `unit0` or `eventset0`.
pub(super) fn name(sim: &Machine, kind: &'static str, word: u64) -> String {
    if word == 0 {
        return "null".to_owned();
    }
    if kind == "Device" {
        return match Handle(word as usize).id(sim) {
            Some(DeviceId { gpu, slice: None }) => format!("gpu{gpu}"),
            Some(DeviceId { gpu, slice: Some(slice) }) => format!("gpu{gpu}/mig{slice}"),
            None => "foreign".to_owned(),
        };
    }
    let name = mig::handles::name(sim, word as usize).or_else(|| stateless_name(sim, kind, word));
    name.unwrap_or_else(|| {
        let mut seen = sim.nvml.handle_names.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !seen.contains(&(kind, word)) {
            seen.push((kind, word));
        }
        let earlier = seen.iter().filter(|it| it.0 == kind).take_while(|it| it.1 != word);
        format!("{}{}", kind.to_lowercase(), earlier.count())
    })
}

fn stateless_name(sim: &Machine, kind: &str, word: u64) -> Option<String> {
    let (_, name) = STATELESS.iter().find(|&&(known, _)| known == kind)?;
    let number = (0..ENTRIES).find(|&number| make(sim, kind, number) == word)?;
    Some(format!("{name}{number}"))
}
