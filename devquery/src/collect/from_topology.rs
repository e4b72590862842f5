//! The records that place a GPU among the CPUs and the other GPUs.

use super::Sink;
use crate::base::{NvmlIndex, PciAddress, Reading, Reason, Result};
use crate::model::Gpu;
use crate::nvml::{Device, supported};

/// What a topology task asks NVML about its GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "isolated", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Question {
    Cpus,
    NumaNode,
    Nvlinks,
    /// The path to the GPU with this index and address.
    PciePath(NvmlIndex, PciAddress),
}

impl Question {
    pub(super) fn answer(
        self,
        device: &Device,
        open: impl FnOnce(NvmlIndex) -> Result<Device>,
        sink: &mut Sink<'_>,
    ) {
        match self {
            Self::Cpus => {
                let cpus = device.cpus();
                let known = cpus.and_then(|cpus| supported((!cpus.is_empty()).then_some(cpus)));
                sink.field(|gpu| &mut gpu.cpus, known);
            }
            Self::NumaNode => sink.field(|gpu| &mut gpu.numa_node, device.numa_node()),
            Self::Nvlinks => sink.field(|gpu| &mut gpu.nvlinks, device.nvlinks()),
            Self::PciePath(index, address) => {
                let path = open(index).and_then(|peer| device.pcie_path(&peer));
                sink.field(|gpu| &mut gpu.pcie_paths, path.map(|path| [(address, path)].into()));
            }
        }
    }

    /// Marks the field that it reads as unavailable.
    pub(super) fn leave_unanswered(self, gpu: &mut Gpu, reason: Reason) {
        match self {
            Self::Cpus => gpu.cpus = Reading::Unavailable(reason),
            Self::NumaNode => gpu.numa_node = Reading::Unavailable(reason),
            Self::Nvlinks => gpu.nvlinks = Reading::Unavailable(reason),
            Self::PciePath(..) => gpu.pcie_paths = Reading::Unavailable(reason),
        }
    }
}
