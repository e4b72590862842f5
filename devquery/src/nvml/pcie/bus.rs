//! The GPU as a device on its bus, and the speed of its lanes.

use super::PciIds;
use crate::base::error::OrOlder;
use crate::base::{PciAddress, Result};
use crate::ffi::text;
use crate::nvml::device::available;
use crate::nvml::{Device, supported, sys};

coded_enum! {
    /// The kind of bus that a GPU is on.
    pub enum BusType: u32 {
        /// Conventional PCI.
        Pci = sys::NVML_BUS_TYPE_PCI,
        /// PCI Express.
        Pcie = sys::NVML_BUS_TYPE_PCIE,
        /// FPCI.
        Fpci = sys::NVML_BUS_TYPE_FPCI,
        /// AGP.
        Agp = sys::NVML_BUS_TYPE_AGP,
    }
}

/// What a GPU's PCI configuration says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PciInfo {
    /// Its address.
    pub address: PciAddress,
    /// Its product and its board.
    pub ids: PciIds,
    /// The base class, which is 3 for a display controller. Old drivers do not give it.
    pub base_class: Option<u32>,
    /// The subclass, which is 0 for a VGA controller and 2 for a 3D controller. Old drivers do not
    /// give it.
    pub subclass: Option<u32>,
}

impl Default for PciInfo {
    fn default() -> Self {
        let address = PciAddress { domain: 0, bus: 0, device: 0, function: 0 };
        Self { address, ids: PciIds::default(), base_class: None, subclass: None }
    }
}

impl Device {
    /// Its PCI address, ids and class.
    ///
    /// Calls [`nvmlDeviceGetPciInfoExt`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPciInfoExt", alias = "nvmlDeviceGetPciInfo_v3")]
    pub fn pci_info(&self) -> Result<PciInfo> {
        get!(self, nvmlDeviceGetPciInfoExt())
            .and_then(|info: sys::nvmlPciInfoExt_t| {
                Ok(PciInfo {
                    address: text(&info.busId).parse()?,
                    ids: PciIds { device: info.pciDeviceId, subsystem: info.pciSubSystemId },
                    base_class: Some(info.baseClass),
                    subclass: Some(info.subClass),
                })
            })
            .or_older(|| {
                let info: sys::nvmlPciInfo_t = get!(self, nvmlDeviceGetPciInfo_v3())?;
                Ok(PciInfo {
                    address: text(&info.busId).parse()?,
                    ids: PciIds { device: info.pciDeviceId, subsystem: info.pciSubSystemId },
                    base_class: None,
                    subclass: None,
                })
            })
    }

    /// The kind of bus that it is on. There is no answer if the driver does not know it.
    ///
    /// Calls [`nvmlDeviceGetBusType`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetBusType")]
    pub fn bus_type(&self) -> Result<BusType> {
        let bus = get!(self, nvmlDeviceGetBusType())?;
        supported((bus != sys::NVML_BUS_TYPE_UNKNOWN).then(|| BusType::from_raw(bus)))
    }

    /// The number of its interrupt.
    ///
    /// Calls [`nvmlDeviceGetIrqNum`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetIrqNum", alias = "irq_num")]
    pub fn irq(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetIrqNum()).and_then(available)
    }

    /// The speed of each PCIe lane now, such as 16,000 in generation 4.
    ///
    /// Calls [`nvmlDeviceGetPcieSpeed`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPcieSpeed", alias = "pcie_link_speed")]
    pub fn pcie_megatransfers_per_second(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetPcieSpeed()).and_then(available)
    }

    /// The highest speed of each PCIe lane.
    ///
    /// Calls [`nvmlDeviceGetPcieLinkMaxSpeed`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPcieLinkMaxSpeed", alias = "max_pcie_link_speed")]
    pub fn pcie_max_megatransfers_per_second(&self) -> Result<u32> {
        supported(match get!(self, nvmlDeviceGetPcieLinkMaxSpeed())? {
            sys::NVML_PCIE_LINK_MAX_SPEED_2500MBPS => Some(2_500),
            sys::NVML_PCIE_LINK_MAX_SPEED_5000MBPS => Some(5_000),
            sys::NVML_PCIE_LINK_MAX_SPEED_8000MBPS => Some(8_000),
            sys::NVML_PCIE_LINK_MAX_SPEED_16000MBPS => Some(16_000),
            sys::NVML_PCIE_LINK_MAX_SPEED_32000MBPS => Some(32_000),
            sys::NVML_PCIE_LINK_MAX_SPEED_64000MBPS => Some(64_000),
            _ => None,
        })
    }
}
