//! Which GPU this is.

#[cfg(feature = "nvml-all")]
mod board;
#[cfg(feature = "control")]
mod control;
#[cfg(feature = "nvml-all")]
mod firmware;
#[cfg(feature = "nvml-all")]
mod product;

#[cfg(feature = "nvml-all")]
pub use board::*;
#[cfg(feature = "nvml-all")]
pub use firmware::*;
#[cfg(feature = "nvml-all")]
pub use product::*;

use super::Device;
use crate::base::error::OrOlder;
use crate::base::{ComputeCapability, DeviceMinor, NvmlIndex, PciAddress, Result, Uuid};
use crate::ffi::{text, unsigned};

impl Device {
    /// The product name.
    ///
    /// Calls [`nvmlDeviceGetName`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetName")]
    pub fn name(&self) -> Result<String> {
        get_text!(self, nvmlDeviceGetName(), NVML_DEVICE_NAME_V2_BUFFER_SIZE)
    }

    /// The UUID.
    ///
    /// Calls [`nvmlDeviceGetUUID`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetUUID")]
    pub fn uuid(&self) -> Result<Uuid> {
        // A poller asks again and again, so the text stays on the stack.
        let mut text = [0_u8; super::sys::NVML_DEVICE_UUID_V2_BUFFER_SIZE as usize];
        let (buffer, length) = (text.as_mut_ptr().cast(), text.len() as u32);
        // SAFETY: the handle is live, and the call writes at most `length` bytes.
        unsafe { call!(self.nvml().raw(), nvmlDeviceGetUUID(self.raw(), buffer, length)) }?;
        let end = text.iter().position(|&byte| byte == 0).unwrap_or(text.len());
        Ok(String::from_utf8_lossy(&text[..end]).parse()?)
    }

    /// The place in NVML's list. A MIG slice gives its place within its GPU.
    ///
    /// Calls [`nvmlDeviceGetIndex`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetIndex")]
    pub fn index(&self) -> Result<NvmlIndex> {
        get!(self, nvmlDeviceGetIndex()).map(NvmlIndex)
    }

    /// The `N` of `/dev/nvidiaN`.
    ///
    /// Calls [`nvmlDeviceGetMinorNumber`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMinorNumber", alias = "minor_number")]
    pub fn minor(&self) -> Result<DeviceMinor> {
        get!(self, nvmlDeviceGetMinorNumber()).map(DeviceMinor)
    }

    /// The PCI address.
    ///
    /// Calls [`nvmlDeviceGetPciInfo_v3`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPciInfo_v3", alias = "nvmlDeviceGetPciInfo_v2")]
    pub fn pci_address(&self) -> Result<PciAddress> {
        let address = get!(self, nvmlDeviceGetPciInfo_v3())
            .map(|info: super::sys::nvmlPciInfo_t| text(&info.busId))
            .or_older(|| {
                get!(self, nvmlDeviceGetPciInfo_v2())
                    .map(|info: super::sys::nvmlPciInfo_t| text(&info.busIdLegacy))
            });
        Ok(address?.parse()?)
    }

    /// The architecture version.
    ///
    /// Calls [`nvmlDeviceGetCudaComputeCapability`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetCudaComputeCapability", alias = "cuda_compute_capability")]
    pub fn compute_capability(&self) -> Result<ComputeCapability> {
        let (major, minor) = get_pair!(self, nvmlDeviceGetCudaComputeCapability())?;
        Ok(ComputeCapability::new(unsigned(major)?, unsigned(minor)?))
    }

    /// The version of the video BIOS.
    ///
    /// Calls [`nvmlDeviceGetVbiosVersion`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetVbiosVersion")]
    pub fn vbios_version(&self) -> Result<String> {
        get_text!(self, nvmlDeviceGetVbiosVersion(), NVML_DEVICE_VBIOS_VERSION_BUFFER_SIZE)
    }

    /// The board's part number.
    ///
    /// Calls [`nvmlDeviceGetBoardPartNumber`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetBoardPartNumber", alias = "board_part_number")]
    pub fn part_number(&self) -> Result<String> {
        get_text!(self, nvmlDeviceGetBoardPartNumber(), NVML_DEVICE_PART_NUMBER_BUFFER_SIZE)
    }

    /// How many FP32 cores there are. There is no answer while MIG is on.
    ///
    /// Calls [`nvmlDeviceGetNumGpuCores`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetNumGpuCores", alias = "num_cores")]
    pub fn core_count(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetNumGpuCores()).and_then(super::device::available)
    }

    /// The serial number on the board.
    ///
    /// Calls [`nvmlDeviceGetSerial`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetSerial")]
    pub fn serial(&self) -> Result<String> {
        get_text!(self, nvmlDeviceGetSerial(), NVML_DEVICE_SERIAL_BUFFER_SIZE)
    }
}
