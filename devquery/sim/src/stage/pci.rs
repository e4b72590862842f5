//! The PCI tree in sysfs.

use std::collections::BTreeSet;

use anyhow::Result;

use super::tree::Tree;
use crate::{Host, PciDevice, host::CpuSet};

/// Every bridge poses as a port of a PLX switch.
const BRIDGE_ID: u32 = 0x8747_10b5;
const BRIDGE_CLASS: u32 = 0x06_0400;

/// Each device lives under its bridges and their root bus, and `bus/pci/devices` links to it.
pub(super) fn write(root: &mut Tree, host: &Host) -> Result<()> {
    root.folder("sys/bus/pci/devices")?;
    let mut written = BTreeSet::new();
    let bound = host.driver.as_ref().map_or(0, |_| host.kernel_gpus().count());
    for (position, device) in host.bus().enumerate() {
        let path = device.path()?;
        let bridge = PciDevice {
            device_id: BRIDGE_ID,
            subsystem_id: 0,
            class: BRIDGE_CLASS,
            ..device.clone()
        };
        let mut folder = format!("devices/pci{:04x}:{:02x}", path[0].domain, path[0].bus);
        for (depth, address) in path.iter().enumerate() {
            folder = format!("{folder}/{address}");
            if written.insert(folder.clone()) {
                let entry = if depth < device.bridges.len() { &bridge } else { &device };
                describe(root, host, &folder, entry)?;
                root.link(
                    &format!("sys/bus/pci/devices/{address}"),
                    &format!("../../../{folder}"),
                )?;
            }
        }
        if position < bound {
            let up = "../".repeat(path.len() + 2);
            root.link(&format!("sys/{folder}/driver"), &format!("{up}bus/pci/drivers/nvidia"))?;
        }
    }
    Ok(())
}

fn describe(root: &mut Tree, host: &Host, folder: &str, device: &PciDevice) -> Result<()> {
    let id = |id: u32| format!("{:#06x}", id & 0xffff);
    let cpus = device.local_cpus.clone().unwrap_or_else(|| host.cpu.online());
    let mask = CpuSet::parse(&cpus).map(|set| ("local_cpus", set.mask(host.cpu.logical_cores)));
    let files = [
        ("vendor", id(device.device_id)),
        ("device", id(device.device_id >> 16)),
        ("subsystem_vendor", id(device.subsystem_id)),
        ("subsystem_device", id(device.subsystem_id >> 16)),
        ("class", format!("{:#08x}", device.class)),
        ("numa_node", device.numa_node.map_or(-1, i32::from).to_string()),
        ("local_cpulist", cpus),
    ];
    let write = |(name, text)| {
        let path = format!("sys/{folder}/{name}");
        if device.class == BRIDGE_CLASS { root.shared(&path, text) } else { root.file(&path, text) }
    };
    files.into_iter().chain(mask).try_for_each(write)
}
