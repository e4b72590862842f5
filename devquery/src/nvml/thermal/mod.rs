//! Temperatures and their thresholds.

#[cfg(feature = "control")]
mod control;
#[cfg(feature = "nvml-all")]
mod sensors;

#[cfg(feature = "nvml-all")]
pub use sensors::{ThermalController, ThermalSensor, ThermalTarget};

use super::device::available;
use super::{Device, sys};
use crate::base::Result;
use crate::base::error::OrOlder;

impl Device {
    /// The temperature of the die.
    ///
    /// Calls [`nvmlDeviceGetTemperatureV`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetTemperatureV",
        alias = "nvmlDeviceGetTemperature",
        alias = "temperature"
    )]
    #[inline]
    pub fn temperature_celsius(&self) -> Result<i32> {
        self.sensor_celsius(sys::nvmlTemperatureSensors_t::NVML_TEMPERATURE_GPU)
    }

    #[inline]
    fn sensor_celsius(&self, sensor: sys::nvmlTemperatureSensors_t) -> Result<i32> {
        let request = sys::nvmlTemperature_t {
            version: sys::nvmlTemperature_v1,
            sensorType: sensor,
            temperature: 0,
        };
        get!(self, nvmlDeviceGetTemperatureV(), request)
            .map(|reply| reply.temperature)
            .or_older(|| get!(self, nvmlDeviceGetTemperature(sensor)).and_then(degrees))
    }
}

fn degrees(celsius: u32) -> Result<i32> {
    available(celsius).map(u32::cast_signed)
}

/// A temperature at which a GPU protects itself, or that it aims for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Threshold {
    /// It turns itself off.
    Shutdown,
    /// The hardware slows it.
    Slowdown,
    /// The driver slows it.
    MaxOperating,
    /// The driver slows it for the memory's sake. This one is a temperature of the memory.
    MemoryMax,
    /// The target that it stays below to keep its fans quiet.
    Acoustic,
    /// The lowest acoustic target that can be set.
    AcousticMin,
    /// The highest acoustic target that can be set.
    AcousticMax,
    /// The target of the controller that NVIDIA calls GPS.
    Gps,
}

impl Threshold {
    fn raw(self) -> sys::nvmlTemperatureThresholds_t {
        use sys::nvmlTemperatureThresholds_t as Raw;

        match self {
            Self::Shutdown => Raw::NVML_TEMPERATURE_THRESHOLD_SHUTDOWN,
            Self::Slowdown => Raw::NVML_TEMPERATURE_THRESHOLD_SLOWDOWN,
            Self::MaxOperating => Raw::NVML_TEMPERATURE_THRESHOLD_GPU_MAX,
            Self::MemoryMax => Raw::NVML_TEMPERATURE_THRESHOLD_MEM_MAX,
            Self::Acoustic => Raw::NVML_TEMPERATURE_THRESHOLD_ACOUSTIC_CURR,
            Self::AcousticMin => Raw::NVML_TEMPERATURE_THRESHOLD_ACOUSTIC_MIN,
            Self::AcousticMax => Raw::NVML_TEMPERATURE_THRESHOLD_ACOUSTIC_MAX,
            Self::Gps => Raw::NVML_TEMPERATURE_THRESHOLD_GPS_CURR,
        }
    }
}

impl Device {
    /// A threshold. From Ada on, those that protect the GPU are
    /// [margins](Self::threshold_margin_celsius) instead.
    ///
    /// Calls [`nvmlDeviceGetTemperatureThreshold`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetTemperatureThreshold", alias = "temperature_threshold")]
    #[inline]
    pub fn threshold_celsius(&self, threshold: Threshold) -> Result<i32> {
        get!(self, nvmlDeviceGetTemperatureThreshold(threshold.raw())).and_then(degrees)
    }

    /// The temperature of the memory.
    pub fn memory_temperature_celsius(&self) -> Result<i32> {
        self.degrees_of_field(sys::NVML_FI_DEV_MEMORY_TEMP)
    }

    /// How far the GPU is below the temperature that limits it, which NVIDIA calls T.Limit.
    ///
    /// Calls [`nvmlDeviceGetMarginTemperature`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMarginTemperature")]
    pub fn temperature_margin_celsius(&self) -> Result<i32> {
        let request = sys::nvmlMarginTemperature_t {
            version: sys::nvmlMarginTemperature_v1,
            marginTemperature: 0,
        };
        Ok(get!(self, nvmlDeviceGetMarginTemperature(), request)?.marginTemperature)
    }

    /// The margin at which a threshold is reached, from Ada on. Targets have no margin.
    pub fn threshold_margin_celsius(&self, threshold: Threshold) -> Result<i32> {
        let id = match threshold {
            Threshold::Shutdown => sys::NVML_FI_DEV_TEMPERATURE_SHUTDOWN_TLIMIT,
            Threshold::Slowdown => sys::NVML_FI_DEV_TEMPERATURE_SLOWDOWN_TLIMIT,
            Threshold::MaxOperating => sys::NVML_FI_DEV_TEMPERATURE_GPU_MAX_TLIMIT,
            Threshold::MemoryMax => sys::NVML_FI_DEV_TEMPERATURE_MEM_MAX_TLIMIT,
            Threshold::Acoustic
            | Threshold::AcousticMin
            | Threshold::AcousticMax
            | Threshold::Gps => {
                return super::supported(None);
            }
        };
        self.degrees_of_field(id)
    }

    fn degrees_of_field(&self, id: u32) -> Result<i32> {
        super::supported(self.field(id, 0)?.try_into().ok())
    }
}
