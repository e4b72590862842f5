//! The links' encryption (NVLE), and their firmware.

use crate::base::Result;
use crate::base::error::OrOlder;
use crate::nvml::filled::filled;
use crate::nvml::{Device, sys};

/// The encryption and the firmware of a GPU's NVLinks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NvlinkInfo {
    /// Whether their traffic is to be encrypted.
    pub encryption_enabled: bool,
    /// Whether the encryption has been declared ready, where the driver says.
    pub encryption_ready: Option<bool>,
    /// The parts of their firmware, where the driver says.
    pub firmware: Option<Vec<NvlinkFirmware>>,
}

/// The version of one part of the NVLinks' firmware.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NvlinkFirmware {
    /// The part.
    pub kind: NvlinkFirmwareKind,
    /// The version's first number.
    pub major: u32,
    /// Its second.
    pub minor: u32,
    /// Its third.
    pub patch: u32,
}

coded_enum! {
    /// A part of the NVLinks' firmware, by NVIDIA's name for it.
    pub enum NvlinkFirmwareKind: u32 {
        /// MSE.
        Mse = sys::NVML_NVLINK_FIRMWARE_UCODE_TYPE_MSE,
        /// NETIR.
        Netir = sys::NVML_NVLINK_FIRMWARE_UCODE_TYPE_NETIR,
        /// NETIR UPHY.
        NetirUphy = sys::NVML_NVLINK_FIRMWARE_UCODE_TYPE_NETIR_UPHY,
        /// NETIR CLN.
        NetirCln = sys::NVML_NVLINK_FIRMWARE_UCODE_TYPE_NETIR_CLN,
        /// NETIR DLN.
        NetirDln = sys::NVML_NVLINK_FIRMWARE_UCODE_TYPE_NETIR_DLN,
    }
}

/// The tables by which a GPU's NVLinks map addresses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NvlinkRemapTables {
    /// The GPU's ALID, by which keys name it.
    pub alid: u32,
    /// The entries for fabric linear addresses (FLA).
    pub linear: Vec<u32>,
    /// The entries for system or guest physical addresses (SPA or GPA).
    pub physical: Vec<u32>,
}

impl Device {
    /// Whether the NVLinks are encrypted, and their firmware.
    ///
    /// Calls [`nvmlDeviceGetNvLinkInfo_v3`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceGetNvLinkInfo_v3", alias = "nvmlDeviceGetNvLinkInfo")]
    pub fn nvlink_info(&self) -> Result<NvlinkInfo> {
        get!(self, nvmlDeviceGetNvLinkInfo_v3())
            .and_then(|v3: sys::nvmlNvLinkInfo_v3_t| {
                Ok(NvlinkInfo {
                    encryption_enabled: v3.isNvleEnabled != 0,
                    encryption_ready: Some(v3.isNvleReady != 0),
                    firmware: Some(firmware(&v3.firmwareInfo)?),
                })
            })
            .or_older(|| {
                let v2: sys::nvmlNvLinkInfo_v2_t = get!(self, nvmlDeviceGetNvLinkInfo())?;
                Ok(NvlinkInfo {
                    encryption_enabled: v2.isNvleEnabled != 0,
                    encryption_ready: None,
                    firmware: Some(firmware(&v2.firmwareInfo)?),
                })
            })
            .or_older(|| {
                let request = sys::nvmlNvLinkInfo_t { version: sys::nvmlNvLinkInfo_v1, ..Default::default() };
                // SAFETY: the handle is live, and version 1 is the start of this struct.
                let v1 = unsafe {
                    read!(self.nvml().raw(), request, out => nvmlDeviceGetNvLinkInfo(self.raw(), out))
                }?;
                Ok(NvlinkInfo { encryption_enabled: v1.isNvleEnabled != 0, ..Default::default() })
            })
    }

    /// The tables by which the NVLinks map addresses. It may need root.
    ///
    /// Calls [`nvmlDeviceGetNvlinkRemapTableInfo_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceGetNvlinkRemapTableInfo_v1")]
    pub fn nvlink_remap_tables(&self) -> Result<NvlinkRemapTables> {
        let info: sys::nvmlNvlinkGetRemapTableInfo_v1_t =
            get!(self, nvmlDeviceGetNvlinkRemapTableInfo_v1())?;
        Ok(NvlinkRemapTables {
            alid: info.alid,
            linear: filled(&info.flaRemapTabAddr, info.remapTabSize)?.to_vec(),
            physical: filled(&info.gpaRemapTabAddr, info.remapTabSize)?.to_vec(),
        })
    }

    /// The opaque bytes that setting up a key for this GPU's NVLinks takes. It may need root.
    ///
    /// Calls [`nvmlDeviceGetNvlinkNvlePrivateInfo_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceGetNvlinkNvlePrivateInfo_v1")]
    pub fn nvlink_private_info(&self) -> Result<Vec<u8>> {
        let info: sys::nvmlNvlinkNvlePrivateInfo_v1_t =
            get!(self, nvmlDeviceGetNvlinkNvlePrivateInfo_v1())?;
        Ok(filled(&info.data, info.size)?.to_vec())
    }
}

fn firmware(info: &sys::nvmlNvlinkFirmwareInfo_t) -> Result<Vec<NvlinkFirmware>> {
    let part = |part: &sys::nvmlNvlinkFirmwareVersion_t| NvlinkFirmware {
        kind: NvlinkFirmwareKind::from_raw(part.ucodeType.into()),
        major: part.major,
        minor: part.minor,
        patch: part.subMinor,
    };
    Ok(filled(&info.firmwareVersion, info.numValidEntries)?.iter().map(part).collect())
}
