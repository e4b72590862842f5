//! What a GPU's clocks and fans can be set to, and what they have been set to.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// The settings of clocks and fans. A pair is the two ends of a range unless it says otherwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Tuning {
    /// The P-states, whose ranges also give the supported clocks.
    pub states: Vec<PerformanceState>,
    /// The graphics clock's highest boost that the board's maker allows.
    pub customer_boost_mhz: Option<u32>,
    /// The application clocks at boot.
    pub default_application_mhz: Option<ApplicationClocks>,
    /// The application clocks, if they have been set.
    pub application_mhz: Option<ApplicationClocks>,
    /// The range that the graphics and SM clocks are locked to.
    pub locked_graphics_mhz: Option<(u32, u32)>,
    /// The range that the memory clock is locked to.
    pub locked_memory_mhz: Option<(u32, u32)>,
    /// The speeds that the fans can be set to; by default 0 to 100.
    pub fan_range_percent: Option<(u32, u32)>,
    /// The fans that are held at a speed.
    pub manual_fans: Vec<ManualFan>,
}

/// The clocks of one P-state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PerformanceState {
    /// Its number, from 0 to 15.
    pub number: u32,
    /// The memory clock.
    pub memory_mhz: u32,
    /// The lowest and highest graphics clock. The supported ones are 15 MHz apart.
    pub graphics_mhz: (u32, u32),
    /// The graphics clock's offset, if it can have one.
    pub graphics_offset: Option<ClockOffset>,
    /// The memory clock's offset, if it can have one.
    pub memory_offset: Option<ClockOffset>,
}

/// How far a clock is shifted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClockOffset {
    /// The offset now.
    #[serde(default)]
    pub mhz: i32,
    /// The lowest and highest that can be set.
    pub range_mhz: (i32, i32),
}

/// The clocks at which programs run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ApplicationClocks {
    /// The graphics engine and the multiprocessors.
    pub graphics: u32,
    /// The memory.
    pub memory: u32,
}

/// A fan that no longer follows the temperature.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ManualFan {
    /// Its index.
    pub fan: u32,
    /// Its speed.
    pub percent: u32,
}

impl Tuning {
    pub(super) fn check(&self) -> Result<()> {
        let locks = [self.locked_graphics_mhz, self.locked_memory_mhz, self.fan_range_percent];
        let states = self.states.iter().map(|state| state.graphics_mhz);
        for (min, max) in locks.into_iter().flatten().chain(states) {
            ensure!(min <= max, "the range from {min} to {max} is empty");
        }
        for (index, &PerformanceState { number, .. }) in self.states.iter().enumerate() {
            ensure!(number <= 15, "there is no P-state {number}");
            let is_new = self.states[..index].iter().all(|earlier| earlier.number != number);
            ensure!(is_new, "P-state {number} is listed twice");
        }
        Ok(())
    }
}

impl PerformanceState {
    /// The graphics clocks that can be set, from the highest down.
    pub(crate) fn graphics_clocks(&self) -> impl Iterator<Item = u32> + Clone + use<> {
        (self.graphics_mhz.0..=self.graphics_mhz.1).rev().step_by(15)
    }
}
