//! The device nodes.

use super::FindingKind::*;
use super::{Access, DeviceNode, Evidence, Facts, Finding, Platform};
use crate::model::LibraryState;

pub(super) fn blocker(facts: Facts<'_>) -> Option<Finding> {
    let evidence = facts.evidence?;
    let nvml_fails = facts.nvml().is_some_and(|nvml| nvml.state == LibraryState::Failed);
    if facts.lists_gpus() && !facts.cuda_fails() && !nvml_fails {
        return None;
    }
    let missing = || missing(evidence).filter(|_| !facts.lists_gpus());
    Some(refused(evidence).or_else(missing)?.and(evidence.container()).and(facts.failures()))
}

/// Some GPUs' nodes may be refused: they are outside this process's allocation.
fn refused(evidence: &Evidence) -> Option<Finding> {
    let is_refused = |node: &DeviceNode| matches!(node.access, Access::FileMode | Access::Cgroup);
    let no_gpu_left = evidence.gpu_nodes().all(is_refused);
    let matters =
        |node: &&DeviceNode| no_gpu_left || !crate::model::evidence::is_gpu_node(&node.name);
    let nodes: Vec<_> =
        evidence.nodes.iter().filter(|node| is_refused(node)).filter(matters).collect();
    let kind = if nodes.first()?.access == Access::Cgroup { DeviceCgroup } else { NodePermissions };
    let describe = |DeviceNode { name, access, permissions, .. }: &DeviceNode| {
        format!("/dev/{name} gives {access} (mode and owners {permissions})")
    };
    Some(Finding::error(kind, nodes.into_iter().map(describe)))
}

fn missing(evidence: &Evidence) -> Option<Finding> {
    let lacks = |name| evidence.node(name).is_none();
    let node = match evidence.platform {
        Platform::Wsl2 if lacks("dxg") => "/dev/dxg",
        Platform::Linux if lacks("nvidiactl") => "/dev/nvidiactl",
        Platform::Linux if evidence.gpu_nodes().next().is_none() => "/dev/nvidiaN",
        _ => return None,
    };
    let kind = if evidence.in_container() { ContainerWithoutDevices } else { NodesMissing };
    let on_bus = evidence.bus.as_ref().map(|gpus| format!("GPUs on the PCI bus: {}", gpus.len()));
    Some(Finding::error(kind, [format!("there is no {node}")]).and(on_bus))
}
