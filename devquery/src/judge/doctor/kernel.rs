//! The bus and the kernel module.

use super::FindingKind::*;
use super::{BusGpu, Facts, Finding, Platform};
use crate::base::ErrorKind;
use crate::model::LibraryState;

pub(super) fn blocker(facts: Facts<'_>) -> Option<Finding> {
    if facts.lists_gpus() {
        return None;
    }
    no_gpu(facts).or_else(|| Some(no_module(facts)?.and(facts.failures())))
}

/// The GPUs that the driver lacks, beside others that work. That is often meant.
pub(super) fn warnings(facts: Facts<'_>) -> impl Iterator<Item = Finding> {
    let gpus = facts.on(Platform::Linux).into_iter().flat_map(|evidence| evidence.bus_gpus());
    // A driver can be loaded by the very query that first found it missing.
    let is_listed = move |gpu: &BusGpu| {
        facts.inventory.gpus.iter().any(|known| known.pci_address.value() == Some(gpu.pci_address))
    };
    gpus.filter(move |gpu| !is_listed(gpu)).filter_map(binding).map(Finding::into_warning)
}

fn no_gpu(facts: Facts<'_>) -> Option<Finding> {
    let is_idle = |state| {
        use LibraryState::*;
        matches!(state, Absent | Stub | NoDevice | Ready)
    };
    let none_found = facts.libraries().count() == 2
        && facts.libraries().all(|library| is_idle(library.state))
        && facts.inventory.gpus.is_empty();
    let sign = match facts.evidence {
        Some(evidence) if evidence.platform == Platform::Tegra => None,
        Some(evidence) if evidence.platform == Platform::Wsl2 => {
            // Windows passes in any vendor's GPU, and NVIDIA's libraries only with its own.
            let no_library = facts.stopped_by(ErrorKind::LibraryNotFound).count() == 2;
            match evidence.node("dxg") {
                None if !evidence.in_container() => Some("this is WSL2, and there is no /dev/dxg"),
                Some(_) if no_library && !evidence.in_container() => {
                    Some("this is WSL2, and Windows provides no NVIDIA library")
                }
                _ => None,
            }
        }
        // With neither the bus nor a library to ask, all that is known is that the library is missing.
        Some(evidence)
            if evidence.platform == Platform::Other
                && facts.stopped_by(ErrorKind::LibraryNotFound).count() == 2 =>
        {
            None
        }
        // A sandbox can hide the bus and still pass a GPU in.
        Some(evidence) if evidence.gpu_nodes().next().is_some() && evidence.bus.is_none() => None,
        Some(evidence) if evidence.bus.is_some() => {
            evidence.bus_gpus().is_empty().then_some("sysfs shows no NVIDIA GPU on the PCI bus")
        }
        _ => (none_found && facts.inventory.problems.is_empty()).then_some("no library lists one"),
    };
    Some(Finding::error(NoGpu, [sign?.to_owned()]).and(facts.failures()))
}

fn no_module(facts: Facts<'_>) -> Option<Finding> {
    let evidence = facts.on(Platform::Linux)?;
    let gpus = evidence.bus_gpus();
    let bindings = gpus.iter().map(binding).collect::<Option<Vec<_>>>()?;
    let lines = bindings.iter().flat_map(|finding| finding.evidence.clone());
    let claimed = bindings.iter().map(|finding| finding.kind).find(|&kind| kind != GpuNotBound);
    let loaded = evidence.module_version.is_some() || evidence.has_module("nvidia");
    let all_claimed = bindings.iter().all(|finding| finding.kind != GpuNotBound);
    match claimed {
        _ if gpus.is_empty() => None,
        Some(kind) if all_claimed || kind == BoundToNouveau => Some(Finding::error(kind, lines)),
        _ if loaded => Some(Finding::error(GpuNotBound, lines)),
        _ => {
            let sign = "neither procfs nor sysfs shows the nvidia module".to_owned();
            Some(Finding::error(ModuleNotLoaded, [sign]).and(lines))
        }
    }
}

/// What is wrong with a GPU's driver, unless it is NVIDIA's.
fn binding(gpu: &BusGpu) -> Option<Finding> {
    let kind = match gpu.driver.as_deref() {
        Some("nvidia") => return None,
        Some("nouveau") => BoundToNouveau,
        Some(driver) if driver.contains("vfio") || driver == "pci-stub" => BoundToVfio,
        _ => GpuNotBound,
    };
    let driver = gpu.driver.as_deref().unwrap_or("no driver");
    Some(Finding::error(kind, [format!("the GPU at {} is bound to {driver}", gpu.pci_address)]))
}
