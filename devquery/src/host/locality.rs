//! Where a PCI device sits among the CPUs and the bridges, from sysfs.

use super::pci;
use crate::base::text::digits;
use crate::base::{CpuSet, Link, PciAddress, Reading};
use crate::locate::Sysroot;

const OTHER_BRIDGE_CLASS: u32 = 0x0680;

/// Empty for a device on a node without CPUs.
pub(crate) fn cpus(root: &Sysroot, address: PciAddress) -> Option<CpuSet> {
    let list = pci::attribute(root, address, "local_cpulist").and_then(|list| list.parse().ok());
    list.or_else(|| CpuSet::from_mask(&pci::attribute(root, address, "local_cpus")?))
}

/// `None` if sysfs does not say. Its -1 does say: that the firmware names no node.
pub(crate) fn numa_node(root: &Sysroot, address: PciAddress) -> Option<Reading<u32>> {
    match pci::attribute(root, address, "numa_node")?.as_str() {
        "-1" => Some(Reading::NOT_SUPPORTED),
        node => digits(node, 10).map(Reading::Value),
    }
}

pub(crate) fn is_nvswitch(root: &Sysroot, address: PciAddress) -> bool {
    pci::id(root, address, "vendor") == Some(pci::NVIDIA)
        && pci::id(root, address, "class").is_some_and(|class| class >> 8 == OTHER_BRIDGE_CLASS)
}

/// A device's place in the PCIe tree.
pub(crate) struct Branch {
    host_bridge: String,
    /// From the root port down. A switch is two of them: its upstream and a downstream port.
    bridges: Vec<PciAddress>,
    numa_node: Option<u32>,
}

impl Branch {
    pub(crate) fn of(root: &Sysroot, address: PciAddress, numa_node: Option<u32>) -> Option<Self> {
        let target = root.path(format!("{}/{address}", pci::DEVICES)).read_link().ok()?;
        let mut names = target.parent()?.iter().filter_map(|name| name.to_str());
        let host_bridge = names.find(|name| name.starts_with("pci") && name.contains(':'))?;
        Some(Self {
            host_bridge: host_bridge.to_owned(),
            bridges: names.filter_map(|name| name.parse().ok()).collect(),
            numa_node: numa_node.or_else(|| only_node(root)),
        })
    }

    /// `None` between host bridges whose NUMA nodes are not known.
    pub(crate) fn path_to(&self, other: &Self) -> Option<Link> {
        if self.host_bridge != other.host_bridge {
            return Some(if self.numa_node? == other.numa_node? {
                Link::Node
            } else {
                Link::System
            });
        }
        let shared = self.bridges.iter().zip(&other.bridges).take_while(|(a, b)| a == b).count();
        Some(match (shared, self.bridges.len().max(other.bridges.len()) - shared) {
            (0, _) => Link::HostBridge,
            (_, 0 | 1) => Link::SingleSwitch,
            _ => Link::MultipleSwitches,
        })
    }
}

fn only_node(root: &Sysroot) -> Option<u32> {
    digits(&root.read("sys/devices/system/node/online")?, 10)
}
