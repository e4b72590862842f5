//! Draining a GPU, removing it from the driver, and finding it again.
//!
//! These calls take a PCI address, since a drained or removed GPU has no handle.

#[cfg(feature = "control")]
mod control;

#[cfg(feature = "control")]
pub use control::GpuRemoval;

use super::device::enabled;
use super::{Nvml, c_text, sys};
use crate::base::{Error, ErrorKind, PciAddress, Result};

impl Nvml {
    /// Whether the GPU at an address refuses new clients. It needs Linux, and Pascal or later.
    ///
    /// Calls [`nvmlDeviceQueryDrainState`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlZPI.html).
    #[doc(alias = "nvmlDeviceQueryDrainState", alias = "is_drain_enabled")]
    pub fn is_draining(&self, address: PciAddress) -> Result<bool> {
        let mut pci = pci_request(address)?;
        get_system!(self, nvmlDeviceQueryDrainState(&mut pci)).and_then(enabled)
    }
}

/// NVML's struct has no field for a function, so an address with one would name another device.
fn pci_request(address: PciAddress) -> Result<sys::nvmlPciInfo_t> {
    let PciAddress { domain, bus, device, function } = address;
    if function != 0 || device > 31 {
        let detail = format_args!("{address} is not function 0 of a PCI device");
        return Err(Error::new(ErrorKind::InvalidArgument, detail));
    }
    let slot = format!("{bus:02X}:{device:02X}.0");
    Ok(sys::nvmlPciInfo_t {
        domain,
        bus: bus.into(),
        device: device.into(),
        busId: c_text::field("PCI address", &format!("{domain:08X}:{slot}"))?,
        // The widest domains do not fit the old form, which then stays empty.
        busIdLegacy: c_text::field("PCI address", &format!("{domain:04X}:{slot}"))
            .unwrap_or_default(),
        ..Default::default()
    })
}
