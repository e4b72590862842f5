//! How long the libraries take to start, and whether calls to different GPUs overlap.

use std::thread;
use std::time::{Duration, Instant};

use devquery::nvml::{Device, Nvml};
use devquery::{Inventory, Metric};
use serde::{Deserialize, Serialize};

use super::Facts;
use crate::checks::masks::Listing;
use crate::outcome::{Attempt, Stop, list};
use crate::probe::Probe;
use crate::runner::Turn;

const READS: u32 = 200;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct NvmlStart {
    pub init: Duration,
    pub handles: Duration,
}

pub(crate) fn probe_start() -> Attempt<NvmlStart> {
    let start = Instant::now();
    let (nvml, init) = (Nvml::init()?, start.elapsed());
    nvml.devices()?.for_each(drop);
    Ok(NvmlStart { init, handles: start.elapsed() - init })
}

/// Keeps each GPU open until this process is killed, as the persistence daemon would.
pub(crate) fn hold() -> Attempt<()> {
    let nvml = Nvml::init()?;
    let _devices = Vec::from_iter(nvml.devices()?);
    loop {
        thread::park();
    }
}

pub(super) fn held_start(NvmlStart { init, handles }: NvmlStart) -> Facts {
    vec![format!("Loading and nvmlInit took {init:.1?}, and all handles {handles:.1?}")]
}

pub(super) fn first_start(start: &NvmlStart, host: &Inventory) -> Facts {
    let modes = host.gpus.iter().map(|gpu| gpu.metrics.get(Metric::PersistenceMode));
    let mut facts = held_start(start.clone());
    facts.push(format!("Persistence mode, by GPU: {}", list(modes)));
    facts
}

pub(super) fn cuda_start(turn: Turn<'_>) -> Attempt<Facts> {
    let Listing { code, start, devices } = turn.ask(Probe::CudaList)?;
    let count = devices.len();
    Ok(vec![format!("With the GPUs held, cuInit gave {code} in {start:.1?}; devices: {count}")])
}

pub(crate) fn probe_temperature() -> Attempt<Facts> {
    let nvml = Nvml::init()?;
    let devices = nvml.devices()?.flatten().filter(|device| device.temperature_celsius().is_ok());
    let devices = Vec::from_iter(devices);
    if devices.is_empty() {
        return Err(Stop::absent("no GPU gives its temperature"));
    }
    let read = |device: &Device| {
        let start = Instant::now();
        (0..READS).for_each(|_| _ = device.temperature_celsius());
        start.elapsed()
    };
    let alone = Vec::from_iter(devices.iter().map(read));
    let means = alone.iter().map(|&time| format!("{:.1?}", time / READS));
    let mut facts = vec![format!("The mean of {READS} reads, by GPU: {}", list(means))];

    let start = Instant::now();
    thread::scope(|scope| devices.iter().for_each(|device| _ = scope.spawn(|| read(device))));
    let (together, in_turn) = (start.elapsed(), alone.iter().sum::<Duration>());
    facts.push(match devices.len() {
        1 => "Scaling was not tried: it needs two GPUs".into(),
        count => {
            format!("{count} GPUs took {in_turn:.1?} in turn, {together:.1?} on a thread each")
        }
    });
    Ok(facts)
}
