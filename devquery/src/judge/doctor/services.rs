//! What starting CUDA needs beyond its library: the fabric manager and the UVM module.

use super::FindingKind::*;
use super::case::cause;
use super::{Case, Finding, Platform};
use crate::base::ErrorKind;
use crate::model::LibraryState;

pub(super) fn blocker(case: Case<'_>) -> Option<Finding> {
    [hung, fabric_manager, uvm].into_iter().find_map(|rule| rule(case))
}

/// A failure that no layer accounts for, unless the state of a GPU does.
pub(super) fn unexplained(case: Case<'_>, of_gpus: &[Finding]) -> Option<Finding> {
    let found = |kind| of_gpus.iter().any(|finding| finding.kind == kind);
    let no_device = case.inventory.driver.cuda_state() == Some(LibraryState::NoDevice);
    let explained = [GpuLost, GpuHung, GpuFailed].into_iter().any(found)
        || no_device && found(MigWithoutInstance);
    let nvml = case.nvml().filter(|nvml| nvml.state == LibraryState::Failed);
    let cuda = case.cuda().filter(|_| case.cuda_fails() && !explained);
    let evidence = cuda.into_iter().chain(nvml).flat_map(|library| case.account(library));
    match (cuda, nvml) {
        (None, None) => None,
        // NVML does not use UVM, so it outlives a module that a suspend has spoilt.
        (Some(cuda), None) if cause(cuda) == Some(ErrorKind::Internal) && has_uvm(case) => {
            let resumes = case.evidence.and_then(|evidence| evidence.resumes).filter(|&n| n > 0);
            let signs = [
                Some("NVML works, and /dev/nvidia-uvm exists".to_owned()),
                resumes.map(|count| format!("resumes from a suspend since boot: {count}")),
            ];
            Some(Finding::error(UvmStale, evidence).and(signs.into_iter().flatten()))
        }
        _ => Some(Finding::error(DriverFailed, evidence)),
    }
}

fn has_uvm(case: Case<'_>) -> bool {
    case.lists_gpus() && case.on(Platform::Linux).is_some()
}

fn hung(case: Case<'_>) -> Option<Finding> {
    let stuck = case.stopped_by(ErrorKind::TimedOut).chain(case.stopped_by(ErrorKind::Crashed));
    let evidence: Vec<_> = stuck.flat_map(|library| case.account(library)).collect();
    (!evidence.is_empty()).then(|| Finding::error(DriverHung, evidence))
}

fn fabric_manager(case: Case<'_>) -> Option<Finding> {
    let cuda = case.cuda().filter(|cuda| cause(cuda) == Some(ErrorKind::SystemNotReady))?;
    let signs = case.evidence.into_iter().flat_map(|evidence| {
        let process = match (evidence.fabric_manager_seen, evidence.in_container()) {
            (true, _) => "nv-fabricmanager is running, so it is starting or has failed",
            (false, true) => "a container cannot see whether nv-fabricmanager is running",
            (false, false) => "no nv-fabricmanager process is to be seen",
        };
        [format!("NVSwitches on the PCI bus: {}", evidence.nvswitches), process.to_owned()]
    });
    let driver =
        case.inventory.driver.version.get().map(|version| format!("the driver is {version}"));
    Some(Finding::error(FabricManager, case.account(cuda)).and(signs).and(driver))
}

/// libcuda loads the module and makes the node if it may, so their absence matters only if it fails.
fn uvm(case: Case<'_>) -> Option<Finding> {
    let evidence = case.on(Platform::Linux)?;
    let cuda = case.cuda().filter(|cuda| cuda.state == LibraryState::Failed)?;
    let (kind, sign) =
        match evidence.node("nvidia-uvm").map(|node| node.major.zip(evidence.uvm_major)) {
            None if evidence.has_module("nvidia_uvm") => {
                (UvmMissing, "nvidia_uvm is loaded, and there is no /dev/nvidia-uvm".to_owned())
            }
            None => {
                (UvmMissing, "nvidia_uvm is not loaded, and there is no /dev/nvidia-uvm".to_owned())
            }
            Some(Some((node, module))) if node != module => (
                UvmStale,
                format!("/dev/nvidia-uvm has major number {node}, and the module {module}"),
            ),
            Some(_) => return None,
        };
    Some(Finding::error(kind, [sign]).and(case.account(cuda)))
}
