//! What can hold the clocks down, for how long it has, and faults of the clocks themselves.

use std::time::{Duration, SystemTime};

use sys::nvmlPerfPolicyType_t as Policy;

use super::ClockEvents;
use crate::base::Result;
use crate::base::error::OrOlder;
use crate::nvml::device::available_count;
use crate::nvml::{Device, FieldRequest, supported, sys};

coded_enum! {
    /// Something that holds the clocks below the application clocks.
    pub enum ClockLimiter: Policy {
        /// The power limit.
        Power = Policy::NVML_PERF_POLICY_POWER,
        /// Heat.
        Thermal = Policy::NVML_PERF_POLICY_THERMAL,
        /// A slower GPU of its sync boost group.
        SyncBoost = Policy::NVML_PERF_POLICY_SYNC_BOOST,
        /// The board's limit.
        BoardLimit = Policy::NVML_PERF_POLICY_BOARD_LIMIT,
        /// Having little to do.
        LowUtilization = Policy::NVML_PERF_POLICY_LOW_UTILIZATION,
        /// The limit that protects its reliability.
        Reliability = Policy::NVML_PERF_POLICY_RELIABILITY,
        /// Any of the above. NVIDIA has deprecated this one, and names no successor.
        Any = Policy::NVML_PERF_POLICY_TOTAL_APP_CLOCKS,
        /// Anything that holds them even below the base clocks.
        BelowBaseClocks = Policy::NVML_PERF_POLICY_TOTAL_BASE_CLOCKS,
    }
}

impl ClockLimiter {
    /// The field with the same total, as the header pairs them.
    fn field(self) -> Option<u32> {
        Some(match self {
            Self::Power => sys::NVML_FI_DEV_PERF_POLICY_POWER,
            Self::Thermal => sys::NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN,
            Self::SyncBoost => sys::NVML_FI_DEV_PERF_POLICY_SYNC_BOOST,
            Self::BoardLimit => sys::NVML_FI_DEV_PERF_POLICY_BOARD_LIMIT,
            Self::LowUtilization => sys::NVML_FI_DEV_PERF_POLICY_LOW_UTILIZATION,
            Self::Reliability => sys::NVML_FI_DEV_PERF_POLICY_RELIABILITY,
            Self::Any => sys::NVML_FI_DEV_PERF_POLICY_TOTAL_APP_CLOCKS,
            Self::BelowBaseClocks => sys::NVML_FI_DEV_PERF_POLICY_TOTAL_BASE_CLOCKS,
            Self::Other(_) => return None,
        })
    }
}

/// A running total of the time for which the clocks were held down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ViolationTime {
    /// The total.
    pub total: Duration,
    /// When it was read.
    pub timestamp: SystemTime,
}

impl Default for ViolationTime {
    fn default() -> Self {
        Self { total: Duration::default(), timestamp: SystemTime::UNIX_EPOCH }
    }
}

/// What the monitor of the clocks has found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClockMonitorStatus {
    /// Whether it has found any fault.
    pub faulted: bool,
    /// The faults of each domain that has some.
    pub faults: Vec<ClockFault>,
}

/// The faults of one of the hardware's clock domains, which are not those of [`Clock`](super::Clock).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClockFault {
    /// A mask with one bit, whose position is the domain's id.
    pub domain_mask: u32,
    /// The faults, as bits that NVIDIA does not document.
    pub fault_mask: u32,
}

impl Device {
    /// The reasons that [`clock_events`](Self::clock_events) can give on this GPU.
    ///
    /// Calls [`nvmlDeviceGetSupportedClocksEventReasons`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetSupportedClocksEventReasons",
        alias = "nvmlDeviceGetSupportedClocksThrottleReasons",
        alias = "supported_throttle_reasons"
    )]
    pub fn supported_clock_events(&self) -> Result<ClockEvents> {
        get!(self, nvmlDeviceGetSupportedClocksEventReasons())
            .or_older(|| get!(self, nvmlDeviceGetSupportedClocksThrottleReasons()))
            .and_then(available_count)
            .map(ClockEvents)
    }

    /// For how long something has held the clocks down. Where the driver has dropped the function,
    /// this reads the matching field.
    ///
    /// Calls [`nvmlDeviceGetViolationStatus`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetViolationStatus", alias = "violation_status")]
    pub fn violation_time(&self, limiter: ClockLimiter) -> Result<ViolationTime> {
        get!(self, nvmlDeviceGetViolationStatus(limiter.raw()))
            .and_then(|time: sys::nvmlViolationTime_t| {
                let since_1970 = Duration::from_micros(time.referenceTime);
                Ok(ViolationTime {
                    total: Duration::from_nanos(available_count(time.violationTime)?),
                    timestamp: supported(SystemTime::UNIX_EPOCH.checked_add(since_1970))?,
                })
            })
            .or_older(|| {
                let field = self.field_value(FieldRequest::new(supported(limiter.field())?))?;
                Ok(ViolationTime {
                    total: Duration::from_nanos(supported(field.value.as_u64())?),
                    timestamp: field.time.unwrap_or_else(SystemTime::now),
                })
            })
    }

    /// The faults that the monitor of the clocks has found, from Ampere on. It needs root.
    ///
    /// Calls [`nvmlDeviceGetClkMonStatus`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetClkMonStatus")]
    pub fn clock_monitor_status(&self) -> Result<ClockMonitorStatus> {
        let status: sys::nvmlClkMonStatus_t = get!(self, nvmlDeviceGetClkMonStatus())?;
        let faults = status.clkMonList.iter().take(status.clkMonListSize as usize);
        let faults = faults.map(|fault| ClockFault {
            domain_mask: fault.clkApiDomain,
            fault_mask: fault.clkDomainFaultMask,
        });
        Ok(ClockMonitorStatus { faulted: status.bGlobalStatus != 0, faults: faults.collect() })
    }
}
