//! Who holds a device's memory.

use std::time::{Duration, SystemTime};

use super::Sink;
use crate::base::Reading;
use crate::model::Process;
use crate::nvml::{Device, ProcessUtilization};

/// The driver's longest sample period. A process with no sample in it is idle.
const RECENT: Duration = Duration::from_secs(1);

pub(super) fn answer(device: &Device, sink: &mut Sink<'_>) {
    let running = sink.reading(device.processes());
    let samples = match running.get() {
        Some(running) if !running.is_empty() => {
            sink.reading(device.process_utilization(SystemTime::now() - RECENT))
        }
        _ => Reading::NotAsked,
    };
    let processes = running.map(|running| {
        Vec::from_iter(running.into_iter().map(|process| {
            let sample = samples.as_ref().map(|samples| {
                let found = samples.binary_search_by_key(&process.pid, |sample| sample.pid);
                found.ok().map(|index| samples[index])
            });
            let share = |of: fn(ProcessUtilization) -> Option<u32>| {
                sample.and_then(|sample| Reading::if_supported(sample.map_or(Some(0), of)))
            };
            Process {
                pid: process.pid,
                kinds: process.kinds,
                memory_bytes: Reading::if_supported(process.memory_bytes),
                gpu_utilization_percent: share(|sample| sample.gpu_percent),
                memory_utilization_percent: share(|sample| sample.memory_percent),
                encoder_utilization_percent: share(|sample| sample.encoder_percent),
                decoder_utilization_percent: share(|sample| sample.decoder_percent),
                ..Process::default()
            }
        }))
    });
    let held = processes.as_ref().and_then(|processes| {
        Reading::if_supported(processes.iter().try_fold(0_u64, |sum, process| {
            Some(sum.saturating_add(process.memory_bytes.value()?))
        }))
    });
    sink.gpu(|gpu| gpu.processes = processes);
    let rest = held.and_then(|held| {
        sink.reading(device.memory()).map(|memory| memory.used_bytes.saturating_sub(held))
    });
    sink.gpu(|gpu| gpu.unattributed_memory_bytes = rest);
}
