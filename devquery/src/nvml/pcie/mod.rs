//! The PCIe link.

#[cfg(feature = "nvml-all")]
mod bus;

#[cfg(feature = "nvml-all")]
pub use bus::*;

use super::Device;
use super::device::available;
use super::sys::{self, nvmlPcieUtilCounter_t as Direction};
use crate::base::Result;

/// NVML's "KB" is 1024 bytes.
fn bytes(kilobytes: u32) -> Result<u64> {
    available(kilobytes).map(|kilobytes| u64::from(kilobytes) * 1024)
}

impl Device {
    /// The link's generation now. It drops while the GPU is idle.
    ///
    /// Calls [`nvmlDeviceGetCurrPcieLinkGeneration`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetCurrPcieLinkGeneration", alias = "current_pcie_link_gen")]
    #[inline]
    pub fn pcie_generation(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetCurrPcieLinkGeneration()).and_then(available)
    }

    /// The highest generation that this GPU and this host have in common.
    ///
    /// Calls [`nvmlDeviceGetMaxPcieLinkGeneration`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMaxPcieLinkGeneration", alias = "max_pcie_link_gen")]
    #[inline]
    pub fn pcie_max_generation(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetMaxPcieLinkGeneration()).and_then(available)
    }

    /// The highest generation that this GPU could reach in any host.
    ///
    /// Calls [`nvmlDeviceGetGpuMaxPcieLinkGeneration`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetGpuMaxPcieLinkGeneration")]
    #[inline]
    pub fn pcie_gpu_max_generation(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetGpuMaxPcieLinkGeneration()).and_then(available)
    }

    /// The link's lanes now.
    ///
    /// Calls [`nvmlDeviceGetCurrPcieLinkWidth`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetCurrPcieLinkWidth", alias = "current_pcie_link_width")]
    #[inline]
    pub fn pcie_width(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetCurrPcieLinkWidth()).and_then(available)
    }

    /// The most lanes that this GPU and this host have in common.
    ///
    /// Calls [`nvmlDeviceGetMaxPcieLinkWidth`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMaxPcieLinkWidth", alias = "max_pcie_link_width")]
    #[inline]
    pub fn pcie_max_width(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetMaxPcieLinkWidth()).and_then(available)
    }

    /// How many packets had to be sent again.
    ///
    /// Calls [`nvmlDeviceGetPcieReplayCounter`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPcieReplayCounter", alias = "pcie_replay_counter")]
    #[inline]
    pub fn pcie_replays(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetPcieReplayCounter()).and_then(available)
    }

    /// What the GPU sends. The call blocks for 20 ms, which a [`Poller`](crate::Poller) avoids.
    ///
    /// Calls [`nvmlDeviceGetPcieThroughput`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPcieThroughput", alias = "pcie_throughput")]
    #[inline]
    pub fn pcie_tx_bytes_per_second(&self) -> Result<u64> {
        get!(self, nvmlDeviceGetPcieThroughput(Direction::NVML_PCIE_UTIL_TX_BYTES)).and_then(bytes)
    }

    /// What the GPU receives. The call blocks for 20 ms, which a [`Poller`](crate::Poller) avoids.
    ///
    /// Calls [`nvmlDeviceGetPcieThroughput`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPcieThroughput", alias = "pcie_throughput")]
    #[inline]
    pub fn pcie_rx_bytes_per_second(&self) -> Result<u64> {
        get!(self, nvmlDeviceGetPcieThroughput(Direction::NVML_PCIE_UTIL_RX_BYTES)).and_then(bytes)
    }

    /// Which product and which board this is.
    ///
    /// Calls [`nvmlDeviceGetPciInfo_v3`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPciInfo_v3")]
    #[inline]
    pub fn pci_ids(&self) -> Result<PciIds> {
        let info: sys::nvmlPciInfo_t = get!(self, nvmlDeviceGetPciInfo_v3())?;
        Ok(PciIds { device: info.pciDeviceId, subsystem: info.pciSubSystemId })
    }
}

/// A GPU's PCI ids, each with its vendor in the low 16 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PciIds {
    /// The product.
    pub device: u32,
    /// The board.
    pub subsystem: u32,
}
