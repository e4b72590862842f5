//! The memory's bus, its encryption, and the limits of cgroups.

use std::ffi::CString;
use std::path::Path;

use crate::base::Result;
use crate::nvml::device::{available, enabled};
use crate::nvml::{Device, Toggle, c_text, sys};

/// How much of a GPU's memory the processes of a cgroup may take. The default is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryLimits {
    /// What they are sure to get. Beyond it, allocations may fail when memory is short.
    pub soft_bytes: u64,
    /// The most that they can get.
    pub hard_bytes: Option<u64>,
}

/// A cgroup's share of a GPU's memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CgroupMemory {
    /// What it may take.
    pub limits: MemoryLimits,
    /// What it has taken.
    pub used_bytes: u64,
}

pub(super) fn cgroup_name(cgroup: &Path) -> Result<CString> {
    c_text::terminated("cgroup's path", cgroup.as_os_str().as_encoded_bytes())
}

impl Device {
    /// The width of the memory's bus.
    ///
    /// Calls [`nvmlDeviceGetMemoryBusWidth`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMemoryBusWidth", alias = "memory_bus_width")]
    pub fn memory_bus_width_bits(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetMemoryBusWidth()).and_then(available)
    }

    /// Whether the memory is encrypted now, and whether it will be after the next reboot, from
    /// Blackwell on.
    ///
    /// Calls [`nvmlDeviceGetDramEncryptionMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetDramEncryptionMode")]
    pub fn dram_encryption(&self) -> Result<Toggle> {
        let (current, pending): (sys::nvmlDramEncryptionInfo_t, sys::nvmlDramEncryptionInfo_t) =
            get_pair!(self, nvmlDeviceGetDramEncryptionMode())?;
        Ok(Toggle {
            current: enabled(current.encryptionState)?,
            pending: enabled(pending.encryptionState)?,
        })
    }

    /// The limits and the use of the cgroup with this full path, such as `/sys/fs/cgroup/jobs`. It
    /// needs Linux and a whole GPU.
    ///
    /// Calls [`nvmlDeviceGetMemoryLimits_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMemoryLimits_v1")]
    pub fn cgroup_memory(&self, cgroup: impl AsRef<Path>) -> Result<CgroupMemory> {
        let name = cgroup_name(cgroup.as_ref())?;
        let request =
            sys::nvmlGetMemoryLimits_v1_t { nameSpace: name.as_ptr(), ..Default::default() };
        // SAFETY: the handle is live, and the struct points to a terminated string that outlives it.
        let found = unsafe {
            read!(self.nvml().raw(), request, out => nvmlDeviceGetMemoryLimits_v1(self.raw(), out))
        }?;
        let hard_bytes =
            Some(found.hardLimit).filter(|&bytes| bytes != sys::NVML_DEVICE_MEMORY_LIMIT_MAX);
        Ok(CgroupMemory {
            limits: MemoryLimits { soft_bytes: found.softLimit, hard_bytes },
            used_bytes: found.currentUsed,
        })
    }
}
