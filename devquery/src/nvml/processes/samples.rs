//! Each process's use of every engine, with the time of each sample.

use std::time::SystemTime;

use super::percent;
use crate::base::Result;
use crate::base::error::OrOlder;
use crate::nvml::value::{micros_from_time, time_from_micros};
use crate::nvml::{Device, list, supported, sys};

/// One process's share of one sample period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProcessUtilizationSample {
    /// Its id, as in [`RunningProcess`](super::RunningProcess).
    pub pid: u32,
    /// When the sample was taken.
    pub time: SystemTime,
    /// Running kernels or drawing.
    pub gpu_percent: Option<u32>,
    /// Reading or writing device memory.
    pub memory_percent: Option<u32>,
    /// Encoding video.
    pub encoder_percent: Option<u32>,
    /// Decoding video.
    pub decoder_percent: Option<u32>,
    /// Decoding JPEG images, which older drivers do not report.
    pub jpeg_percent: Option<u32>,
    /// Computing optical flow, which older drivers do not report.
    pub ofa_percent: Option<u32>,
}

impl Default for ProcessUtilizationSample {
    fn default() -> Self {
        Self {
            pid: 0,
            time: SystemTime::UNIX_EPOCH,
            gpu_percent: None,
            memory_percent: None,
            encoder_percent: None,
            decoder_percent: None,
            jpeg_percent: None,
            ofa_percent: None,
        }
    }
}

impl Device {
    /// The samples of every process that was busy after `since`, from Maxwell on. Pass the newest
    /// time that you have seen, or `UNIX_EPOCH` for all that the driver has. MIG does not support it.
    ///
    /// Calls [`nvmlDeviceGetProcessesUtilizationInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetProcessesUtilizationInfo",
        alias = "nvmlDeviceGetProcessUtilization",
        alias = "process_utilization_stats"
    )]
    pub fn process_utilization_samples(
        &self,
        since: SystemTime,
    ) -> Result<Vec<ProcessUtilizationSample>> {
        supported((!self.is_mig_slice()).then_some(()))?;
        let records = self
            .process_utilization_info(since)
            .or_older(|| Ok(self.process_samples(since)?.iter().map(widen).collect()))?;
        // A record without a time was counted, but not written.
        let samples = records.iter().filter(|record| record.timeStamp != 0).map(|record| {
            Ok(ProcessUtilizationSample {
                pid: record.pid,
                time: time_from_micros(record.timeStamp)?,
                gpu_percent: percent(record.smUtil),
                memory_percent: percent(record.memUtil),
                encoder_percent: percent(record.encUtil),
                decoder_percent: percent(record.decUtil),
                jpeg_percent: percent(record.jpgUtil),
                ofa_percent: percent(record.ofaUtil),
            })
        });
        samples.collect()
    }

    fn process_utilization_info(
        &self,
        since: SystemTime,
    ) -> Result<Vec<sys::nvmlProcessUtilizationInfo_v1_t>> {
        list::read_samples(&mut |count, records| {
            let mut request = sys::nvmlProcessesUtilizationInfo_t {
                version: sys::nvmlProcessesUtilizationInfo_v1,
                processSamplesCount: *count,
                lastSeenTimeStamp: micros_from_time(since),
                procUtilArray: records,
            };
            let table = self.nvml().raw();
            // SAFETY: the handle is live, and the array has room for the count beside it.
            let outcome = unsafe {
                call!(table, nvmlDeviceGetProcessesUtilizationInfo(self.raw(), &mut request))
            };
            *count = request.processSamplesCount;
            outcome
        })
    }
}

/// The older record as the newer, with "not available" for the engines that it lacks.
fn widen(old: &sys::nvmlProcessUtilizationSample_t) -> sys::nvmlProcessUtilizationInfo_v1_t {
    sys::nvmlProcessUtilizationInfo_v1_t {
        timeStamp: old.timeStamp,
        pid: old.pid,
        smUtil: old.smUtil,
        memUtil: old.memUtil,
        encUtil: old.encUtil,
        decUtil: old.decUtil,
        jpgUtil: u32::MAX,
        ofaUtil: u32::MAX,
    }
}
