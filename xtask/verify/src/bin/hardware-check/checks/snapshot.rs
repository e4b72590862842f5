//! The inventory that the other checks start from.

use std::time::Duration;

use devquery::{Gpu, Inventory, LibraryState, Mode, Query, Severity};
use serde::{Deserialize, Serialize};

use crate::outcome::{Attempt, Outcome, Status, list, row};
use crate::probe::Probe;
use crate::runner::Turn;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub inventory: Inventory,
    pub redacted: serde_json::Value,
}

pub(crate) fn take(turn: Turn<'_>) -> Attempt<Snapshot> {
    // NVML and libcuda can both hang, and there is still an answer.
    let call_limit = Duration::from_millis(turn.left().as_millis() as u64 * 2 / 5);
    turn.patient().ask(Probe::Snapshot { call_limit })
}

pub(crate) fn probe(call_limit: Duration) -> Snapshot {
    let query = Query::new().mode(Mode::Isolated).timeout(call_limit);
    let inventory = query.everything().cudart().run();
    let redacted = serde_json::to_value(inventory.redacted()).unwrap_or_default();
    Snapshot { inventory, redacted }
}

/// Fails if the query met a problem that cost it part of its answer, or CUDA is unusable.
pub(crate) fn check(host: &Inventory) -> Outcome {
    let worst = host.problems.iter().max_by_key(|problem| problem.severity);
    let mut summary = format!(
        "GPUs: {}, MIG slices: {}, CUDA devices: {}, driver: {}",
        host.gpus.len(),
        host.devices().count() - host.gpus.len(),
        host.visible().len(),
        host.driver.version,
    );
    let status = match worst.filter(|problem| problem.severity > Severity::Note) {
        Some(problem) => {
            summary += &format!("; {problem}");
            Status::Failed
        }
        None if cuda_misses_every_gpu(host) => {
            summary += "; NVML lists a usable GPU, but cuInit finds no device";
            Status::Failed
        }
        None => Status::Observed,
    };

    let devices = host
        .devices()
        .map(|device| row![device.label(), device.name, device.pci_address, device.cuda_ordinal]);
    let driver = &host.driver;
    let libraries =
        [("NVML", &driver.nvml), ("libcuda", &driver.cuda), ("libcudart", &driver.runtime)];
    let libraries = libraries.into_iter().filter_map(|(name, library)| {
        let library = library.as_ref()?;
        Some(row![name, library.state, list(&library.version), list(&library.error)])
    });
    let problems = host.problems.iter().map(|problem| row![problem.severity, problem]);
    Outcome::new(status, summary)
        .table(&["Device", "Name", "PCI address", "CUDA ordinal"], devices.collect())
        .table(&["Library", "State", "Version", "Error"], libraries.collect())
        .table(&["Severity", "Problem"], problems.collect())
}

/// A GPU that is denied, or in MIG mode with no slice, is rightly no device to CUDA.
fn cuda_misses_every_gpu(host: &Inventory) -> bool {
    let is_usable = |gpu: &Gpu| {
        let is_listed = gpu.nvml_index.get().is_some() && gpu.uuid.get().is_some();
        is_listed && (gpu.mig_enabled.value() != Some(true) || !gpu.mig.is_empty())
    };
    let state = host.driver.cuda.as_ref().map(|library| library.state);
    state == Some(LibraryState::NoDevice) && host.gpus.iter().any(is_usable)
}
