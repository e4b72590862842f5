//! Taking a GPU out of service, and putting it back.

use super::pci_request;
use crate::base::{Error, ErrorKind, PciAddress, Result};
use crate::nvml::SystemControl;
use crate::nvml::modes::enable_state;
use crate::nvml::sys::{self, nvmlDetachGpuState_t as Detach, nvmlPcieLinkState_t as LinkState};

/// What [`SystemControl::remove_gpu`] does besides taking the GPU from NVIDIA's driver. The default
/// is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GpuRemoval {
    /// Whether the operating system forgets the PCI device too.
    pub from_kernel: bool,
    /// Whether the PCIe link to it is shut down.
    pub shut_down_link: bool,
}

impl SystemControl {
    /// Hides the GPU at an address from new clients, or shows it again. It needs root, Linux, and
    /// Pascal or later, and persistence mode must be off.
    ///
    /// Calls [`nvmlDeviceModifyDrainState`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlZPI.html).
    #[doc(alias = "nvmlDeviceModifyDrainState", alias = "set_drain")]
    pub fn set_draining(&self, address: PciAddress, draining: bool) -> Result<()> {
        let mut pci = pci_request(address)?;
        call_plain!(self.nvml(), nvmlDeviceModifyDrainState(&mut pci, enable_state(draining)))
    }

    /// Takes a drained GPU that no process uses from the driver. It needs root, Linux, and Pascal or
    /// later.
    ///
    /// The GPUs after it get new indices and their handles become invalid, so look them up again.
    ///
    /// Calls [`nvmlDeviceRemoveGpu_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlZPI.html).
    #[doc(alias = "nvmlDeviceRemoveGpu_v2", alias = "remove")]
    pub fn remove_gpu(&self, address: PciAddress, removal: GpuRemoval) -> Result<()> {
        let mut pci = pci_request(address)?;
        let detach = match removal.from_kernel {
            true => Detach::NVML_DETACH_GPU_REMOVE,
            false => Detach::NVML_DETACH_GPU_KEEP,
        };
        let link = match removal.shut_down_link {
            true => LinkState::NVML_PCIE_LINK_SHUT_DOWN,
            false => LinkState::NVML_PCIE_LINK_KEEP,
        };
        // SAFETY: the call reads one struct, whose texts are terminated.
        unsafe { call!(self.nvml().raw(), nvmlDeviceRemoveGpu_v2(&mut pci, detach, link)) }
    }

    /// Searches for removed GPUs at an address, or on the whole PCI tree, which can take seconds for
    /// each. It needs root, Linux, and Pascal or later.
    ///
    /// Any GPU may get a new index and any handle may become invalid, so look them up again.
    ///
    /// Calls [`nvmlDeviceDiscoverGpus`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlZPI.html).
    #[doc(alias = "nvmlDeviceDiscoverGpus")]
    pub fn discover_gpus(&self, address: Option<PciAddress>) -> Result<()> {
        if address == Some(PciAddress { domain: 0, bus: 0, device: 0, function: 0 }) {
            let detail = "the driver takes the address 0000:00:00.0 to mean the whole PCI tree";
            return Err(Error::new(ErrorKind::InvalidArgument, detail));
        }
        let mut pci = address.map_or(Ok(sys::nvmlPciInfo_t::default()), pci_request)?;
        call_plain!(self.nvml(), nvmlDeviceDiscoverGpus(&mut pci))
    }
}
