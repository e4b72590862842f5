//! The PCIe link.

use super::device::available;
use super::sys::{self, nvmlPcieUtilCounter_t as Direction};
use crate::base::Result;

/// NVML's "KB" is 1024 bytes.
fn bytes(kilobytes: u32) -> Result<u64> {
    available(kilobytes).map(|kilobytes| u64::from(kilobytes) * 1024)
}

getters! {
    /// The link's generation now. It drops while the GPU is idle.
    pcie_generation() -> u32 = nvmlDeviceGetCurrPcieLinkGeneration() => available;
    /// The highest generation that this GPU and this host have in common.
    pcie_max_generation() -> u32 = nvmlDeviceGetMaxPcieLinkGeneration() => available;
    /// The link's lanes now.
    pcie_width() -> u32 = nvmlDeviceGetCurrPcieLinkWidth() => available;
    /// The most lanes that this GPU and this host have in common.
    pcie_max_width() -> u32 = nvmlDeviceGetMaxPcieLinkWidth() => available;
    /// How many packets had to be sent again.
    pcie_replays() -> u32 = nvmlDeviceGetPcieReplayCounter() => available;
    /// What the GPU sends. The call blocks for 20 ms, which a [`Poller`](crate::Poller) avoids.
    pcie_tx_bytes_per_second() -> u64
        = nvmlDeviceGetPcieThroughput(Direction::NVML_PCIE_UTIL_TX_BYTES) => bytes;
    /// What the GPU receives. The call blocks for 20 ms, which a [`Poller`](crate::Poller) avoids.
    pcie_rx_bytes_per_second() -> u64
        = nvmlDeviceGetPcieThroughput(Direction::NVML_PCIE_UTIL_RX_BYTES) => bytes;
    /// Which product and which board this is.
    pci_ids() -> PciIds = nvmlDeviceGetPciInfo_v3() => |info: sys::nvmlPciInfo_t|
        Ok(PciIds { device: info.pciDeviceId, subsystem: info.pciSubSystemId });
}

/// A GPU's PCI ids, each with its vendor in the low 16 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PciIds {
    /// The product.
    pub device: u32,
    /// The board.
    pub subsystem: u32,
}
