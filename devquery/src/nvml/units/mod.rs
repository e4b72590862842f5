//! S-class units: enclosures of GPUs, with their own fans, power supply and LED.

#[cfg(feature = "control")]
mod control;

#[cfg(feature = "control")]
pub use control::UnitControl;

use super::device::available;
use super::shapes::Handle;
use super::sys::{self, nvmlFanState_t as FanState, nvmlLedColor_t as Color};
use super::{Device, Nvml};
use crate::base::{Error, ErrorKind, Result};
use crate::ffi::{device_count, text};

/// An S-class enclosure of GPUs. It keeps NVML started for as long as it lives.
#[derive(Clone, Debug)]
pub struct Unit {
    nvml: Nvml,
    raw: sys::nvmlUnit_t,
}

// SAFETY: a handle is an opaque token that is valid throughout the process, and NVML is
// thread-safe.
unsafe impl Send for Unit {}
// SAFETY: as for `Send`.
unsafe impl Sync for Unit {}

impl Handle for Unit {
    type Raw = sys::nvmlUnit_t;

    fn library(&self) -> &Nvml {
        &self.nvml
    }

    fn handle(&self) -> Self::Raw {
        self.raw
    }
}

/// Which product a unit is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitInfo {
    /// The product's name.
    pub name: String,
    /// The product's id.
    pub id: String,
    /// The serial number.
    pub serial: String,
    /// The version of the firmware.
    pub firmware_version: String,
}

coded_enum! {
    /// The colour of a unit's LED.
    pub enum LedColor: Color {
        /// All is well.
        Green = Color::NVML_LED_COLOR_GREEN,
        /// There is a problem.
        Amber = Color::NVML_LED_COLOR_AMBER,
    }
}

/// What a unit's LED shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitLed {
    /// Its colour.
    pub color: LedColor,
    /// Why it is not green, if the unit says.
    pub cause: Option<String>,
}

/// The readings of a unit's power supply.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct UnitPowerSupply {
    /// `Normal`, or `Abnormal` and a list of faults.
    pub state: String,
    /// The current.
    pub current_amperes: u32,
    /// The voltage.
    pub voltage_volts: u32,
    /// The power that it draws.
    pub power_watts: f64,
}

coded_enum! {
    /// Where a unit measures its temperature.
    pub enum UnitSensor: u32 {
        /// In the air that comes in.
        Intake = 0,
        /// In the air that goes out.
        Exhaust = 1,
        /// On the board.
        Board = 2,
    }
}

/// One of a unit's fans.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitFan {
    /// Its speed.
    pub speed_rpm: u32,
    /// Whether it has stopped working properly.
    pub failed: bool,
}

impl Nvml {
    /// How many S-class units there are. Most hosts have none.
    ///
    /// Calls [`nvmlUnitGetCount`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUnitQueries.html).
    #[doc(alias = "nvmlUnitGetCount")]
    pub fn unit_count(&self) -> Result<u32> {
        let count: u32 = get_system!(self, nvmlUnitGetCount())?;
        device_count(count)
    }

    /// The unit at an index below [`Nvml::unit_count`]. The order can change at a reboot.
    ///
    /// Calls [`nvmlUnitGetHandleByIndex`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUnitQueries.html).
    #[doc(alias = "nvmlUnitGetHandleByIndex", alias = "unit_by_index")]
    pub fn unit(&self, index: u32) -> Result<Unit> {
        let raw = get_system!(self, nvmlUnitGetHandleByIndex(index))?;
        Ok(Unit { nvml: self.clone(), raw })
    }
}

impl Unit {
    /// The library that the handle belongs to.
    pub fn nvml(&self) -> &Nvml {
        &self.nvml
    }

    /// The handle, for calls through [`Nvml::raw`].
    pub fn raw(&self) -> sys::nvmlUnit_t {
        self.raw
    }

    /// Which product it is.
    ///
    /// Calls [`nvmlUnitGetUnitInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUnitQueries.html).
    #[doc(alias = "nvmlUnitGetUnitInfo")]
    pub fn info(&self) -> Result<UnitInfo> {
        let info: sys::nvmlUnitInfo_t = get!(self, nvmlUnitGetUnitInfo())?;
        Ok(UnitInfo {
            name: text(&info.name),
            id: text(&info.id),
            serial: text(&info.serial),
            firmware_version: text(&info.firmwareVersion),
        })
    }

    /// What its LED shows, and why.
    ///
    /// Calls [`nvmlUnitGetLedState`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUnitQueries.html).
    #[doc(alias = "nvmlUnitGetLedState", alias = "led_state")]
    pub fn led(&self) -> Result<UnitLed> {
        let led: sys::nvmlLedState_t = get!(self, nvmlUnitGetLedState())?;
        let color = LedColor::from_raw(led.color);
        let cause = Some(text(&led.cause));
        Ok(UnitLed {
            color,
            cause: cause.filter(|cause| color != LedColor::Green && !cause.is_empty()),
        })
    }

    /// The readings of its power supply.
    ///
    /// Calls [`nvmlUnitGetPsuInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUnitQueries.html).
    #[doc(alias = "nvmlUnitGetPsuInfo", alias = "psu_info")]
    pub fn power_supply(&self) -> Result<UnitPowerSupply> {
        let supply: sys::nvmlPSUInfo_t = get!(self, nvmlUnitGetPsuInfo())?;
        Ok(UnitPowerSupply {
            state: text(&supply.state),
            current_amperes: supply.current,
            voltage_volts: supply.voltage,
            power_watts: supply.power.into(),
        })
    }

    /// The temperature at one sensor. Not every product has all three.
    ///
    /// Calls [`nvmlUnitGetTemperature`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUnitQueries.html).
    #[doc(alias = "nvmlUnitGetTemperature", alias = "temperature")]
    pub fn temperature_celsius(&self, sensor: UnitSensor) -> Result<u32> {
        get!(self, nvmlUnitGetTemperature(sensor.raw())).and_then(available)
    }

    /// Its fans.
    ///
    /// Calls [`nvmlUnitGetFanSpeedInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUnitQueries.html).
    #[doc(alias = "nvmlUnitGetFanSpeedInfo", alias = "fan_info")]
    pub fn fans(&self) -> Result<Vec<UnitFan>> {
        let speeds: sys::nvmlUnitFanSpeeds_t = get!(self, nvmlUnitGetFanSpeedInfo())?;
        let Some(fans) = speeds.fans.get(..speeds.count as usize) else {
            let detail = format_args!("the driver counts {} fans", speeds.count);
            return Err(Error::new(ErrorKind::InvalidData, detail));
        };
        let fan = |fan: &sys::nvmlUnitFanInfo_t| UnitFan {
            speed_rpm: fan.speed,
            failed: fan.state != FanState::NVML_FAN_NORMAL,
        };
        Ok(fans.iter().map(fan).collect())
    }

    /// The GPUs in it.
    ///
    /// Calls [`nvmlUnitGetDevices`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUnitQueries.html).
    #[doc(alias = "nvmlUnitGetDevices", alias = "device_count")]
    pub fn devices(&self) -> Result<Vec<Device>> {
        let handles = get_list!(self, nvmlUnitGetDevices(), 8)?;
        Ok(handles.into_iter().map(|raw| Device::new(self.nvml.clone(), raw)).collect())
    }
}
