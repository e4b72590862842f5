//! Google's TPUs, from the PCI bus.

use super::{locality, pci};
use crate::base::Reading;
use crate::locate::Sysroot;
use crate::model::Tpu;

const GOOGLE: u32 = 0x1ae0;

pub(crate) fn list(root: &Sysroot) -> Vec<Tpu> {
    // This one file has every device's vendor, and spares most hosts a file for each device.
    let table = root.read("proc/bus/pci/devices").unwrap_or_default();
    if !table.is_empty() && !table.contains(&format!("\t{GOOGLE:04x}")) {
        return Vec::new();
    }
    let tpus = pci::of_vendor(root, GOOGLE).into_iter().filter_map(|address| {
        Some(Tpu {
            name: Reading::Value(name(pci::id(root, address, "device")?)?.to_owned()),
            pci_address: Reading::Value(address),
            numa_node: locality::numa_node(root, address).unwrap_or(Reading::NOT_SUPPORTED),
        })
    });
    tpus.collect()
}

/// Google's network and disk controllers have other ids.
fn name(device: u32) -> Option<&'static str> {
    Some(match device {
        0x0027 => "TPU v2/v3",
        0x005e => "TPU v4",
        0x0062 => "TPU v5p",
        0x0063 => "TPU v5e",
        0x006f => "TPU v6e",
        0x0076 => "TPU7x",
        _ => return None,
    })
}
