//! How busy a GPU's engines are.

#[cfg(feature = "nvml-all")]
mod periods;

#[cfg(feature = "nvml-all")]
pub use periods::EngineUtilization;

use super::device::available;
use super::{Device, sys};
use crate::base::Result;

/// The share of the last sampling period, 1/6 s to 1 s by product, in which a unit was busy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Utilization {
    /// The time in which a kernel ran.
    pub gpu_percent: u32,
    /// The time in which memory was read or written. It is not how full memory is.
    pub memory_percent: u32,
}

impl Device {
    /// GPU and memory utilisation. There is none while MIG is on.
    ///
    /// Calls [`nvmlDeviceGetUtilizationRates`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetUtilizationRates", alias = "utilization_rates")]
    #[inline]
    pub fn utilization(&self) -> Result<Utilization> {
        let rates: sys::nvmlUtilization_t = get!(self, nvmlDeviceGetUtilizationRates())?;
        Ok(Utilization {
            gpu_percent: available(rates.gpu)?,
            memory_percent: available(rates.memory)?,
        })
    }
}

/// A fixed-function engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// The video encoder.
    Encoder,
    /// The video decoder.
    Decoder,
    /// The JPEG decoder.
    Jpeg,
    /// The optical flow accelerator.
    Ofa,
}

impl Device {
    /// How busy an engine is.
    ///
    /// Calls [`nvmlDeviceGetEncoderUtilization`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetEncoderUtilization",
        alias = "nvmlDeviceGetDecoderUtilization",
        alias = "decoder_utilization",
        alias = "encoder_utilization"
    )]
    pub fn engine_utilization_percent(&self, engine: Engine) -> Result<u32> {
        available(self.engine_percent_and_period(engine)?.0)
    }

    fn engine_percent_and_period(&self, engine: Engine) -> Result<(u32, u32)> {
        match engine {
            Engine::Encoder => get_pair!(self, nvmlDeviceGetEncoderUtilization()),
            Engine::Decoder => get_pair!(self, nvmlDeviceGetDecoderUtilization()),
            Engine::Jpeg => get_pair!(self, nvmlDeviceGetJpgUtilization()),
            Engine::Ofa => get_pair!(self, nvmlDeviceGetOfaUtilization()),
        }
    }
}
