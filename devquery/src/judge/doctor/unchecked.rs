//! The checks that could not run.

use super::{Check, Facts, Finding, Platform};
use crate::model::{LibraryInfo, LibraryState};

const RUN_ON_HOST: &str = "Run `devquery doctor` on the host.";

/// What lies above a `blocker` is not listed: the blocker is the reason.
pub(super) fn list(facts: Facts<'_>, blocker: Option<&Finding>) -> Vec<Finding> {
    let mut findings = Vec::from_iter(files(facts));
    if blocker.is_none() {
        findings.extend([cuda(facts), runtime(facts), nvml(facts)].into_iter().flatten());
    }
    findings
}

fn files(facts: Facts<'_>) -> Option<Finding> {
    let (check, why, remedy) = match facts.evidence {
        None => (Check::HostFiles, "this inventory was taken without evidence", RUN_ON_HOST),
        Some(evidence) if evidence.platform == Platform::Other => (
            Check::HostFiles,
            "they are read only on Linux",
            "Look in the system's device manager.",
        ),
        Some(evidence) if evidence.platform == Platform::Linux && evidence.bus.is_none() => {
            (Check::Bus, "/sys/bus/pci/devices cannot be read", "Run this outside the sandbox.")
        }
        Some(_) => return None,
    };
    Some(Finding::skipped(check, why, remedy))
}

fn cuda(facts: Facts<'_>) -> Option<Finding> {
    if facts.cuda_started() || facts.cuda_fails() {
        return None;
    }
    let (why, remedy) = match facts.cuda().map(|cuda| cuda.state) {
        Some(LibraryState::NoDevice) => {
            ("it was started under a mask that left it no GPU".to_owned(), "Run this with no mask.")
        }
        _ => not_asked(facts, facts.inventory.driver.cuda.as_ref(), "CUDA"),
    };
    Some(Finding::skipped(Check::CudaStarts, why, remedy))
}

fn runtime(facts: Facts<'_>) -> Option<Finding> {
    let (why, remedy) = match facts.inventory.driver.runtime.as_ref().map(|runtime| runtime.state) {
        _ if !facts.cuda_started() => return None,
        None => ("the runtime was not tried", RUN_ON_HOST),
        Some(LibraryState::Absent) => (
            "no libcudart was found; programs often bring their own",
            "Activate your program's environment, or name its copy in DEVQUERY_CUDART_LIBRARY.",
        ),
        Some(_) => return None,
    };
    Some(Finding::skipped(Check::Runtime, why, remedy))
}

fn nvml(facts: Facts<'_>) -> Option<Finding> {
    let (why, remedy) = match facts.nvml() {
        Some(nvml) if nvml.state == LibraryState::Ready => return None,
        Some(nvml) => (facts.describe(nvml).join("; "), "Install NVML, if this platform has one."),
        None => not_asked(facts, facts.inventory.driver.nvml.as_ref(), "NVML"),
    };
    Some(Finding::skipped(Check::Health, why, remedy))
}

fn not_asked(
    facts: Facts<'_>,
    library: Option<&LibraryInfo>,
    name: &str,
) -> (String, &'static str) {
    let asleep = facts.inventory.gpus.iter().any(|gpu| gpu.asleep == Some(true));
    match library.and_then(|library| library.error.as_ref()) {
        Some(error) => (error.message.clone(), RUN_ON_HOST),
        None if asleep => {
            (format!("starting {name} would wake a GPU"), "Run this without --no-wake.")
        }
        None => (format!("{name} was not started"), RUN_ON_HOST),
    }
}
