//! Setting power limits, modes and workload profiles.

use sys::nvmlPowerProfileOperation_t as Operation;

use super::{PowerMizerMode, PowerScope, WorkloadProfile};
use crate::base::error::OrOlder;
use crate::base::{Error, ErrorKind, Result};
use crate::nvml::{Control, sys};

/// Rounds to the nearest milliwatt, and refuses what NVML's 32 bits cannot hold.
pub(super) fn to_milliwatts(watts: f64) -> Result<u32> {
    let milliwatts = (watts * 1000.0).round();
    if watts >= 0.0 && milliwatts <= u32::MAX.into() {
        Ok(milliwatts as u32)
    } else {
        Err(Error::new(ErrorKind::InvalidArgument, format_args!("{watts:?} W is out of range")))
    }
}

fn mask(profiles: &[WorkloadProfile]) -> Result<sys::nvmlMask255_t> {
    let mut mask = sys::nvmlMask255_t::default();
    for profile in profiles {
        let bit = profile.raw().0;
        if bit >= sys::NVML_WORKLOAD_POWER_MAX_PROFILES {
            let detail = format_args!("no workload profile has the number {bit}");
            return Err(Error::new(ErrorKind::InvalidArgument, detail));
        }
        mask.mask[(bit / u32::BITS) as usize] |= 1 << (bit % u32::BITS);
    }
    Ok(mask)
}

/// What drivers take that cannot update profiles in one function.
fn older_request(
    profiles: &[WorkloadProfile],
) -> Result<sys::nvmlWorkloadPowerProfileRequestedProfiles_t> {
    Ok(sys::nvmlWorkloadPowerProfileRequestedProfiles_t {
        requestedProfilesMask: mask(profiles)?,
        ..Default::default()
    })
}

impl Control {
    /// Sets the GPU's power limit until the driver is unloaded. It needs root, and a limit within
    /// [`power_limit_range_watts`](crate::nvml::Device::power_limit_range_watts).
    ///
    /// Calls [`nvmlDeviceSetPowerManagementLimit_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(
        alias = "nvmlDeviceSetPowerManagementLimit_v2",
        alias = "nvmlDeviceSetPowerManagementLimit",
        alias = "set_power_management_limit"
    )]
    pub fn set_power_limit_watts(&self, watts: f64) -> Result<()> {
        self.set_scope_power_limit_watts(PowerScope::Gpu, watts)
            .or_older(|| command!(self, nvmlDeviceSetPowerManagementLimit(to_milliwatts(watts)?)))
    }

    /// Sets a scope's power limit until the driver is unloaded. It needs root.
    ///
    /// Calls [`nvmlDeviceSetPowerManagementLimit_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceCommands.html).
    #[doc(alias = "nvmlDeviceSetPowerManagementLimit_v2", alias = "set_power_management_limit")]
    pub fn set_scope_power_limit_watts(&self, scope: PowerScope, watts: f64) -> Result<()> {
        let unknown = |_| {
            let detail = format_args!("no power scope has the number {}", scope.raw());
            Error::new(ErrorKind::InvalidArgument, detail)
        };
        let mut request = sys::nvmlPowerValue_v2_t {
            powerScope: scope.raw().try_into().map_err(unknown)?,
            powerValueMw: to_milliwatts(watts)?,
            ..Default::default()
        };
        command!(self, nvmlDeviceSetPowerManagementLimit_v2(&mut request))
    }

    /// Sets the PowerMizer mode, from Maxwell on.
    ///
    /// Calls [`nvmlDeviceSetPowerMizerMode_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceSetPowerMizerMode_v1")]
    pub fn set_power_mizer_mode(&self, mode: PowerMizerMode) -> Result<()> {
        let mut request =
            sys::nvmlDevicePowerMizerModes_v1_t { mode: mode.raw(), ..Default::default() };
        command!(self, nvmlDeviceSetPowerMizerMode_v1(&mut request))
    }

    /// Asks for adaptive TGP to be on or off, from Rubin on. It needs root, and an out-of-band policy
    /// can override it.
    ///
    /// Calls [`nvmlDeviceSetAdaptiveTgpMode_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceSetAdaptiveTgpMode_v1")]
    pub fn set_adaptive_tgp(&self, enabled: bool) -> Result<()> {
        command!(self, nvmlDeviceSetAdaptiveTgpMode_v1(sys::nvmlEnableState_enum(enabled.into())))
    }

    /// Adds to the requested workload profiles, from Blackwell on. It needs root.
    ///
    /// Calls [`nvmlDeviceWorkloadPowerProfileUpdateProfiles_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlPowerProfiles.html).
    #[doc(
        alias = "nvmlDeviceWorkloadPowerProfileUpdateProfiles_v1",
        alias = "nvmlDeviceWorkloadPowerProfileSetRequestedProfiles"
    )]
    pub fn request_workload_profiles(&self, profiles: &[WorkloadProfile]) -> Result<()> {
        self.update_profiles(Operation::NVML_POWER_PROFILE_OPERATION_SET, profiles).or_older(|| {
            let mut request = older_request(profiles)?;
            command!(self, nvmlDeviceWorkloadPowerProfileSetRequestedProfiles(&mut request))
        })
    }

    /// Removes some of the requested workload profiles, from Blackwell on. It needs root.
    ///
    /// Calls [`nvmlDeviceWorkloadPowerProfileUpdateProfiles_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlPowerProfiles.html).
    #[doc(
        alias = "nvmlDeviceWorkloadPowerProfileUpdateProfiles_v1",
        alias = "nvmlDeviceWorkloadPowerProfileClearRequestedProfiles"
    )]
    pub fn withdraw_workload_profiles(&self, profiles: &[WorkloadProfile]) -> Result<()> {
        self.update_profiles(Operation::NVML_POWER_PROFILE_OPERATION_CLEAR, profiles).or_older(
            || {
                let mut request = older_request(profiles)?;
                command!(self, nvmlDeviceWorkloadPowerProfileClearRequestedProfiles(&mut request))
            },
        )
    }

    /// Requests these workload profiles and no others, in one step, from Blackwell on. It needs root.
    ///
    /// Calls [`nvmlDeviceWorkloadPowerProfileUpdateProfiles_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlPowerProfiles.html).
    #[doc(alias = "nvmlDeviceWorkloadPowerProfileUpdateProfiles_v1")]
    pub fn replace_workload_profiles(&self, profiles: &[WorkloadProfile]) -> Result<()> {
        self.update_profiles(Operation::NVML_POWER_PROFILE_OPERATION_SET_AND_OVERWRITE, profiles)
    }

    fn update_profiles(&self, operation: Operation, profiles: &[WorkloadProfile]) -> Result<()> {
        let mut request = sys::nvmlWorkloadPowerProfileUpdateProfiles_v1_t {
            operation,
            updateProfilesMask: mask(profiles)?,
        };
        command!(self, nvmlDeviceWorkloadPowerProfileUpdateProfiles_v1(&mut request))
    }
}
