//! The driver and the host, apart from any one GPU.

mod cper;

pub use cper::CperReader;

use super::{Nvml, list, sys};
use crate::base::{CudaVersion, PciAddress, Result, Uuid};
use crate::ffi::{device_count, text, unsigned};

/// The driver cuts a longer name without saying so, so this is the longest path on Linux.
const PROCESS_NAME_SIZE: usize = 4096;

/// A host interface card, which connects the host to an S-class [`Unit`](super::Unit).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HostInterfaceCard {
    /// The card's id.
    pub id: u32,
    /// The version of its firmware.
    pub firmware_version: String,
}

/// A GPU that the kernel driver was told to leave alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExcludedDevice {
    /// Its UUID.
    pub uuid: Uuid,
    /// Its PCI address.
    pub pci_address: PciAddress,
    /// Its product and its board.
    pub pci_ids: super::PciIds,
}

impl Default for ExcludedDevice {
    fn default() -> Self {
        let pci = super::PciInfo::default();
        Self { uuid: Uuid::gpu([0; 16]), pci_address: pci.address, pci_ids: pci.ids }
    }
}

impl Nvml {
    /// The branch that the driver was built from.
    ///
    /// Calls [`nvmlSystemGetDriverBranch`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlSystemQueries.html).
    #[doc(alias = "nvmlSystemGetDriverBranch")]
    pub fn driver_branch(&self) -> Result<String> {
        let request = sys::nvmlSystemDriverBranchInfo_t {
            version: sys::nvmlSystemDriverBranchInfo_v1,
            ..Default::default()
        };
        let length = request.branch.len() as u32;
        // SAFETY: the struct is of the version that it says, and its text has `length` bytes.
        unsafe { read!(self.raw(), request, out => nvmlSystemGetDriverBranch(out, length)) }
            .map(|info| text(&info.branch))
    }

    /// The CUDA version of the installed `libcuda`, which NVML loads to ask it. Unlike
    /// [`Nvml::cuda_version`], it fails where that library is missing.
    ///
    /// Calls [`nvmlSystemGetCudaDriverVersion_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlSystemQueries.html).
    #[doc(alias = "nvmlSystemGetCudaDriverVersion_v2")]
    pub fn libcuda_version(&self) -> Result<CudaVersion> {
        let packed = get_system!(self, nvmlSystemGetCudaDriverVersion_v2())?;
        Ok(CudaVersion::from_packed(unsigned(packed)?))
    }

    /// The name of the program that a process runs.
    ///
    /// Calls [`nvmlSystemGetProcessName`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlSystemQueries.html).
    #[doc(alias = "nvmlSystemGetProcessName", alias = "sys_process_name")]
    pub fn process_name(&self, pid: u32) -> Result<String> {
        // SAFETY: the call writes at most `length` bytes.
        unsafe {
            read_text!(self.raw(), PROCESS_NAME_SIZE, (buffer, length) =>
                nvmlSystemGetProcessName(pid, buffer, length))
        }
    }

    /// The host interface cards that are connected to an S-class unit.
    ///
    /// Calls [`nvmlSystemGetHicVersion`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlSystemQueries.html).
    #[doc(alias = "nvmlSystemGetHicVersion", alias = "hic_versions", alias = "hic_count")]
    pub fn host_interface_cards(&self) -> Result<Vec<HostInterfaceCard>> {
        // SAFETY: the call writes at most `count` entries, for which `list::read` has made room.
        let cards = list::read(8, &mut |count, entries| unsafe {
            call!(self.raw(), nvmlSystemGetHicVersion(count, entries))
        })?;
        let card = |card: &sys::nvmlHwbcEntry_t| HostInterfaceCard {
            id: card.hwbcId,
            firmware_version: text(&card.firmwareVersion),
        };
        Ok(cards.iter().map(card).collect())
    }

    /// How many GPUs the kernel driver was told to leave alone. [`Nvml::devices`] omits them.
    ///
    /// Calls [`nvmlGetExcludedDeviceCount`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlExcludedGpuQueries.html).
    #[doc(alias = "nvmlGetExcludedDeviceCount")]
    pub fn excluded_device_count(&self) -> Result<u32> {
        let count: u32 = get_system!(self, nvmlGetExcludedDeviceCount())?;
        device_count(count)
    }

    /// The excluded GPU at an index below [`Nvml::excluded_device_count`].
    ///
    /// Calls [`nvmlGetExcludedDeviceInfoByIndex`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlExcludedGpuQueries.html).
    #[doc(alias = "nvmlGetExcludedDeviceInfoByIndex", alias = "excluded_device_info")]
    pub fn excluded_device(&self, index: u32) -> Result<ExcludedDevice> {
        let info: sys::nvmlExcludedDeviceInfo_t =
            get_system!(self, nvmlGetExcludedDeviceInfoByIndex(index))?;
        let pci = info.pciInfo;
        Ok(ExcludedDevice {
            uuid: text(&info.uuid).parse()?,
            pci_address: text(&pci.busId).parse()?,
            pci_ids: super::PciIds { device: pci.pciDeviceId, subsystem: pci.pciSubSystemId },
        })
    }
}
