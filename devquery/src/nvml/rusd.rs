//! RUSD, the page of readings that the kernel driver refreshes and shares with processes.

use std::ops::BitOr;

use super::{Control, sys};
use crate::base::Result;

/// A set of the groups of readings in the driver's shared page, as NVML's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RusdGroups(pub u64);

impl RusdGroups {
    /// No group.
    pub const NONE: Self = Self(sys::NVML_RUSD_POLL_NONE as u64);
    /// The clocks.
    pub const CLOCKS: Self = Self(sys::NVML_RUSD_POLL_CLOCK as u64);
    /// The readings of performance.
    pub const PERFORMANCE: Self = Self(sys::NVML_RUSD_POLL_PERF as u64);
    /// The readings of memory.
    pub const MEMORY: Self = Self(sys::NVML_RUSD_POLL_MEMORY as u64);
    /// The readings of power.
    pub const POWER: Self = Self(sys::NVML_RUSD_POLL_POWER as u64);
    /// The temperatures.
    pub const THERMAL: Self = Self(sys::NVML_RUSD_POLL_THERMAL as u64);
    /// The readings of the PCI link.
    pub const PCI: Self = Self(sys::NVML_RUSD_POLL_PCI as u64);
    /// The fans.
    pub const FANS: Self = Self(sys::NVML_RUSD_POLL_FAN as u64);
    /// The utilisation by each process.
    pub const PROCESS_UTILIZATION: Self = Self(sys::NVML_RUSD_POLL_PROC_UTIL as u64);
    /// Every group, including those that are newer than this crate.
    pub const ALL: Self = Self(sys::NVML_RUSD_POLL_ALL);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for RusdGroups {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Control {
    /// Chooses the readings that the driver keeps fresh in its read-only user shared data (RUSD). It
    /// needs root.
    ///
    /// Calls [`nvmlDeviceSetRusdSettings_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetRusdSettings_v1")]
    pub fn set_rusd_polling(&self, groups: RusdGroups) -> Result<()> {
        let mut settings = sys::nvmlRusdSettings_v1_t { pollMask: groups.0, ..Default::default() };
        command!(self, nvmlDeviceSetRusdSettings_v1(&mut settings))
    }
}
