//! Changing the NVLinks' counters, power, bandwidth and encryption.

use std::time::Duration;

use super::types::{NvlinkCounterSetup, NvlinkHostBandwidth};
use crate::base::{Error, ErrorKind, Result};
use crate::nvml::{Control, SystemControl, sys};

/// The bandwidth mode to give a GPU's NVLinks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NvlinkBandwidthChoice {
    /// The best that it has.
    Best,
    /// One of [`Device::nvlink_bandwidth_modes`](crate::nvml::Device::nvlink_bandwidth_modes).
    Mode(u8),
}

impl NvlinkBandwidthChoice {
    fn mode(self) -> u8 {
        match self {
            Self::Best => 0,
            Self::Mode(mode) => mode,
        }
    }
}

/// One of the two GPUs that share a key.
#[derive(Clone, Copy, Debug)]
pub struct NvlinkEndpoint<'a> {
    /// Its [`alid`](super::types::NvlinkRemapTables::alid).
    pub alid: u32,
    /// Its [`nvlink_private_info`](crate::nvml::Device::nvlink_private_info).
    pub private_info: &'a [u8],
}

impl NvlinkEndpoint<'_> {
    fn raw_info(self) -> Result<sys::nvmlNvlinkNvlePrivateInfo_v1_t> {
        let mut info = sys::nvmlNvlinkNvlePrivateInfo_v1_t::default();
        let (length, most) = (self.private_info.len(), info.data.len());
        let Some(data) = info.data.get_mut(..length) else {
            let detail = format_args!("private info has at most {most} bytes, not {length}");
            return Err(Error::new(ErrorKind::InvalidArgument, detail));
        };
        data.copy_from_slice(self.private_info);
        info.size = length as u32;
        Ok(info)
    }
}

/// What came of locking the NVLinks' remap tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NvlinkRemapLock {
    /// Whether they are locked.
    pub is_locked: bool,
    /// Whether locking is switched off on this GPU.
    pub locking_disabled: bool,
}

impl Control {
    /// Sets all of a link's error counters to zero, from Pascal on.
    ///
    /// Calls [`nvmlDeviceResetNvLinkErrorCounters`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceResetNvLinkErrorCounters", alias = "reset_error_counters")]
    pub fn reset_nvlink_errors(&self, link: u32) -> Result<()> {
        command!(self, nvmlDeviceResetNvLinkErrorCounters(link))
    }

    /// Says what a link's utilisation counter 0 or 1 counts, and with `reset` sets it to zero. Newer
    /// drivers have withdrawn these counters.
    ///
    /// Calls [`nvmlDeviceSetNvLinkUtilizationControl`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceSetNvLinkUtilizationControl", alias = "set_utilization_control")]
    pub fn set_nvlink_counter(
        &self,
        link: u32,
        counter: u32,
        setup: NvlinkCounterSetup,
        reset: bool,
    ) -> Result<()> {
        let mut setup = sys::nvmlNvLinkUtilizationControl_t {
            units: setup.unit.raw(),
            pktfilter: sys::nvmlNvLinkUtilizationCountPktTypes_t(setup.packets.0),
        };
        command!(
            self,
            nvmlDeviceSetNvLinkUtilizationControl(link, counter, &mut setup, u32::from(reset))
        )
    }

    /// Stops a link's utilisation counter 0 or 1, or lets it run again.
    ///
    /// Calls [`nvmlDeviceFreezeNvLinkUtilizationCounter`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(
        alias = "nvmlDeviceFreezeNvLinkUtilizationCounter",
        alias = "freeze_utilization_counter",
        alias = "unfreeze_utilization_counter"
    )]
    pub fn set_nvlink_counter_frozen(&self, link: u32, counter: u32, frozen: bool) -> Result<()> {
        let frozen = sys::nvmlEnableState_t(frozen.into());
        command!(self, nvmlDeviceFreezeNvLinkUtilizationCounter(link, counter, frozen))
    }

    /// Sets a link's utilisation counter 0 or 1 to zero.
    ///
    /// Calls [`nvmlDeviceResetNvLinkUtilizationCounter`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceResetNvLinkUtilizationCounter", alias = "reset_utilization_counter")]
    pub fn reset_nvlink_counter(&self, link: u32, counter: u32) -> Result<()> {
        command!(self, nvmlDeviceResetNvLinkUtilizationCounter(link, counter))
    }

    /// Sets how long the NVLinks idle before they save power, from Hopper on. The time must be a
    /// whole number of the GPU's steps, which are of 50 or 100 µs.
    ///
    /// Calls [`nvmlDeviceSetNvLinkDeviceLowPowerThreshold`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceSetNvLinkDeviceLowPowerThreshold")]
    pub fn set_nvlink_low_power_threshold(&self, idle: Duration) -> Result<()> {
        let step = self.low_power_step()?;
        let steps = u32::try_from(idle.as_nanos() / step.as_nanos()).ok();
        let is_exact = |&steps: &u32| {
            step * steps == idle && steps != sys::NVML_NVLINK_LOW_POWER_THRESHOLD_RESET
        };
        let steps = steps.filter(is_exact).ok_or_else(|| {
            let detail = format_args!("{idle:?} is too long, or not a multiple of {step:?}");
            Error::new(ErrorKind::InvalidArgument, detail)
        })?;
        let mut threshold = sys::nvmlNvLinkPowerThres_t { lowPwrThreshold: steps };
        command!(self, nvmlDeviceSetNvLinkDeviceLowPowerThreshold(&mut threshold))
    }

    fn low_power_step(&self) -> Result<Duration> {
        let unit = match self.device().field(sys::NVML_FI_DEV_NVLINK_GET_POWER_THRESHOLD_UNITS, 0) {
            // Drivers without this field have one unit.
            Err(error) if error.kind() == ErrorKind::NotSupported => {
                sys::NVML_NVLINK_LOW_POWER_THRESHOLD_UNIT_100US.into()
            }
            unit => unit?,
        };
        match u32::try_from(unit) {
            Ok(sys::NVML_NVLINK_LOW_POWER_THRESHOLD_UNIT_100US) => Ok(Duration::from_micros(100)),
            Ok(sys::NVML_NVLINK_LOW_POWER_THRESHOLD_UNIT_50US) => Ok(Duration::from_micros(50)),
            _ => {
                let detail = format_args!("the threshold has the unknown unit {unit}");
                Err(Error::new(ErrorKind::NotSupported, detail))
            }
        }
    }

    /// Lets the driver choose again how long the NVLinks idle before they save power.
    ///
    /// Calls [`nvmlDeviceSetNvLinkDeviceLowPowerThreshold`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceSetNvLinkDeviceLowPowerThreshold")]
    pub fn reset_nvlink_low_power_threshold(&self) -> Result<()> {
        let mut threshold = sys::nvmlNvLinkPowerThres_t {
            lowPwrThreshold: sys::NVML_NVLINK_LOW_POWER_THRESHOLD_RESET,
        };
        command!(self, nvmlDeviceSetNvLinkDeviceLowPowerThreshold(&mut threshold))
    }

    /// Sets the bandwidth mode of the NVLinks, from Blackwell on. It needs root.
    ///
    /// Calls [`nvmlDeviceSetNvlinkBwMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceSetNvlinkBwMode")]
    pub fn set_nvlink_bandwidth(&self, choice: NvlinkBandwidthChoice) -> Result<()> {
        let mut request = sys::nvmlNvlinkSetBwMode_t {
            bSetBest: (choice == NvlinkBandwidthChoice::Best).into(),
            bwMode: choice.mode(),
            ..Default::default()
        };
        command!(self, nvmlDeviceSetNvlinkBwMode(&mut request))
    }

    /// Begins to set the bandwidth mode of the NVLinks, from Rubin on. It needs root.
    ///
    /// The mode is in force once [`fabric_state`](crate::nvml::Device::fabric_state) is `Completed`.
    /// The result says how long to wait for that.
    ///
    /// Calls [`nvmlDeviceSetNvlinkBwModeAsync_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceSetNvlinkBwModeAsync_v1")]
    pub fn request_nvlink_bandwidth(&self, choice: NvlinkBandwidthChoice) -> Result<Duration> {
        let request = sys::nvmlNvlinkSetBwModeAsync_v1_t {
            bSetBest: (choice == NvlinkBandwidthChoice::Best).into(),
            bwMode: choice.mode().into(),
            asyncPollTimeoutMs: 0,
        };
        get!(self, nvmlDeviceSetNvlinkBwModeAsync_v1(), request)
            .map(|answer| Duration::from_millis(answer.asyncPollTimeoutMs.into()))
    }

    /// Gives the secret from which the key between two GPUs is derived. It needs root.
    ///
    /// Calls [`nvmlDeviceSetupNvlinkNvleEncryptionKey_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceSetupNvlinkNvleEncryptionKey_v1")]
    pub fn set_nvlink_key(
        &self,
        secret: &[u8; 32],
        local: NvlinkEndpoint<'_>,
        remote: NvlinkEndpoint<'_>,
    ) -> Result<()> {
        let mut request = sys::nvmlNvlinkSetupNvleEncryptionKey_v1_t {
            nvleKey: *secret,
            localGpuAlid: local.alid,
            remoteGpuAlid: remote.alid,
            localGpuNvlePrivateInfo: local.raw_info()?,
            remoteGpuNvlePrivateInfo: remote.raw_info()?,
        };
        let gpu = self.device();
        // SAFETY: the handle is live, and each size in the request is within its array.
        unsafe {
            call!(
                gpu.nvml().raw(),
                nvmlDeviceSetupNvlinkNvleEncryptionKey_v1(gpu.raw(), &mut request)
            )
        }
    }

    /// Declares the NVLinks' encryption ready, or not ready. It needs root.
    ///
    /// Calls [`nvmlDeviceSetNvlinkNvleReady_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceSetNvlinkNvleReady_v1")]
    pub fn set_nvlink_encryption_ready(&self, ready: bool) -> Result<()> {
        let mut request = sys::nvmlNvlinkSetNvleReady_v1_t { bNvleReady: ready.into() };
        command!(self, nvmlDeviceSetNvlinkNvleReady_v1(&mut request))
    }

    /// Keeps the firmware from changing the NVLinks' remap tables any more. It needs root.
    ///
    /// Calls [`nvmlDeviceLockNvlinkRemapTable_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlDeviceLockNvlinkRemapTable_v1")]
    pub fn lock_nvlink_remap_tables(&self) -> Result<NvlinkRemapLock> {
        let lock: sys::nvmlNvlinkLockRemapTable_v1_t =
            get!(self, nvmlDeviceLockNvlinkRemapTable_v1())?;
        Ok(NvlinkRemapLock {
            is_locked: lock.bRemapTableLocked != 0,
            locking_disabled: lock.bRemapTableLockDisabled != 0,
        })
    }
}

impl SystemControl {
    /// Sets the share of their bandwidth that the host's NVLinks use, from Hopper on. It needs root,
    /// and is refused while any GPU has access to a peer.
    ///
    /// Calls [`nvmlSystemSetNvlinkBwMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__NvLink.html).
    #[doc(alias = "nvmlSystemSetNvlinkBwMode", alias = "set_bw_mode")]
    pub fn set_nvlink_bandwidth(&self, bandwidth: NvlinkHostBandwidth) -> Result<()> {
        call_plain!(self.nvml(), nvmlSystemSetNvlinkBwMode(bandwidth.raw()))
    }
}
