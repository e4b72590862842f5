//! What each process has used over its life, which the driver keeps after it ends.

#[cfg(feature = "control")]
mod control;

use std::time::{Duration, SystemTime};

use super::device::{available, available_count, enabled};
use super::value::time_from_micros;
use super::{Device, sys};
use crate::base::Result;
use crate::base::error::OrOlder;

/// What one process has used since it started. A figure that the GPU does not have is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AccountingStats {
    /// Whether the process still runs.
    pub is_running: bool,
    /// When it started.
    pub started: Option<SystemTime>,
    /// How long its compute context was active. The driver says so only once the process has ended.
    pub active_time: Option<Duration>,
    /// The share of its life in which a kernel ran.
    pub gpu_percent: Option<u32>,
    /// The share of its life in which memory was read or written.
    pub memory_percent: Option<u32>,
    /// The most memory that it held.
    pub max_memory_bytes: Option<u64>,
    /// The samples behind the percentages, which only the newest drivers give.
    pub sums: Option<AccountingSums>,
}

/// The sums of a process's samples. Two readings give its mean use between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AccountingSums {
    /// How many samples there have been since it started.
    pub sample_count: u32,
    /// The sum of their shares of the GPU's time.
    pub gpu_percent_hundredths: u64,
    /// The sum of their shares of the memory's bandwidth.
    pub memory_percent_hundredths: u64,
}

impl AccountingStats {
    pub(crate) fn from_raw(raw: &sys::nvmlAccountingStats_t) -> Result<Self> {
        let is_running = raw.isRunning != 0;
        Ok(Self {
            is_running,
            started: (raw.startTime != 0).then(|| time_from_micros(raw.startTime)).transpose()?,
            active_time: (!is_running || raw.time != 0).then(|| Duration::from_millis(raw.time)),
            gpu_percent: available(raw.gpuUtilization).ok(),
            memory_percent: available(raw.memoryUtilization).ok(),
            max_memory_bytes: available_count(raw.maxMemoryUsage).ok(),
            sums: None,
        })
    }

    fn from_v2(raw: &sys::nvmlAccountingStats_v2_t) -> Result<Self> {
        let common = Self::from_raw(&sys::nvmlAccountingStats_t {
            gpuUtilization: raw.gpuUtilization,
            memoryUtilization: raw.memoryUtilization,
            maxMemoryUsage: raw.maxMemoryUsage,
            time: raw.time,
            startTime: raw.startTime,
            isRunning: raw.isRunning,
            ..Default::default()
        })?;
        let sums = AccountingSums {
            sample_count: raw.sampleCount,
            gpu_percent_hundredths: raw.sumGpuUtil,
            memory_percent_hundredths: raw.sumFbUtil,
        };
        Ok(Self { sums: Some(sums), ..common })
    }
}

impl Device {
    /// Whether accounting is on, from Kepler on. The other accounting getters are unsupported while
    /// it is off.
    ///
    /// Calls [`nvmlDeviceGetAccountingMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlAccountingStats.html).
    #[doc(alias = "nvmlDeviceGetAccountingMode", alias = "is_accounting_enabled")]
    pub fn accounting_mode(&self) -> Result<bool> {
        get!(self, nvmlDeviceGetAccountingMode()).and_then(enabled)
    }

    /// How many processes the driver remembers before it forgets the oldest.
    ///
    /// Calls [`nvmlDeviceGetAccountingBufferSize`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlAccountingStats.html).
    #[doc(alias = "nvmlDeviceGetAccountingBufferSize")]
    pub fn accounting_buffer_size(&self) -> Result<u32> {
        get!(self, nvmlDeviceGetAccountingBufferSize())
    }

    /// The processes that have an account, whether they still run or not.
    ///
    /// Calls [`nvmlDeviceGetAccountingPids`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlAccountingStats.html).
    #[doc(alias = "nvmlDeviceGetAccountingPids")]
    pub fn accounting_pids(&self) -> Result<Vec<u32>> {
        get_list!(self, nvmlDeviceGetAccountingPids(), 0)
    }

    /// The account of the last process that had this id.
    ///
    /// Calls [`nvmlDeviceGetAccountingStats_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlAccountingStats.html).
    #[doc(
        alias = "nvmlDeviceGetAccountingStats_v2",
        alias = "nvmlDeviceGetAccountingStats",
        alias = "accounting_stats_for"
    )]
    pub fn accounting_stats(&self, pid: u32) -> Result<AccountingStats> {
        let request = sys::nvmlAccountingStats_v2_t { pid, ..Default::default() };
        get!(self, nvmlDeviceGetAccountingStats_v2(), request)
            .and_then(|raw| AccountingStats::from_v2(&raw))
            .or_older(|| AccountingStats::from_raw(&get!(self, nvmlDeviceGetAccountingStats(pid))?))
    }
}
