//! Temperatures.

use nvml_sys::nvmlTemperatureThresholds_t as Threshold;

use super::prelude::*;
use crate::Gpu;

plain_arguments!(nvmlTemperatureSensors_t, Threshold);

fn read(gpu: &Gpu, sensor: nvmlTemperatureSensors_t) -> Status<c_int> {
    match sensor {
        nvmlTemperatureSensors_t::NVML_TEMPERATURE_GPU => supported(gpu.temperature_celsius),
        nvmlTemperatureSensors_t::NVML_TEMPERATURE_GPU_MAX => supported(gpu.thermal.hottest),
        _ => Err(Refusal::Invalid),
    }
}

exports! {
    fn nvmlDeviceGetTemperature(
        sim, handle: Handle, sensor: nvmlTemperatureSensors_t, celsius: Out<c_uint>,
    ) -> Status {
        celsius.write(read(handle.get(sim)?, sensor)?.cast_unsigned())
    }

    #[since(565)]
    fn nvmlDeviceGetTemperatureV(
        sim, handle: Handle, info: Versioned<nvmlTemperature_v1_t>,
    ) -> Status {
        let gpu = handle.get(sim)?;
        info.update(nvmlTemperature_v1, |request| {
            Ok(nvmlTemperature_v1_t { temperature: read(gpu, request.sensorType)?, ..request })
        })
    }

    fn nvmlDeviceGetTemperatureThreshold(
        sim, handle: Handle, threshold: Threshold, celsius: Out<c_int>,
    ) -> Status {
        let thermal = &handle.get(sim)?.thermal;
        celsius.write(supported(match threshold {
            Threshold::NVML_TEMPERATURE_THRESHOLD_SHUTDOWN => thermal.thresholds.shutdown,
            Threshold::NVML_TEMPERATURE_THRESHOLD_SLOWDOWN => thermal.thresholds.slowdown,
            Threshold::NVML_TEMPERATURE_THRESHOLD_MEM_MAX => thermal.thresholds.memory_max,
            Threshold::NVML_TEMPERATURE_THRESHOLD_GPU_MAX => thermal.thresholds.gpu_max,
            Threshold::NVML_TEMPERATURE_THRESHOLD_ACOUSTIC_CURR => {
                thermal.target.map(u32::cast_signed)
            }
            other if other.0 < Threshold::NVML_TEMPERATURE_THRESHOLD_COUNT.0 => None,
            _ => return Err(Refusal::Invalid),
        })?)
    }

    #[since(570)]
    fn nvmlDeviceGetMarginTemperature(
        sim, handle: Handle, info: Versioned<nvmlMarginTemperature_v1_t>,
    ) -> Status {
        let margin = handle.get(sim)?.thermal.margin;
        info.update(nvmlMarginTemperature_v1, |request| {
            Ok(nvmlMarginTemperature_v1_t { marginTemperature: supported(margin)?, ..request })
        })
    }
}
