//! Setting temperature targets.

use super::Threshold;
use crate::base::Result;
use crate::nvml::Control;

impl Control {
    /// Sets a threshold such as [`Threshold::Acoustic`], from Maxwell on. It needs root.
    ///
    /// Calls [`nvmlDeviceSetTemperatureThreshold`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetTemperatureThreshold", alias = "set_temperature_threshold")]
    pub fn set_threshold_celsius(&self, threshold: Threshold, mut celsius: i32) -> Result<()> {
        command!(self, nvmlDeviceSetTemperatureThreshold(threshold.raw(), &mut celsius))
    }
}
