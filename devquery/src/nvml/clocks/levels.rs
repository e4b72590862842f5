//! Performance levels, which the driver describes as text.

use std::ops::RangeInclusive;

use crate::base::Result;
use crate::ffi;
use crate::nvml::{Device, sys};

/// The clocks of one performance level, offsets included. Not every GPU gives every figure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClockLevel {
    /// Its number. Level 0 is the slowest, which is the reverse of P-states.
    pub level: Option<u32>,
    /// The graphics clock.
    pub graphics: LevelClock,
    /// The memory clock.
    pub memory: LevelClock,
    /// The memory's transfer rate.
    pub memory_transfer: LevelClock,
    /// The driver's `name=value` pairs, with any that have no field here.
    pub text: String,
}

/// One clock of a [`ClockLevel`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LevelClock {
    /// Its frequency.
    pub mhz: Option<u32>,
    /// The frequencies that it can have at this level.
    pub range_mhz: Option<RangeInclusive<u32>>,
    /// Whether it can be changed.
    pub editable: Option<bool>,
}

impl Device {
    /// Every performance level of the GPU.
    ///
    /// Calls [`nvmlDeviceGetPerformanceModes`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPerformanceModes", alias = "performance_modes")]
    pub fn performance_levels(&self) -> Result<Vec<ClockLevel>> {
        let modes: sys::nvmlDevicePerfModes_t = get!(self, nvmlDeviceGetPerformanceModes())?;
        Ok(levels(&ffi::text(&modes.str_)))
    }

    /// The clocks of the level that the GPU is at.
    ///
    /// Calls [`nvmlDeviceGetCurrentClockFreqs`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetCurrentClockFreqs")]
    pub fn current_clock_level(&self) -> Result<ClockLevel> {
        let clocks: sys::nvmlDeviceCurrentClockFreqs_t =
            get!(self, nvmlDeviceGetCurrentClockFreqs())?;
        Ok(level(&ffi::text(&clocks.str_)))
    }
}

fn levels(text: &str) -> Vec<ClockLevel> {
    text.split(';').filter(|text| !text.trim().is_empty()).map(level).collect()
}

fn level(text: &str) -> ClockLevel {
    let text = text.trim_matches(|c: char| c == ';' || c.is_whitespace());
    let clock = |name: &str| {
        let figure = |suffix| number(text, &format!("{name}{suffix}"));
        LevelClock {
            mhz: figure(""),
            range_mhz: figure("min").zip(figure("max")).map(|(min, max)| min..=max),
            editable: figure("editable").map(|editable| editable != 0),
        }
    };
    ClockLevel {
        level: number(text, "perf"),
        graphics: clock("nvclock"),
        memory: clock("memclock"),
        memory_transfer: clock("memtransferrate"),
        text: text.to_owned(),
    }
}

/// The value of the first pair with this name.
fn number(text: &str, name: &str) -> Option<u32> {
    let mut pairs = text.split(',').filter_map(|pair| pair.split_once('='));
    let (_, value) = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?;
    value.trim().parse().ok()
}
