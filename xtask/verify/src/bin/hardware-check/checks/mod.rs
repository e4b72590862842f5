//! One file for each check. A function named `probe` runs in the child, and the rest in the parent.

pub(crate) mod benches;
pub(crate) mod fork;
pub(crate) mod getters;
mod listings;
mod mask_table;
pub(crate) mod masks;
pub(crate) mod properties;
pub(crate) mod smi;
pub(crate) mod snapshot;

use devquery::{Gpu, Inventory, LibraryInfo, LibraryState};

use crate::outcome::{Attempt, Stop};

/// The label of the device whose UUID has these bytes, which is all that CUDA gives. Before driver
/// 470 a slice has its GPU's.
pub(crate) fn label_of(host: &Inventory, bytes: &[u8; 16]) -> String {
    let matches = |device: &&Gpu| device.uuid.get().is_some_and(|uuid| uuid.as_bytes() == bytes);
    host.devices().find(matches).map_or_else(|| "an unlisted device".to_owned(), Gpu::label)
}

/// Stops a check that needs a library which did not start for the inventory.
pub(crate) fn require(name: &str, library: Option<&LibraryInfo>) -> Attempt<()> {
    match library.map(|library| library.state) {
        Some(LibraryState::Ready) => Ok(()),
        Some(state) => Err(Stop::Absent(format!("it needs {name}, whose state is {state}"))),
        None => Err(Stop::Absent(format!("it needs {name}"))),
    }
}
