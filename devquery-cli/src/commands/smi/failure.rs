//! nvidia-smi's exit codes, and its words for a driver that will not start.

use devquery::{Inventory, LibraryState};

use crate::exit::Exit;

pub(super) const NO_DEVICES: &str = "No devices were found\n";

pub(super) const BAD_ARGUMENT: Exit = Exit(2);
pub(super) const NO_PERMISSION: Exit = Exit(4);
pub(super) const NOT_FOUND: Exit = Exit(6);
pub(super) const DRIVER_NOT_LOADED: Exit = Exit(9);
pub(super) const LIBRARY_NOT_FOUND: Exit = Exit(12);
pub(super) const GPU_LOST: Exit = Exit(15);
pub(super) const OTHER: Exit = Exit(255);

/// The message and the code if NVML did not start. Most of the codes are NVML's own.
pub(super) fn failure_to_start(inventory: &Inventory) -> Option<(String, Exit)> {
    let nvml = inventory.driver.nvml.as_ref()?;
    let code = nvml.error.as_ref().and_then(|problem| problem.code);
    let cannot_start = |cause, exit| Some((format!("Failed to initialize NVML: {cause}\n"), exit));
    match (nvml.state, code) {
        (LibraryState::Ready, _) => None,
        (LibraryState::Absent, _) => {
            cannot_start("NVML Shared Library Not Found", LIBRARY_NOT_FOUND)
        }
        (LibraryState::Stub, _) | (_, Some(9)) => {
            cannot_start("Driver Not Loaded", DRIVER_NOT_LOADED)
        }
        (LibraryState::NoDevice, _) => Some((NO_DEVICES.to_owned(), NOT_FOUND)),
        (_, Some(4)) => cannot_start("Insufficient Permissions", NO_PERMISSION),
        (_, Some(18)) => cannot_start("Driver/library version mismatch", Exit(18)),
        _ => cannot_start("Unknown Error", OTHER),
    }
}
