//! Which guests can run on which hosts.

use std::ops::RangeInclusive;

use super::{GpuMetadata, VgpuMetadata};
use crate::base::Result;
use crate::nvml::Nvml;
use crate::nvml::shapes::{Code, Out};
use crate::nvml::sys::{
    self, nvmlVgpuPgpuCompatibilityLimitCode_t as Limit, nvmlVgpuVmCompatibility_t as State,
};

/// A set of states that a virtual machine can be started from, as NVML's bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VmStates(pub u32);

impl VmStates {
    /// Powered off.
    pub const COLD: Self = Self(State::NVML_VGPU_VM_COMPATIBILITY_COLD.0);
    /// Hibernating.
    pub const HIBERNATE: Self = Self(State::NVML_VGPU_VM_COMPATIBILITY_HIBERNATE.0);
    /// Asleep.
    pub const SLEEP: Self = Self(State::NVML_VGPU_VM_COMPATIBILITY_SLEEP.0);
    /// Running or paused.
    pub const LIVE: Self = Self(State::NVML_VGPU_VM_COMPATIBILITY_LIVE.0);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// A set of things that keep a vGPU from a GPU, as NVML's bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CompatibilityLimits(pub u32);

impl CompatibilityLimits {
    /// The version of the host's driver.
    pub const HOST_DRIVER: Self = Self(Limit::NVML_VGPU_COMPATIBILITY_LIMIT_HOST_DRIVER.0);
    /// The version of the guest's driver.
    pub const GUEST_DRIVER: Self = Self(Limit::NVML_VGPU_COMPATIBILITY_LIMIT_GUEST_DRIVER.0);
    /// The GPU itself.
    pub const GPU: Self = Self(Limit::NVML_VGPU_COMPATIBILITY_LIMIT_GPU.0);
    /// Something else.
    pub const OTHER: Self = Self(Limit::NVML_VGPU_COMPATIBILITY_LIMIT_OTHER.0);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// Whether a vGPU can run on a GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compatibility {
    /// The states from which its virtual machine can start there. With none, it cannot run at all.
    pub states: VmStates,
    /// What rules the other states out.
    pub limits: CompatibilityLimits,
}

/// The vGPU versions of a host. A guest's driver loads only if it has one of the current ones.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Versions {
    /// Those that the host's driver was built for.
    pub supported: RangeInclusive<u32>,
    /// Those that it offers to guests, which an administrator may have narrowed.
    pub current: RangeInclusive<u32>,
}

impl Default for Versions {
    fn default() -> Self {
        Self { supported: 0..=0, current: 0..=0 }
    }
}

impl Nvml {
    /// Whether a vGPU could run on a GPU, leaving aside whether that GPU has room for it now.
    ///
    /// Calls [`nvmlGetVgpuCompatibility`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpuMigration.html).
    #[doc(alias = "nvmlGetVgpuCompatibility")]
    pub fn vgpu_compatibility(
        &self,
        vgpu: &VgpuMetadata,
        gpu: &GpuMetadata,
    ) -> Result<Compatibility> {
        // The header does not promise to leave the records alone, so the call gets copies.
        let (mut vgpu, mut gpu) = (vgpu.0.clone(), gpu.0.clone());
        // SAFETY: each record is one that NVML wrote, with all of its opaque data, and the call
        // writes one struct.
        let raw: sys::nvmlVgpuPgpuCompatibility_t = unsafe {
            read!(self.raw(), out => nvmlGetVgpuCompatibility(vgpu.as_mut_ptr(), gpu.as_mut_ptr(), out))
        }?;
        Ok(Compatibility {
            states: VmStates(raw.vgpuVmCompatibility.number()),
            limits: CompatibilityLimits(raw.compatibilityLimitCode.number()),
        })
    }

    /// The vGPU versions that the host supports, and those that it offers now.
    ///
    /// Calls [`nvmlGetVgpuVersion`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpuMigration.html).
    #[doc(alias = "nvmlGetVgpuVersion", alias = "vgpu_version")]
    pub fn vgpu_versions(&self) -> Result<Versions> {
        let range = |raw: sys::nvmlVgpuVersion_t| raw.minVersion..=raw.maxVersion;
        let mut supported = Default::default();
        let current = get_system!(self, nvmlGetVgpuVersion(Out(&mut supported)))?;
        Ok(Versions { supported: range(supported), current: range(current) })
    }
}
