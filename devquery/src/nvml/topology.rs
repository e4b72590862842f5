//! The PCIe path between two GPUs.

use super::{Device, supported, sys};
use crate::base::{Error, ErrorKind, Link, Result};

impl Device {
    /// The PCIe path to another GPU of the same NVML, whatever NVLinks they share. Only Linux
    /// supports it.
    #[doc(alias = "nvmlDeviceGetTopologyCommonAncestor")]
    pub fn pcie_path(&self, peer: &Self) -> Result<Link> {
        use sys::nvmlGpuTopologyLevel_t as Level;

        // A handle means nothing to another copy of the library.
        let (ours, theirs) = (self.nvml(), peer.nvml());
        if !std::ptr::eq(ours.raw(), theirs.raw()) && ours.path() != theirs.path() {
            return Err(Error::new(ErrorKind::InvalidArgument, "the peer is of another NVML"));
        }
        if self.raw() == peer.raw() {
            return Ok(Link::Same);
        }
        supported(match get!(self, nvmlDeviceGetTopologyCommonAncestor(peer))? {
            Level::NVML_TOPOLOGY_INTERNAL | Level::NVML_TOPOLOGY_SINGLE => Some(Link::SingleSwitch),
            Level::NVML_TOPOLOGY_MULTIPLE => Some(Link::MultipleSwitches),
            Level::NVML_TOPOLOGY_HOSTBRIDGE => Some(Link::HostBridge),
            Level::NVML_TOPOLOGY_NODE => Some(Link::Node),
            Level::NVML_TOPOLOGY_SYSTEM => Some(Link::System),
            _ => None,
        })
    }
}
