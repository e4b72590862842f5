//! The turns that a scheduler has given lately.

use std::time::Duration;

use super::{SchedulerEngine, SchedulerState};
use crate::base::Result;
use crate::base::error::OrOlder;
use crate::nvml::shapes::Handle;
use crate::nvml::{Device, GpuInstance, sys};

/// A scheduler's latest turns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchedulerLog {
    /// How the scheduler is set up.
    pub state: SchedulerState,
    /// At most 200 turns. To miss none, ask five times a second or more.
    pub entries: Vec<SchedulerLogEntry>,
}

/// One turn of a run list, which is a vGPU's queue of work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchedulerLogEntry {
    /// Whose turn it was.
    pub run_list_id: u32,
    /// When the turn ended, on the scheduler's own clock.
    pub preempted_at: Duration,
    /// How long it lasted.
    pub run_time: Duration,
    /// How long it was meant to last, after corrections.
    pub target_time_slice: Duration,
    /// How long the run list has run in all.
    pub total_run_time: Duration,
    /// How long preempting the run list has taken in all.
    pub total_preemption_time: Duration,
    /// The run list's weight, which old drivers do not give.
    pub weight: Option<u32>,
}

impl Device {
    /// The latest turns on an engine, from Pascal on. With MIG on, ask each GPU instance.
    ///
    /// Calls [`nvmlDeviceGetVgpuSchedulerLog_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpuMigration.html).
    #[doc(alias = "nvmlDeviceGetVgpuSchedulerLog_v2", alias = "nvmlDeviceGetVgpuSchedulerLog")]
    pub fn vgpu_scheduler_log(&self, engine: SchedulerEngine) -> Result<SchedulerLog> {
        // SAFETY: the handle is live, and the call fills one struct.
        let newest = unsafe {
            read!(self.nvml().raw(), request(engine), out => nvmlDeviceGetVgpuSchedulerLog_v2(self.raw(), out))
        };
        engine.or_older_if_graphics(newest.map(|log| from_v2(&log)), || {
            let old: sys::nvmlVgpuSchedulerLog_t = get!(self, nvmlDeviceGetVgpuSchedulerLog())?;
            let state =
                SchedulerState::from_v1(old.schedulerPolicy, old.arrMode, old.schedulerParams);
            Ok(from_v1(state, &old.logEntries, old.entriesCount))
        })
    }
}

impl GpuInstance {
    /// The latest turns on an engine of this GPU instance, from Blackwell on.
    ///
    /// Calls [`nvmlGpuInstanceGetVgpuSchedulerLog_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(
        alias = "nvmlGpuInstanceGetVgpuSchedulerLog_v2",
        alias = "nvmlGpuInstanceGetVgpuSchedulerLog"
    )]
    pub fn vgpu_scheduler_log(&self, engine: SchedulerEngine) -> Result<SchedulerLog> {
        let table = self.library().raw();
        // SAFETY: the handle is live, and the call fills one struct.
        let newest = unsafe {
            read!(table, request(engine), out => nvmlGpuInstanceGetVgpuSchedulerLog_v2(self.handle(), out))
        };
        newest.map(|log| from_v2(&log)).or_older(|| {
            let request = sys::nvmlVgpuSchedulerLogInfo_t {
                version: sys::nvmlVgpuSchedulerLogInfo_v1,
                engineId: engine.raw(),
                ..Default::default()
            };
            // SAFETY: the handle is live, and the call fills one struct of the version that it names.
            let old = unsafe {
                read!(table, request, out => nvmlGpuInstanceGetVgpuSchedulerLog(self.handle(), out))
            }?;
            let state =
                SchedulerState::from_v1(old.schedulerPolicy, old.arrMode, old.schedulerParams);
            Ok(from_v1(state, &old.logEntries, old.entriesCount))
        })
    }
}

fn request(engine: SchedulerEngine) -> sys::nvmlVgpuSchedulerLogInfo_v2_t {
    sys::nvmlVgpuSchedulerLogInfo_v2_t { engineId: engine.raw(), ..Default::default() }
}

fn from_v2(log: &sys::nvmlVgpuSchedulerLogInfo_v2_t) -> SchedulerLog {
    let entries = log.logEntries.iter().take(log.entriesCount as usize);
    SchedulerLog {
        state: SchedulerState::new(log.schedulerPolicy, log.timeslice, log.avgFactor),
        entries: entries.map(entry).collect(),
    }
}

fn from_v1(
    state: SchedulerState,
    entries: &[sys::nvmlVgpuSchedulerLogEntry_t],
    count: u32,
) -> SchedulerLog {
    let entries = entries.iter().take(count as usize).map(|old| SchedulerLogEntry {
        run_list_id: old.swRunlistId,
        preempted_at: Duration::from_nanos(old.timestamp),
        run_time: Duration::from_nanos(old.timeRun),
        target_time_slice: Duration::from_nanos(old.targetTimeSlice),
        total_run_time: Duration::from_nanos(old.timeRunTotal),
        total_preemption_time: Duration::from_nanos(old.cumulativePreemptionTime),
        weight: None,
    });
    SchedulerLog { state, entries: entries.collect() }
}

fn entry(raw: &sys::nvmlVgpuSchedulerLogEntry_v2_t) -> SchedulerLogEntry {
    SchedulerLogEntry {
        run_list_id: raw.swRunlistId,
        preempted_at: Duration::from_nanos(raw.timestamp),
        run_time: Duration::from_nanos(raw.timeRun),
        target_time_slice: Duration::from_nanos(raw.targetTimeSlice),
        total_run_time: Duration::from_nanos(raw.timeRunTotal),
        total_preemption_time: Duration::from_nanos(raw.cumulativePreemptionTime),
        weight: Some(raw.weight),
    }
}
