//! Power smoothing, which spares a data centre's supply from sudden changes of load.

use std::time::Duration;

use super::control::to_milliwatts;
use crate::base::{Error, ErrorKind, Result};
use crate::nvml::{Control, sys};

/// A setting of a power smoothing profile, with its value.
///
/// Ramp rates are sent in mW/s, as the header of CUDA 13.5 asks. That of CUDA 12.9 says W/s, so on an
/// older driver read a rate back before you rely on it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PowerSmoothingParameter {
    /// The least that is drawn, from 0 to 100 percent of the module's total power.
    FloorPercent(f64),
    /// How fast the power may rise.
    RampUpWattsPerSecond(f64),
    /// How fast the power may fall.
    RampDownWattsPerSecond(f64),
    /// How long the GPU waits before it lets the power fall.
    RampDownHysteresis(Duration),
    /// The secondary floor.
    SecondaryFloorWatts(f64),
    /// The multiplier of the window in which the primary floor is activated.
    PrimaryFloorActivationWindow(u8),
    /// The multiplier of the primary floor's target window.
    PrimaryFloorTargetWindow(u8),
    /// The offset at which the primary floor is activated.
    PrimaryFloorActivationOffsetWatts(f64),
}

impl PowerSmoothingParameter {
    fn id(self) -> u32 {
        match self {
            Self::FloorPercent(_) => sys::NVML_POWER_SMOOTHING_PROFILE_PARAM_PERCENT_TMP_FLOOR,
            Self::RampUpWattsPerSecond(_) => sys::NVML_POWER_SMOOTHING_PROFILE_PARAM_RAMP_UP_RATE,
            Self::RampDownWattsPerSecond(_) => {
                sys::NVML_POWER_SMOOTHING_PROFILE_PARAM_RAMP_DOWN_RATE
            }
            Self::RampDownHysteresis(_) => {
                sys::NVML_POWER_SMOOTHING_PROFILE_PARAM_RAMP_DOWN_HYSTERESIS
            }
            Self::SecondaryFloorWatts(_) => {
                sys::NVML_POWER_SMOOTHING_PROFILE_PARAM_SECONDARY_POWER_FLOOR
            }
            Self::PrimaryFloorActivationWindow(_) => {
                sys::NVML_POWER_SMOOTHING_PROFILE_PARAM_PRIMARY_FLOOR_ACT_WIN_MULT
            }
            Self::PrimaryFloorTargetWindow(_) => {
                sys::NVML_POWER_SMOOTHING_PROFILE_PARAM_PRIMARY_FLOOR_TAR_WIN_MULT
            }
            Self::PrimaryFloorActivationOffsetWatts(_) => {
                sys::NVML_POWER_SMOOTHING_PROFILE_PARAM_PRIMARY_FLOOR_ACT_OFFSET
            }
        }
    }

    /// The value in NVML's units: percent, milliwatts and milliseconds.
    fn value(self) -> Result<f64> {
        match self {
            Self::FloorPercent(percent) if (0.0..=100.0).contains(&percent) => Ok(percent),
            Self::FloorPercent(percent) => {
                let detail = format_args!("a floor of {percent:?}% is not from 0 to 100");
                Err(Error::new(ErrorKind::InvalidArgument, detail))
            }
            Self::RampUpWattsPerSecond(watts)
            | Self::RampDownWattsPerSecond(watts)
            | Self::SecondaryFloorWatts(watts)
            | Self::PrimaryFloorActivationOffsetWatts(watts) => to_milliwatts(watts).map(f64::from),
            Self::RampDownHysteresis(time) => Ok(time.as_nanos() as f64 / 1e6),
            Self::PrimaryFloorActivationWindow(multiplier)
            | Self::PrimaryFloorTargetWindow(multiplier) => Ok(multiplier.into()),
        }
    }
}

impl Control {
    /// Turns power smoothing on or off, from Blackwell on. It needs root.
    ///
    /// Calls [`nvmlDevicePowerSmoothingSetState`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlPowerSmoothing.html).
    #[doc(alias = "nvmlDevicePowerSmoothingSetState")]
    pub fn set_power_smoothing(&self, enabled: bool) -> Result<()> {
        let state = sys::nvmlEnableState_enum(enabled.into());
        let mut request = sys::nvmlPowerSmoothingState_t { state, ..Default::default() };
        command!(self, nvmlDevicePowerSmoothingSetState(&mut request))
    }

    /// Chooses one of the five preset profiles of power smoothing, from Blackwell on. It needs root.
    ///
    /// Calls [`nvmlDevicePowerSmoothingActivatePresetProfile`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlPowerSmoothing.html).
    #[doc(alias = "nvmlDevicePowerSmoothingActivatePresetProfile")]
    pub fn activate_power_smoothing_profile(&self, profile: u32) -> Result<()> {
        let mut request =
            sys::nvmlPowerSmoothingProfile_t { profileId: profile, ..Default::default() };
        command!(self, nvmlDevicePowerSmoothingActivatePresetProfile(&mut request))
    }

    /// Changes one setting of a preset profile, from Blackwell on. It needs root.
    ///
    /// Calls [`nvmlDevicePowerSmoothingUpdatePresetProfileParam`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlPowerSmoothing.html).
    #[doc(alias = "nvmlDevicePowerSmoothingUpdatePresetProfileParam")]
    pub fn set_power_smoothing_parameter(
        &self,
        profile: u32,
        parameter: PowerSmoothingParameter,
    ) -> Result<()> {
        let mut request = sys::nvmlPowerSmoothingProfile_t {
            profileId: profile,
            paramId: parameter.id(),
            value: parameter.value()?,
            ..Default::default()
        };
        command!(self, nvmlDevicePowerSmoothingUpdatePresetProfileParam(&mut request))
    }
}
