//! The modes in which NVLinks give up bandwidth to save power.

use crate::base::Result;
use crate::nvml::filled::filled;
use crate::nvml::{Device, Nvml, sys};

coded_enum! {
    /// The share of their bandwidth that all of a host's NVLinks use.
    // The header has no names for these numbers.
    pub enum NvlinkHostBandwidth: u32 {
        /// All of it.
        Full = 0,
        /// None.
        Off = 1,
        /// As little as will work.
        Minimum = 2,
        /// Half.
        Half = 3,
        /// Three quarters.
        ThreeQuarters = 4,
    }
}

/// The bandwidth mode of one GPU's NVLinks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NvlinkBandwidth {
    /// One of [`Device::nvlink_bandwidth_modes`].
    pub mode: u8,
    /// Whether it is the best that the GPU has.
    pub is_best: bool,
}

impl Nvml {
    /// The share of their bandwidth that the host's NVLinks use, from Hopper on. It may need root.
    ///
    /// Calls [`nvmlSystemGetNvlinkBwMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlSystemGetNvlinkBwMode", alias = "bw_mode")]
    pub fn nvlink_bandwidth(&self) -> Result<NvlinkHostBandwidth> {
        get_system!(self, nvmlSystemGetNvlinkBwMode()).map(NvlinkHostBandwidth::from_raw)
    }
}

impl Device {
    /// The bandwidth mode of the NVLinks, from Blackwell on.
    ///
    /// Calls [`nvmlDeviceGetNvlinkBwMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceGetNvlinkBwMode")]
    pub fn nvlink_bandwidth(&self) -> Result<NvlinkBandwidth> {
        let now: sys::nvmlNvlinkGetBwMode_t = get!(self, nvmlDeviceGetNvlinkBwMode())?;
        Ok(NvlinkBandwidth { mode: now.bwMode, is_best: now.bIsBest != 0 })
    }

    /// The driver's numbers for the bandwidth modes that can be set, from Blackwell on.
    ///
    /// Calls [`nvmlDeviceGetNvlinkSupportedBwModes`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceGetNvlinkSupportedBwModes")]
    pub fn nvlink_bandwidth_modes(&self) -> Result<Vec<u8>> {
        let offer: sys::nvmlNvlinkSupportedBwModes_t =
            get!(self, nvmlDeviceGetNvlinkSupportedBwModes())?;
        Ok(filled(&offer.bwModes, offer.totalBwModes.into())?.to_vec())
    }
}
