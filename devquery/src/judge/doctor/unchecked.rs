//! The checks that could not run.

use super::{Case, Finding, Layer, Platform};
use crate::model::{LibraryInfo, LibraryState};

const LIVE: &str = "Run `devquery doctor` on the host.";

/// What lies above a `blocker` is not listed: the blocker is the reason.
pub(super) fn list(case: Case<'_>, blocker: Option<&Finding>) -> Vec<Finding> {
    let mut findings = Vec::from_iter(files(case));
    if blocker.is_none() {
        findings.extend([cuda(case), runtime(case), nvml(case)].into_iter().flatten());
    }
    findings
}

fn files(case: Case<'_>) -> Option<Finding> {
    let all = "the bus, the kernel module, the device nodes and the library path";
    let (what, why, remedy) = match case.evidence {
        None => (all, "this inventory was taken without evidence", LIVE),
        Some(evidence) if evidence.platform == Platform::Other => {
            (all, "they are read only on Linux", "Look in the system's device manager.")
        }
        Some(evidence) if evidence.platform == Platform::Linux && evidence.bus.is_none() => {
            ("the PCI bus", "/sys/bus/pci/devices cannot be read", "Run this outside the sandbox.")
        }
        Some(_) => return None,
    };
    Some(Finding::skipped(Layer::Bus, what, why, remedy))
}

fn cuda(case: Case<'_>) -> Option<Finding> {
    if case.cuda_started() || case.cuda_fails() {
        return None;
    }
    let (why, remedy) = match case.cuda().map(|cuda| cuda.state) {
        Some(LibraryState::NoDevice) => {
            ("it was started under a mask that left it no GPU".to_owned(), "Run this with no mask.")
        }
        _ => not_asked(case, case.inventory.driver.cuda.as_ref(), "CUDA"),
    };
    Some(Finding::skipped(Layer::Startup, "whether CUDA starts", why, remedy))
}

fn runtime(case: Case<'_>) -> Option<Finding> {
    let (why, remedy) = match case.inventory.driver.runtime.as_ref().map(|runtime| runtime.state) {
        _ if !case.cuda_started() => return None,
        None => ("the runtime was not tried", LIVE),
        Some(LibraryState::Absent) => (
            "no libcudart was found; programs often bring their own",
            "Activate your program's environment, or name its copy in DEVQUERY_CUDART_LIBRARY.",
        ),
        Some(_) => return None,
    };
    Some(Finding::skipped(Layer::Runtime, "whether the runtime suits the driver", why, remedy))
}

fn nvml(case: Case<'_>) -> Option<Finding> {
    let (why, remedy) = match case.nvml() {
        Some(nvml) if nvml.state == LibraryState::Ready => return None,
        Some(nvml) => (case.account(nvml).join("; "), "Install NVML, if this platform has one."),
        None => not_asked(case, case.inventory.driver.nvml.as_ref(), "NVML"),
    };
    Some(Finding::skipped(Layer::Health, "the GPUs' modes and health", why, remedy))
}

fn not_asked(case: Case<'_>, library: Option<&LibraryInfo>, name: &str) -> (String, &'static str) {
    let asleep = case.inventory.gpus.iter().any(|gpu| gpu.asleep == Some(true));
    match library.and_then(|library| library.error.as_ref()) {
        Some(error) => (error.message.clone(), LIVE),
        None if asleep => {
            (format!("starting {name} would wake a GPU"), "Run this without --no-wake.")
        }
        None => (format!("{name} was not started"), LIVE),
    }
}
