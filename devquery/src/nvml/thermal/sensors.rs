//! The temperature sensors.

use std::ops::RangeInclusive;

use sys::{nvmlThermalController_t as Controller, nvmlThermalTarget_t as Target};

use crate::base::Result;
use crate::nvml::{Device, sys};

coded_enum! {
    /// What a sensor measures.
    pub enum ThermalTarget: Target {
        /// Nothing.
        None = Target::NVML_THERMAL_TARGET_NONE,
        /// The die.
        Gpu = Target::NVML_THERMAL_TARGET_GPU,
        /// The memory.
        Memory = Target::NVML_THERMAL_TARGET_MEMORY,
        /// The GPU's power supply.
        PowerSupply = Target::NVML_THERMAL_TARGET_POWER_SUPPLY,
        /// The air at the board.
        Board = Target::NVML_THERMAL_TARGET_BOARD,
        /// The board of a Visual Computing Device.
        VcdBoard = Target::NVML_THERMAL_TARGET_VCD_BOARD,
        /// The inlet of a Visual Computing Device.
        VcdInlet = Target::NVML_THERMAL_TARGET_VCD_INLET,
        /// The outlet of a Visual Computing Device.
        VcdOutlet = Target::NVML_THERMAL_TARGET_VCD_OUTLET,
        /// All of these.
        All = Target::NVML_THERMAL_TARGET_ALL,
        /// The driver does not know.
        Unknown = Target::NVML_THERMAL_TARGET_UNKNOWN,
    }
}

coded_enum! {
    /// What reads a sensor.
    pub enum ThermalController: Controller {
        /// Nothing.
        None = Controller::NVML_THERMAL_CONTROLLER_NONE,
        /// The GPU itself.
        GpuInternal = Controller::NVML_THERMAL_CONTROLLER_GPU_INTERNAL,
        /// The ADM1032 chip.
        Adm1032 = Controller::NVML_THERMAL_CONTROLLER_ADM1032,
        /// The ADT7461 chip.
        Adt7461 = Controller::NVML_THERMAL_CONTROLLER_ADT7461,
        /// The MAX6649 chip.
        Max6649 = Controller::NVML_THERMAL_CONTROLLER_MAX6649,
        /// The MAX1617 chip.
        Max1617 = Controller::NVML_THERMAL_CONTROLLER_MAX1617,
        /// The LM99 chip.
        Lm99 = Controller::NVML_THERMAL_CONTROLLER_LM99,
        /// The LM89 chip.
        Lm89 = Controller::NVML_THERMAL_CONTROLLER_LM89,
        /// The LM64 chip.
        Lm64 = Controller::NVML_THERMAL_CONTROLLER_LM64,
        /// The G781 chip.
        G781 = Controller::NVML_THERMAL_CONTROLLER_G781,
        /// The ADT7473 chip.
        Adt7473 = Controller::NVML_THERMAL_CONTROLLER_ADT7473,
        /// The SBMAX6649 chip.
        SbMax6649 = Controller::NVML_THERMAL_CONTROLLER_SBMAX6649,
        /// Events of the video BIOS.
        VbiosEvent = Controller::NVML_THERMAL_CONTROLLER_VBIOSEVT,
        /// The operating system.
        OperatingSystem = Controller::NVML_THERMAL_CONTROLLER_OS,
        /// NVIDIA's Canoas system controller.
        SysconCanoas = Controller::NVML_THERMAL_CONTROLLER_NVSYSCON_CANOAS,
        /// NVIDIA's E551 system controller.
        SysconE551 = Controller::NVML_THERMAL_CONTROLLER_NVSYSCON_E551,
        /// The MAX6649R chip.
        Max6649R = Controller::NVML_THERMAL_CONTROLLER_MAX6649R,
        /// The ADT7473S chip.
        Adt7473S = Controller::NVML_THERMAL_CONTROLLER_ADT7473S,
        /// The driver does not know.
        Unknown = Controller::NVML_THERMAL_CONTROLLER_UNKNOWN,
    }
}

/// A temperature sensor and its reading.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThermalSensor {
    /// What it measures.
    pub target: ThermalTarget,
    /// What reads it.
    pub controller: ThermalController,
    /// The temperature now.
    pub temperature_celsius: i32,
    /// Its default range.
    pub default_range_celsius: RangeInclusive<i32>,
}

impl Default for ThermalSensor {
    fn default() -> Self {
        Self {
            target: ThermalTarget::default(),
            controller: ThermalController::default(),
            temperature_celsius: 0,
            default_range_celsius: 0..=0,
        }
    }
}

impl Device {
    /// The temperature of the hottest part of the die.
    ///
    /// Calls [`nvmlDeviceGetTemperatureV`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetTemperatureV", alias = "hotspot")]
    pub fn hottest_temperature_celsius(&self) -> Result<i32> {
        self.sensor_celsius(sys::nvmlTemperatureSensors_t::NVML_TEMPERATURE_GPU_MAX)
    }

    /// The sensors that the driver gives for a sensor index, of which there are at most three.
    ///
    /// Calls [`nvmlDeviceGetThermalSettings`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetThermalSettings")]
    pub fn thermal_sensors(&self, index: u32) -> Result<Vec<ThermalSensor>> {
        let reply: sys::nvmlGpuThermalSettings_t = get!(self, nvmlDeviceGetThermalSettings(index))?;
        let sensors = reply.sensor.iter().take(reply.count as usize).map(|sensor| ThermalSensor {
            target: ThermalTarget::from_raw(sensor.target),
            controller: ThermalController::from_raw(sensor.controller),
            temperature_celsius: sensor.currentTemp,
            default_range_celsius: sensor.defaultMinTemp..=sensor.defaultMaxTemp,
        });
        Ok(sensors.collect())
    }
}
