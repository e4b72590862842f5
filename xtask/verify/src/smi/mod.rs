//! The output of nvidia-smi. A [`Log`] is that of `-q` or `-q -x`.

mod csv;
mod listing;
mod node;
mod process;
mod text;
mod topology;
mod xml;

use anyhow::{Context, Result, ensure};

pub use csv::Csv;
pub use listing::{ListedSlice, Listing};
pub use node::Node;
pub use process::Process;
pub use topology::{Affinity, Topology};

/// What every driver prints for a GPU. Processes come after all the fields that are compared.
const REQUIRED: &[&str] = &[
    "product_name",
    "gpu_uuid|uuid",
    "minor_number",
    "vbios_version",
    "pci/bus_id|pci_bus_id",
    "fb_memory_usage",
    "utilization",
    "ecc_mode",
    "temperature",
    "clocks",
    "max_clocks",
    "processes",
];

/// One whole answer of nvidia-smi.
#[derive(Clone, Debug)]
pub struct Log {
    /// The top of its tree.
    pub root: Node,
}

impl Log {
    /// Reads either form, and refuses one that is cut off or garbled. A shell's prompt may stand
    /// before and after it.
    pub fn parse(output: &str) -> Result<Self> {
        let output = output.trim_start_matches('\u{feff}').trim_start();
        let root = match xml::find(output) {
            Some(document) => xml::parse(document)?,
            None => text::parse(output)?,
        };
        let log = Self { root };

        let attached = log.root.text("attached_gpus").and_then(|count| count.parse().ok());
        let attached: usize = attached.context("it does not say how many GPUs are attached")?;
        let gpus = log.gpus();
        ensure!(attached > 0, "it has no GPU");
        ensure!(gpus.len() == attached, "it says {attached} GPUs, and holds {}", gpus.len());
        for (index, gpu) in gpus.iter().enumerate() {
            for path in REQUIRED {
                ensure!(gpu.text(path).is_some(), "GPU {index} has no {path}: cut off or garbled");
            }
        }
        ensure!(log.branch().is_some(), "it has no driver version");
        Ok(log)
    }

    /// The GPUs, in NVML's order.
    pub fn gpus(&self) -> Vec<&Node> {
        self.root.all("gpu")
    }

    /// The first number of the driver's version.
    pub fn branch(&self) -> Option<u32> {
        self.root.text("driver_version|kmd_version")?.split('.').next()?.parse().ok()
    }
}

impl Node {
    /// A GPU's MIG devices.
    pub fn slices(&self) -> Vec<&Self> {
        let mut slices = [self.all("mig_device"), self.all("mig_devices/mig_device")].concat();
        slices.retain(|slice| !slice.children.is_empty());
        slices
    }
}
