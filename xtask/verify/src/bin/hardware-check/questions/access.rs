//! What NVML and procfs show of GPUs that a process may or may not open.

use std::fs;

use devquery::nvml::Nvml;
use devquery::{Inventory, NvmlIndex, Uuid};

use super::{Facts, system_path};
use crate::outcome::{Attempt, list};
use crate::probe::Probe;
use crate::runner::Turn;

pub(super) fn observe(turn: Turn<'_>, host: &Inventory) -> Attempt<Facts> {
    let mut facts = Facts::new();
    if let Some(evidence) = &host.evidence {
        let signs = list(&evidence.container_signs);
        facts.push(format!("Platform: {}; signs of a container: {signs}", evidence.platform));
        let nodes = evidence.nodes.iter().map(|node| format!("{} {}", node.name, node.access));
        facts.push(format!("Device nodes: {}", list(nodes)));
        let bus = evidence.bus.iter().flatten().map(|gpu| gpu.pci_address);
        facts.push(format!("GPUs in sysfs: {}", list(bus)));
    }
    facts.extend(turn.ask::<Facts>(Probe::Access)?);
    Ok(facts)
}

pub(crate) fn probe() -> Attempt<Facts> {
    let mut facts = nvml().unwrap_or_else(|error| vec![format!("NVML gives no list: {error}")]);
    facts.extend(procfs());
    Ok(facts)
}

fn nvml() -> devquery::Result<Facts> {
    let nvml = Nvml::init()?;
    let count = nvml.device_count()?;
    let mut facts = vec![format!("NVML counts {count}")];
    facts.extend((0..count).map(|index| match nvml.device(NvmlIndex(index)) {
        Ok(device) => {
            let (minor, address) = (list(device.minor()), list(device.pci_address()));
            format!("NVML's index {index} has minor {minor} and address {address}")
        }
        Err(error) => format!("NVML's index {index}: {error}"),
    }));
    Ok(facts)
}

fn procfs() -> Facts {
    let entries = match fs::read_dir(system_path("proc/driver/nvidia/gpus")) {
        Ok(entries) => entries.flatten(),
        Err(error) => return vec![format!("procfs has no list of GPUs: {error}")],
    };
    let mut facts = Facts::from_iter(entries.map(|entry| {
        let text = fs::read_to_string(entry.path().join("information")).unwrap_or_default();
        let lines = || text.lines().filter_map(|line| line.split_once(':'));
        let has_uuid = lines().any(|(_, value)| value.parse::<Uuid>().is_ok());
        format!(
            "procfs has {}, {} its UUID; keys: {}",
            entry.file_name().to_string_lossy(),
            if has_uuid { "with" } else { "without" },
            list(lines().map(|(key, _)| key.trim())),
        )
    }));
    facts.sort();
    facts.insert(0, format!("procfs counts {}", facts.len()));
    facts
}
