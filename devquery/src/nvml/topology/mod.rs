//! How GPUs are connected to each other.

#[cfg(feature = "nvml-all")]
mod nearby;
mod p2p;

#[cfg(feature = "nvml-all")]
pub use nearby::*;
pub use p2p::*;

use super::{Device, supported, sys};
use crate::base::{Error, ErrorKind, Link, Result};

impl Device {
    /// The PCIe path to another GPU of the same NVML, whatever NVLinks they share. Only Linux
    /// supports it.
    ///
    /// Calls [`nvmlDeviceGetTopologyCommonAncestor`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetTopologyCommonAncestor", alias = "topology_common_ancestor")]
    pub fn pcie_path(&self, peer: &Self) -> Result<Link> {
        use sys::nvmlGpuTopologyLevel_t as Level;

        self.check_peer(peer)?;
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

    /// Refuses a device of another copy of the library, to which this one's handles mean nothing.
    pub(super) fn check_peer(&self, peer: &Self) -> Result<()> {
        let (ours, theirs) = (self.nvml(), peer.nvml());
        if !std::ptr::eq(ours.raw(), theirs.raw()) && ours.path() != theirs.path() {
            return Err(Error::new(ErrorKind::InvalidArgument, "the peer is of another NVML"));
        }
        Ok(())
    }
}
