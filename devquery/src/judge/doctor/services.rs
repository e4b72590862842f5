//! What starting CUDA needs beyond its library: the fabric manager and the UVM module.

use super::FindingKind::*;
use super::facts::error_kind;
use super::{Facts, Finding, Platform};
use crate::base::ErrorKind;
use crate::judge::health::ConditionKind;
use crate::model::{LibraryState, Severity};

pub(super) fn blocker(facts: Facts<'_>) -> Option<Finding> {
    [hung, fabric_manager, uvm].into_iter().find_map(|rule| rule(facts))
}

/// A failure that no layer accounts for, unless the state of a GPU does.
pub(super) fn unexplained(facts: Facts<'_>, of_gpus: &[Finding]) -> Option<Finding> {
    let found = |kind| of_gpus.iter().any(|finding| finding.kind == kind);
    let no_device = facts.inventory.driver.cuda_state() == Some(LibraryState::NoDevice);
    let explained = [GpuLost, GpuHung, GpuFailed].into_iter().any(found)
        || no_device && found(MigWithoutInstance);
    let nvml = facts.nvml().filter(|nvml| nvml.state == LibraryState::Failed);
    let cuda = facts.cuda().filter(|_| facts.cuda_fails() && !explained);
    let evidence = cuda.into_iter().chain(nvml).flat_map(|library| facts.describe(library));
    match (cuda, nvml) {
        (None, None) => None,
        // NVML does not use UVM, so it outlives a module that a suspend has spoilt.
        (Some(cuda), None) if error_kind(cuda) == Some(ErrorKind::Internal) && has_uvm(facts) => {
            let resumes = facts.evidence.and_then(|evidence| evidence.resumes).filter(|&n| n > 0);
            let signs = [
                Some("NVML works, and /dev/nvidia-uvm exists".to_owned()),
                resumes.map(|count| format!("resumes from a suspend since boot: {count}")),
            ];
            Some(Finding::error(UvmStale, evidence).and(signs.into_iter().flatten()))
        }
        _ => Some(Finding::error(DriverFailed, evidence)),
    }
}

fn has_uvm(facts: Facts<'_>) -> bool {
    facts.lists_gpus() && facts.on(Platform::Linux).is_some()
}

fn hung(facts: Facts<'_>) -> Option<Finding> {
    let stuck = facts.stopped_by(ErrorKind::TimedOut).chain(facts.stopped_by(ErrorKind::Crashed));
    let mut evidence: Vec<_> = stuck.flat_map(|library| facts.describe(library)).collect();
    let mut stopped_later = has_unasked_gpus(facts);
    for problem in facts.host_problems() {
        let stopped_a_library = facts.libraries().any(|it| it.error.as_ref() == Some(problem));
        let is_wedged =
            (problem.kind, problem.severity) == (ErrorKind::TimedOut, Severity::Unusable);
        if is_wedged && !stopped_a_library {
            evidence.insert(0, problem.cause().to_owned());
            stopped_later = true;
        }
    }
    evidence.dedup();
    if evidence.is_empty() {
        return None;
    }
    let mut finding = Finding::error(DriverHung, evidence);
    if stopped_later {
        "The driver has stopped answering.".clone_into(&mut finding.summary);
    }
    Some(finding)
}

/// Whether NVML started, and a GPU has timed out with no call of its own to blame. The query has
/// then given up on the whole driver.
fn has_unasked_gpus(facts: Facts<'_>) -> bool {
    let inventory = facts.inventory;
    let mut conditions = inventory.gpus.iter().flat_map(|gpu| inventory.conditions(gpu));
    inventory.driver.nvml_state() == Some(LibraryState::Ready)
        && conditions.any(|it| it.kind == ConditionKind::GpuHung && it.is_inferred)
}

fn fabric_manager(facts: Facts<'_>) -> Option<Finding> {
    let cuda = facts.cuda().filter(|cuda| error_kind(cuda) == Some(ErrorKind::SystemNotReady))?;
    let signs = facts.evidence.into_iter().flat_map(|evidence| {
        let process = match (evidence.fabric_manager_seen, evidence.in_container()) {
            (true, _) => "nv-fabricmanager is running, so it is starting or has failed",
            (false, true) => "a container cannot see whether nv-fabricmanager is running",
            (false, false) => "no nv-fabricmanager process is to be seen",
        };
        [format!("NVSwitches on the PCI bus: {}", evidence.nvswitches), process.to_owned()]
    });
    let driver =
        facts.inventory.driver.version.get().map(|version| format!("the driver is {version}"));
    Some(Finding::error(FabricManager, facts.describe(cuda)).and(signs).and(driver))
}

/// libcuda loads the module and makes the node if it may, so their absence matters only if it fails.
fn uvm(facts: Facts<'_>) -> Option<Finding> {
    let evidence = facts.on(Platform::Linux)?;
    let cuda = facts.cuda().filter(|cuda| cuda.state == LibraryState::Failed)?;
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
    Some(Finding::error(kind, [sign]).and(facts.describe(cuda)))
}
