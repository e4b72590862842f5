//! Utilisation with the time that it covers.

use std::time::Duration;

use super::Engine;
use crate::base::Result;
use crate::nvml::Device;
use crate::nvml::device::available;

/// How busy an [`Engine`] was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EngineUtilization {
    /// The share of the period in which it worked.
    pub percent: u32,
    /// The period.
    pub sampling_period: Duration,
}

impl Device {
    /// How busy an engine is, and over what period. There is no figure while MIG is on.
    ///
    /// Calls [`nvmlDeviceGetEncoderUtilization`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetEncoderUtilization",
        alias = "nvmlDeviceGetDecoderUtilization",
        alias = "nvmlDeviceGetJpgUtilization",
        alias = "nvmlDeviceGetOfaUtilization",
        alias = "decoder_utilization",
        alias = "encoder_utilization"
    )]
    pub fn engine_utilization(&self, engine: Engine) -> Result<EngineUtilization> {
        let (percent, micros) = self.engine_percent_and_period(engine)?;
        Ok(EngineUtilization {
            percent: available(percent)?,
            sampling_period: Duration::from_micros(micros.into()),
        })
    }
}
