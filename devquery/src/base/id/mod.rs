//! The ways to name a GPU. No numbering can be derived from another, so each is its own type.

mod numbering;
mod pci;
mod uuid;

pub use numbering::{CudaOrdinal, DeviceMinor, NvmlIndex};
pub use pci::PciAddress;
pub use uuid::Uuid;
