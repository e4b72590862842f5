//! Listing GPUs while one of them must not be woken.
//!
//! Starting either library resumes every GPU, and before driver 590 so does reading a GPU's
//! `information` file. That leaves sysfs for a GPU that sleeps, and procfs for one that does not.

use super::Engine;
use crate::base::fields::Field;
use crate::base::{DeviceMinor, ErrorKind, NvmlIndex, PciAddress, Reading, Reason};
use crate::collect::Task;
use crate::host;
use crate::locate::{Sysroot, value_of};
use crate::model::{Gpu, Problem, Severity};

impl Engine {
    /// If a GPU sleeps, lists them all without a driver, and returns true.
    pub(super) fn list_without_waking(&mut self) -> bool {
        let root = &self.options.locations.sysroot.clone();
        let on_bus = host::pci::nvidia_gpus(root);
        let sleeps = |address| {
            let status = host::pci::attribute(root, address, "power/runtime_status");
            matches!(status.as_deref(), Some("suspended" | "suspending"))
        };
        let asleep: Vec<_> = on_bus.iter().copied().filter(|&address| sleeps(address)).collect();
        if asleep.is_empty() {
            return false;
        }

        for address in on_bus {
            let sleeping = asleep.contains(&address);
            let mut gpu = if sleeping { Gpu::default() } else { from_procfs(root, address) };
            (gpu.asleep, gpu.pci_address) = (Some(sleeping), Reading::Value(address));
            (gpu.nvml_index, gpu.cuda_ordinal) =
                (Reading::Unavailable(Reason::Asleep), Reading::Unavailable(Reason::Asleep));
            gpu.merge(Task::IdentifyNvml(NvmlIndex(0)).unanswered(Reason::Asleep));
            self.add(gpu);
        }
        self.inventory.driver.version = Reading::if_supported(host::module::version(root));
        self.inventory.driver.cuda_version = Reading::Unavailable(Reason::Asleep);
        let addresses: Vec<_> = asleep.iter().map(ToString::to_string).collect();
        let message = format!(
            "asleep: {}; the driver was not asked, since that would wake every GPU",
            addresses.join(", ")
        );
        self.inventory.problems.push(Problem::new(Severity::Note, ErrorKind::Asleep, message));
        true
    }
}

fn from_procfs(root: &Sysroot, address: PciAddress) -> Gpu {
    fn known<T>(value: Option<T>) -> Reading<T> {
        value.map_or(Reading::NotAsked, Reading::Value)
    }

    let text =
        root.read(format!("proc/driver/nvidia/gpus/{address}/information")).unwrap_or_default();
    Gpu {
        uuid: known(value_of(&text, "GPU UUID").and_then(|uuid| uuid.parse().ok())),
        name: known(
            value_of(&text, "Model").filter(|&model| model != "Unknown").map(str::to_owned),
        ),
        minor: known(
            value_of(&text, "Device Minor").and_then(|minor| minor.parse().ok()).map(DeviceMinor),
        ),
        ..Gpu::default()
    }
}
