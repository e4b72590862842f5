//! Whether one GPU can reach another's memory.

use crate::base::Result;
use crate::nvml::Device;
use crate::nvml::sys::{nvmlGpuP2PCapsIndex_t as Index, nvmlGpuP2PStatus_t as Status};

coded_enum! {
    /// Something that a GPU may be able to do with a peer's memory.
    pub enum P2pCapability: Index {
        /// Read it.
        Read = Index::NVML_P2P_CAPS_INDEX_READ,
        /// Write it.
        Write = Index::NVML_P2P_CAPS_INDEX_WRITE,
        /// Reach it over NVLink.
        Nvlink = Index::NVML_P2P_CAPS_INDEX_NVLINK,
        /// Use atomic operations on it.
        Atomics = Index::NVML_P2P_CAPS_INDEX_ATOMICS,
        /// Reach it over PCIe.
        Pcie = Index::NVML_P2P_CAPS_INDEX_PCI,
    }
}

coded_enum! {
    /// Whether two GPUs have a peer-to-peer capability, or why they lack it.
    pub enum P2pStatus: Status {
        /// They have it.
        Supported = Status::NVML_P2P_STATUS_OK,
        /// The host's chipset does not support it.
        ChipsetNotSupported = Status::NVML_P2P_STATUS_CHIPSET_NOT_SUPPORTED,
        /// A GPU does not support it.
        GpuNotSupported = Status::NVML_P2P_STATUS_GPU_NOT_SUPPORTED,
        /// The path between them does not support it.
        TopologyNotSupported = Status::NVML_P2P_STATUS_IOH_TOPOLOGY_NOT_SUPPORTED,
        /// A registry key of the driver has turned it off.
        Disabled = Status::NVML_P2P_STATUS_DISABLED_BY_REGKEY,
        /// They lack it, and the driver gives no reason.
        NotSupported = Status::NVML_P2P_STATUS_NOT_SUPPORTED,
        /// The driver cannot tell.
        Unknown = Status::NVML_P2P_STATUS_UNKNOWN,
    }
}

impl Device {
    /// Whether it has a capability towards another GPU of the same NVML, as in
    /// `nvidia-smi topo -p2p`.
    ///
    /// Calls [`nvmlDeviceGetP2PStatus`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetP2PStatus")]
    pub fn p2p_status(&self, peer: &Self, capability: P2pCapability) -> Result<P2pStatus> {
        self.check_peer(peer)?;
        get!(self, nvmlDeviceGetP2PStatus(peer, capability.raw())).map(P2pStatus::from_raw)
    }
}
