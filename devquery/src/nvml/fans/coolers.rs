//! What each cooler cools, and how it is driven.

use sys::{nvmlCoolerControl_t as Signal, nvmlCoolerTarget_t as Target};

use crate::base::Result;
use crate::nvml::{Device, sys};

coded_enum! {
    /// How a cooler is driven.
    pub enum CoolerSignal: Signal {
        /// It cannot be controlled.
        None = Signal::NVML_THERMAL_COOLER_SIGNAL_NONE,
        /// It is either on or off.
        Toggle = Signal::NVML_THERMAL_COOLER_SIGNAL_TOGGLE,
        /// It has a range of levels.
        Variable = Signal::NVML_THERMAL_COOLER_SIGNAL_VARIABLE,
    }
}

/// A set of parts that a cooler cools, as NVML's bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CoolerTargets(pub u32);

impl CoolerTargets {
    /// It cools nothing. NVML has a bit for that.
    pub const NOTHING: Self = Self(Target::NVML_THERMAL_COOLER_TARGET_NONE.0);
    /// The die.
    pub const GPU: Self = Self(Target::NVML_THERMAL_COOLER_TARGET_GPU.0);
    /// The memory.
    pub const MEMORY: Self = Self(Target::NVML_THERMAL_COOLER_TARGET_MEMORY.0);
    /// The power supply.
    pub const POWER_SUPPLY: Self = Self(Target::NVML_THERMAL_COOLER_TARGET_POWER_SUPPLY.0);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// A fan or another cooler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cooler {
    /// How it is driven.
    pub signal: CoolerSignal,
    /// What it cools.
    pub targets: CoolerTargets,
}

impl Device {
    /// The cooler at an index, from Maxwell on.
    ///
    /// Calls [`nvmlDeviceGetCoolerInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetCoolerInfo")]
    pub fn cooler(&self, index: u32) -> Result<Cooler> {
        let request = sys::nvmlCoolerInfo_t { index, ..Default::default() };
        let info = get!(self, nvmlDeviceGetCoolerInfo(), request)?;
        let signal = CoolerSignal::from_raw(info.signalType);
        Ok(Cooler { signal, targets: CoolerTargets(info.target.0) })
    }
}
