//! Changing a unit's LED.

use super::{LedColor, Unit};
use crate::base::Result;

/// Changes one unit's settings, which takes root.
#[derive(Clone, Debug)]
pub struct UnitControl(Unit);

impl Unit {
    /// The handle that changes this unit's settings. Making one changes nothing.
    pub fn control(&self) -> UnitControl {
        UnitControl(self.clone())
    }
}

impl UnitControl {
    /// The unit, for reading settings back.
    pub fn unit(&self) -> &Unit {
        &self.0
    }

    /// Sets the colour of the LEDs at the front and the back, which the units of one enclosure share.
    /// It needs root.
    ///
    /// Calls [`nvmlUnitSetLedState`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUnitCommands.html).
    #[doc(alias = "nvmlUnitSetLedState")]
    pub fn set_led_color(&self, color: LedColor) -> Result<()> {
        command!(&self.0, nvmlUnitSetLedState(color.raw()))
    }
}
