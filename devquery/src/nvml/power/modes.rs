//! Where the power comes from, and how the driver manages it.

use super::watts;
use crate::base::Result;
use crate::nvml::device::enabled;
use crate::nvml::{Device, sys};

coded_enum! {
    /// What supplies a GPU.
    pub enum PowerSource: u32 {
        /// The mains.
        Ac = sys::NVML_POWER_SOURCE_AC,
        /// A battery.
        Battery = sys::NVML_POWER_SOURCE_BATTERY,
        /// A supply that is too weak for it.
        Undersized = sys::NVML_POWER_SOURCE_UNDERSIZED,
    }
}

coded_enum! {
    /// A hint about how the driver should choose clocks.
    pub enum PowerMizerMode: u32 {
        /// They follow the load.
        Adaptive = sys::NVML_POWER_MIZER_MODE_ADAPTIVE,
        /// They stay as high as heat and power allow.
        MaximumPerformance = sys::NVML_POWER_MIZER_MODE_PREFER_MAXIMUM_PERFORMANCE,
        /// The driver decides.
        Auto = sys::NVML_POWER_MIZER_MODE_AUTO,
        /// They stay at the base clocks.
        ConsistentPerformance = sys::NVML_POWER_MIZER_MODE_PREFER_CONSISTENT_PERFORMANCE,
    }
}

/// The state of PowerMizer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PowerMizer {
    /// The mode now.
    pub mode: PowerMizerMode,
    /// The modes that can be set.
    pub supported: Vec<PowerMizerMode>,
}

/// The state of adaptive TGP, which gives each of a module's two GPUs a power budget that suits it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AdaptiveTgp {
    /// Whether software on the host has asked for it.
    pub requested: bool,
    /// Whether the administrator's out-of-band policy allows it.
    pub allowed: bool,
    /// Whether that policy overrides the host.
    pub overridden: bool,
    /// Whether it is on as a result.
    pub enabled: bool,
    /// The limit that it has set, while it is on.
    pub limit_watts: Option<f64>,
}

impl Device {
    /// What supplies the GPU.
    ///
    /// Calls [`nvmlDeviceGetPowerSource`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPowerSource")]
    pub fn power_source(&self) -> Result<PowerSource> {
        get!(self, nvmlDeviceGetPowerSource()).map(PowerSource::from_raw)
    }

    /// Whether the driver would slow the GPU at its power limit. NVIDIA has deprecated this.
    ///
    /// Calls [`nvmlDeviceGetPowerManagementMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPowerManagementMode", alias = "is_power_management_algo_active")]
    pub fn power_management_enabled(&self) -> Result<bool> {
        get!(self, nvmlDeviceGetPowerManagementMode()).and_then(enabled)
    }

    /// The PowerMizer mode and the choice of them, from Maxwell on.
    ///
    /// Calls [`nvmlDeviceGetPowerMizerMode_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetPowerMizerMode_v1", alias = "power_mizer_mode")]
    pub fn power_mizer(&self) -> Result<PowerMizer> {
        let reply: sys::nvmlDevicePowerMizerModes_v1_t =
            get!(self, nvmlDeviceGetPowerMizerMode_v1())?;
        let supported = (0..u32::BITS).filter(|bit| reply.supportedPowerMizerModes & 1 << bit != 0);
        Ok(PowerMizer {
            mode: PowerMizerMode::from_raw(reply.currentMode),
            supported: supported.map(PowerMizerMode::from_raw).collect(),
        })
    }

    /// The state of adaptive TGP, from Rubin on.
    ///
    /// Calls [`nvmlDeviceGetAdaptiveTgpModeInfo_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetAdaptiveTgpModeInfo_v1")]
    pub fn adaptive_tgp(&self) -> Result<AdaptiveTgp> {
        let info: sys::nvmlAdaptiveTgpModeInfo_v1_t =
            get!(self, nvmlDeviceGetAdaptiveTgpModeInfo_v1())?;
        let is_on = enabled(info.enablementStatus)?;
        Ok(AdaptiveTgp {
            requested: enabled(info.inBandEnableRequest)?,
            allowed: enabled(info.featureAllowedByAdmin)?,
            overridden: enabled(info.adminOverrideEnabled)?,
            enabled: is_on,
            limit_watts: watts(info.adjustedLimitMw).ok().filter(|_| is_on),
        })
    }
}
