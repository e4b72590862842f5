//! What each process has used over its life, which the driver keeps after it ends.

use std::time::{Duration, SystemTime};

use super::device::{available, available_count};
use super::sys;
use super::value::time_from_micros;
use crate::base::Result;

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
        })
    }
}
