//! Frame buffer memory.

#[cfg(feature = "control")]
mod control;
#[cfg(feature = "nvml-all")]
mod settings;

#[cfg(feature = "nvml-all")]
pub use settings::*;

use super::device::available_count;
use super::{Device, sys};
use crate::base::{Error, ErrorKind, Reason, Result};

/// How a device's memory is spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// All of it.
    pub total_bytes: u64,
    /// What the driver and the firmware keep. Drivers before 510 count it as used instead.
    pub reserved_bytes: Option<u64>,
    /// What is allocated.
    pub used_bytes: u64,
    /// What can still be allocated.
    pub free_bytes: u64,
}

impl Device {
    /// Total, reserved, used and free memory. A GPU that shares the host's memory has none.
    ///
    /// Calls [`nvmlDeviceGetMemoryInfo_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetMemoryInfo_v2",
        alias = "nvmlDeviceGetMemoryInfo",
        alias = "memory_info"
    )]
    #[inline]
    pub fn memory(&self) -> Result<Memory> {
        let memory = get!(self, nvmlDeviceGetMemoryInfo_v2())
            .map(|v2: sys::nvmlMemory_v2_t| Memory {
                total_bytes: v2.total,
                reserved_bytes: Some(v2.reserved),
                used_bytes: v2.used,
                free_bytes: v2.free,
            })
            .or_else(|error| {
                // Some platforms refuse only the newer call.
                if Reason::from(error.kind()) != Reason::NotSupported {
                    return Err(error);
                }

                let v1: sys::nvmlMemory_t = get!(self, nvmlDeviceGetMemoryInfo())?;
                Ok(Memory {
                    total_bytes: v1.total,
                    reserved_bytes: None,
                    used_bytes: v1.used,
                    free_bytes: v1.free,
                })
            })?;
        // All ones is NVML's "not available".
        if [memory.total_bytes, memory.used_bytes, memory.free_bytes].contains(&u64::MAX) {
            return Err(Error::bare(ErrorKind::NotSupported));
        }
        Ok(Memory {
            reserved_bytes: memory.reserved_bytes.filter(|&bytes| bytes != u64::MAX),
            ..memory
        })
    }
}

impl Device {
    /// The window through which the CPU and other devices reach the memory.
    ///
    /// Calls [`nvmlDeviceGetBAR1MemoryInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetBAR1MemoryInfo", alias = "bar1_memory_info")]
    #[inline]
    pub fn bar1_memory(&self) -> Result<Memory> {
        let bar1: sys::nvmlBAR1Memory_t = get!(self, nvmlDeviceGetBAR1MemoryInfo())?;
        Ok(Memory {
            total_bytes: available_count(bar1.bar1Total)?,
            reserved_bytes: None,
            used_bytes: available_count(bar1.bar1Used)?,
            free_bytes: available_count(bar1.bar1Free)?,
        })
    }
}
