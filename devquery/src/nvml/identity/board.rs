//! The board that a GPU is on, and its place in a rack.

use crate::base::error::OrOlder;
use crate::base::{Error, ErrorKind, Result};
use crate::ffi::text;
use crate::nvml::Device;
use crate::nvml::device::available;
use crate::nvml::sys::{self, nvmlBridgeChipType_t as RawBridge};

coded_enum! {
    /// The make of a PCIe bridge on a board.
    pub enum BridgeChipKind: RawBridge {
        /// A PLX switch.
        Plx = RawBridge::NVML_BRIDGE_CHIP_PLX,
        /// The bridge that NVML calls BRO4.
        Bro4 = RawBridge::NVML_BRIDGE_CHIP_BRO4,
    }
}

/// A PCIe bridge on a board with several GPUs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BridgeChip {
    /// Its make.
    pub kind: BridgeChipKind,
    /// The version of its firmware, if the driver knows.
    pub firmware_version: Option<u32>,
}

/// Where a GPU is in a rack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlatformInfo {
    /// The InfiniBand GUID, padded with zeros. It has 8 bytes on Blackwell.
    pub infiniband_guid: [u8; 16],
    /// The serial number of the chassis, padded with zeros. It has 13 bytes on Blackwell.
    pub chassis_serial: [u8; 16],
    /// The slot in the chassis, counting those of switches.
    pub slot: u8,
    /// The tray in the chassis, not counting those of switches.
    pub tray: u8,
    /// The host in that slot.
    pub host: u8,
    /// The platform's code for what the NVLinks lead to, such as a switch.
    pub peer_type: u8,
    /// The GPU in that host.
    pub module: u8,
}

impl Device {
    /// Which module of its baseboard it is. It is zero for a GPU that is not on one.
    ///
    /// Calls [`nvmlDeviceGetModuleId`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetModuleId")]
    pub fn module_id(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetModuleId()).and_then(available)
    }

    /// A number that GPUs behind the same PLX bridge share. It can change at a reboot.
    ///
    /// Calls [`nvmlDeviceGetBoardId`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetBoardId")]
    pub fn board_id(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetBoardId()).and_then(available)
    }

    /// Whether its board carries more than one GPU.
    ///
    /// Calls [`nvmlDeviceGetMultiGpuBoard`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMultiGpuBoard", alias = "is_multi_gpu_board")]
    pub fn is_on_multi_gpu_board(&self) -> Result<bool> {
        get!(self, nvmlDeviceGetMultiGpuBoard()).map(|answer: u32| answer != 0)
    }

    /// Whether another GPU of the same NVML is on the same board.
    ///
    /// Calls [`nvmlDeviceOnSameBoard`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceOnSameBoard",
        alias = "is_on_same_board_as",
        alias = "are_devices_on_same_board"
    )]
    pub fn is_on_same_board(&self, peer: &Self) -> Result<bool> {
        self.check_peer(peer)?;
        get!(self, nvmlDeviceOnSameBoard(peer)).map(|answer: i32| answer != 0)
    }

    /// The bridges of a board with several GPUs, starting with the nearest.
    ///
    /// Calls [`nvmlDeviceGetBridgeChipInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetBridgeChipInfo", alias = "bridge_chip_info")]
    pub fn bridge_chips(&self) -> Result<Vec<BridgeChip>> {
        let all: sys::nvmlBridgeChipHierarchy_t = get!(self, nvmlDeviceGetBridgeChipInfo())?;
        let Some(chips) = all.bridgeChipInfo.get(..all.bridgeCount.into()) else {
            let detail = format_args!("the driver counts {} bridge chips", all.bridgeCount);
            return Err(Error::new(ErrorKind::InvalidData, detail));
        };
        let chip = |chip: &sys::nvmlBridgeChipInfo_t| BridgeChip {
            kind: BridgeChipKind::from_raw(chip.type_),
            firmware_version: Some(chip.fwVersion).filter(|&version| version != 0),
        };
        Ok(chips.iter().map(chip).collect())
    }

    /// The per-device identifier (PDI) of the chip, from Pascal on.
    ///
    /// Calls [`nvmlDeviceGetPdi`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPdi")]
    pub fn pdi(&self) -> Result<u64> {
        get!(self, nvmlDeviceGetPdi()).map(|pdi: sys::nvmlPdi_t| pdi.value)
    }

    /// The hostname that an administrator gave the GPU, from Blackwell on. Only Linux supports it.
    ///
    /// Calls [`nvmlDeviceGetHostname_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetHostname_v1")]
    pub fn hostname(&self) -> Result<String> {
        get!(self, nvmlDeviceGetHostname_v1()).map(|name: sys::nvmlHostname_v1_t| text(&name.value))
    }

    /// Where it is in its rack, from Blackwell on.
    ///
    /// Calls [`nvmlDeviceGetPlatformInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPlatformInfo")]
    pub fn platform_info(&self) -> Result<PlatformInfo> {
        let info = get!(self, nvmlDeviceGetPlatformInfo()).or_older(|| {
            let request =
                sys::nvmlPlatformInfo_t { version: sys::nvmlPlatformInfo_v1, ..Default::default() };
            // SAFETY: the handle is live, and version 1 has the same fields under other names.
            unsafe {
                read!(self.nvml().raw(), request, out => nvmlDeviceGetPlatformInfo(self.raw(), out))
            }
        })?;
        Ok(PlatformInfo {
            infiniband_guid: info.ibGuid,
            chassis_serial: info.chassisSerialNumber,
            slot: info.slotNumber,
            tray: info.trayIndex,
            host: info.hostId,
            peer_type: info.peerType,
            module: info.moduleId,
        })
    }
}
