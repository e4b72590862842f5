//! All that the driver knows of a GPU's place in the fabric.

use super::{FabricHealth, FabricState};
use crate::base::error::OrOlder;
use crate::base::{Api, Error, Result};
use crate::nvml::filled::filled;
use crate::nvml::older::or_older_struct;
use crate::nvml::{Device, sys};

/// A GPU's place in its NVLink fabric.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FabricInfo {
    /// How far it has got in joining.
    pub state: FabricState,
    /// Why it could not join, if the state is [`Failed`](FabricState::Failed).
    pub failure: Option<Error>,
    /// The UUID of its cluster. It is all zeros on a fabric within one host.
    pub cluster_uuid: [u8; 16],
    /// The groups of the cluster's GPUs that it can reach. Older drivers report only the one of
    /// [`UnicastPointer`](FabricCliqueKind::UnicastPointer).
    pub cliques: Vec<FabricClique>,
    /// What is wrong with its connection, if anything.
    pub health: FabricHealth,
    /// Whether its NVLink traffic can be addressed to itself, where the driver says.
    pub unicast_loopback: Option<bool>,
}

impl Default for FabricInfo {
    fn default() -> Self {
        Self {
            state: FabricState::NotStarted,
            failure: None,
            cluster_uuid: [0; 16],
            cliques: Vec::new(),
            health: FabricHealth::default(),
            unicast_loopback: None,
        }
    }
}

/// A group of a cluster's GPUs that can reach each other in one way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FabricClique {
    /// The way.
    pub kind: FabricCliqueKind,
    /// The number that the fabric manager gave the group.
    pub id: u32,
}

coded_enum! {
    /// A way to reach other GPUs over the fabric.
    pub enum FabricCliqueKind: u32 {
        /// One GPU, through a pointer.
        UnicastPointer = sys::NVML_GPU_FABRIC_CLIQUE_TYPE_UNICAST_POINTER,
        /// Several GPUs, through a pointer.
        MulticastPointer = sys::NVML_GPU_FABRIC_CLIQUE_TYPE_MULTICAST_POINTER,
        /// One GPU, through a logical endpoint.
        UnicastEndpoint = sys::NVML_GPU_FABRIC_CLIQUE_TYPE_UNICAST_LOGICAL_ENDPOINT,
        /// Several GPUs, through a logical endpoint.
        MulticastEndpoint = sys::NVML_GPU_FABRIC_CLIQUE_TYPE_MULTICAST_LOGICAL_ENDPOINT,
    }
}

impl Device {
    /// The GPU's state, cliques and health in its NVLink fabric, from Hopper on.
    ///
    /// Calls [`nvmlDeviceGetGpuFabricInfoV`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetGpuFabricInfoV",
        alias = "nvmlDeviceGetGpuFabricInfo_v5",
        alias = "nvmlDeviceGetGpuFabricInfo_v4",
        alias = "nvmlDeviceGetGpuFabricInfo"
    )]
    pub fn fabric_info(&self) -> Result<FabricInfo> {
        get!(self, nvmlDeviceGetGpuFabricInfo_v5())
            .and_then(FabricInfo::from_v5)
            .or_older(|| get!(self, nvmlDeviceGetGpuFabricInfo_v4()).and_then(FabricInfo::from_v4))
            .or_older(|| {
                or_older_struct(get!(self, nvmlDeviceGetGpuFabricInfoV()), || self.fabric_v2())
                    .and_then(FabricInfo::from_v3)
            })
            .or_older(|| get!(self, nvmlDeviceGetGpuFabricInfo()).and_then(FabricInfo::from_v1))
    }
}

impl FabricInfo {
    fn new(state: u8, status: sys::nvmlReturn_t, cluster_uuid: [u8; 16]) -> Result<Self> {
        let state = FabricState::new(state, status)?;
        // The status means nothing until the attempt is over.
        let failure = Error::from_code(Api::Nvml, "the fabric's probe", status.0)
            .filter(|_| state == FabricState::Failed);
        let (cliques, health) = Default::default();
        Ok(Self { state, failure, cluster_uuid, cliques, health, unicast_loopback: None })
    }

    fn from_v1(info: sys::nvmlGpuFabricInfo_t) -> Result<Self> {
        Ok(Self {
            cliques: only_clique(info.cliqueId),
            ..Self::new(info.state, info.status, info.clusterUuid)?
        })
    }

    /// After a request for version 2, the summary is still zero, which stands for none.
    fn from_v3(info: sys::nvmlGpuFabricInfo_v3_t) -> Result<Self> {
        Ok(Self {
            cliques: only_clique(info.cliqueId),
            health: FabricHealth::new(info.healthMask, info.healthSummary),
            ..Self::new(info.state, info.status, info.clusterUuid)?
        })
    }

    fn from_v4(info: sys::nvmlGpuFabricInfo_v4_t) -> Result<Self> {
        Ok(Self {
            cliques: cliques(&info.cliques, info.numCliques)?,
            health: FabricHealth::new(info.healthMask, info.healthSummary),
            ..Self::new(info.state, info.status, info.clusterUuid)?
        })
    }

    fn from_v5(info: sys::nvmlGpuFabricInfo_v5_t) -> Result<Self> {
        Ok(Self {
            cliques: cliques(&info.cliques, info.numCliques)?,
            health: FabricHealth::new(info.healthMask, info.healthSummary),
            unicast_loopback: Some(
                info.fabricCaps & sys::NVML_GPU_FABRIC_CAP_UC_LOOPBACK_ENABLED != 0,
            ),
            ..Self::new(info.state, info.status, info.clusterUuid)?
        })
    }
}

fn only_clique(id: u32) -> Vec<FabricClique> {
    vec![FabricClique { kind: FabricCliqueKind::UnicastPointer, id }]
}

fn cliques(entries: &[sys::nvmlGpuFabricClique_v1_t], count: u32) -> Result<Vec<FabricClique>> {
    let clique = |entry: &sys::nvmlGpuFabricClique_v1_t| FabricClique {
        kind: FabricCliqueKind::from_raw(entry.type_.into()),
        id: entry.id,
    };
    Ok(filled(entries, count)?.iter().map(clique).collect())
}
