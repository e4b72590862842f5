//! How vGPUs take turns on an engine.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::base::Result;
use crate::base::error::OrOlder;
use crate::nvml::{Device, GpuInstance, sys};

coded_enum! {
    /// An engine that has a scheduler of its own.
    pub enum SchedulerEngine: u32 {
        /// Graphics and compute. On a whole GPU, old drivers know no other.
        Graphics = sys::NVML_VGPU_SCHEDULER_ENGINE_TYPE_GRAPHICS,
        /// The first video encoder.
        Encoder0 = sys::NVML_VGPU_SCHEDULER_ENGINE_TYPE_NVENC0,
        /// The second video encoder.
        Encoder1 = sys::NVML_VGPU_SCHEDULER_ENGINE_TYPE_NVENC1,
    }
}

coded_enum! {
    /// How an engine's time is divided.
    pub enum SchedulerPolicy: u32 {
        /// The driver does not know.
        Unknown = sys::NVML_VGPU_SCHEDULER_POLICY_UNKNOWN,
        /// Busy vGPUs get the time that idle ones leave.
        BestEffort = sys::NVML_VGPU_SCHEDULER_POLICY_BEST_EFFORT,
        /// Each running vGPU gets the same share.
        EqualShare = sys::NVML_VGPU_SCHEDULER_POLICY_EQUAL_SHARE,
        /// Each vGPU gets the share of its type, however many are running.
        FixedShare = sys::NVML_VGPU_SCHEDULER_POLICY_FIXED_SHARE,
    }
}

/// How a scheduler is set up. Under the best effort policy, only the policy has a meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchedulerState {
    /// How it divides the time.
    pub policy: SchedulerPolicy,
    /// The length of a turn, or `None` while nothing is scheduled.
    pub time_slice: Option<Duration>,
    /// The factor by which adaptive round robin averages its corrections to a turn, or `None` while
    /// that is off or nothing is scheduled.
    pub averaging_factor: Option<u32>,
}

/// The settings that the scheduler of a GPU's graphics engine accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchedulerCapabilities {
    /// The policies.
    pub policies: Vec<SchedulerPolicy>,
    /// The lengths of a fixed turn.
    pub time_slice: RangeInclusive<Duration>,
    /// The frequencies of adaptive round robin, or `None` if the GPU lacks it.
    pub frequency_hz: Option<RangeInclusive<u32>>,
    /// The averaging factors of adaptive round robin, or `None` if the GPU lacks it.
    pub averaging_factor: Option<RangeInclusive<u32>>,
}

impl Default for SchedulerCapabilities {
    fn default() -> Self {
        Self {
            policies: Vec::default(),
            time_slice: Duration::ZERO..=Duration::ZERO,
            frequency_hz: None,
            averaging_factor: None,
        }
    }
}

impl Device {
    /// How an engine's scheduler is set up, from Pascal on. With MIG on, ask each GPU instance.
    ///
    /// Calls [`nvmlDeviceGetVgpuSchedulerState_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpuMigration.html).
    #[doc(
        alias = "nvmlDeviceGetVgpuSchedulerState_v2",
        alias = "nvmlDeviceGetVgpuSchedulerState",
        alias = "vgpu_scheduler_state"
    )]
    pub fn vgpu_scheduler(&self, engine: SchedulerEngine) -> Result<SchedulerState> {
        let newest = get!(self, nvmlDeviceGetVgpuSchedulerState_v2(), request(engine)).map(state);
        engine.or_older_if_graphics(newest, || {
            let old: sys::nvmlVgpuSchedulerGetState_t =
                get!(self, nvmlDeviceGetVgpuSchedulerState())?;
            Ok(SchedulerState::from_v1(old.schedulerPolicy, old.arrMode, old.schedulerParams))
        })
    }

    /// The settings that the scheduler accepts, from Pascal on.
    ///
    /// Calls [`nvmlDeviceGetVgpuSchedulerCapabilities`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpuMigration.html).
    #[doc(alias = "nvmlDeviceGetVgpuSchedulerCapabilities")]
    pub fn vgpu_scheduler_capabilities(&self) -> Result<SchedulerCapabilities> {
        let raw: sys::nvmlVgpuSchedulerCapabilities_t =
            get!(self, nvmlDeviceGetVgpuSchedulerCapabilities())?;
        let policies = raw.supportedSchedulers.into_iter().map(SchedulerPolicy::from_raw);
        let adapts = raw.isArrModeSupported != 0;
        Ok(SchedulerCapabilities {
            policies: policies.filter(|&policy| policy != SchedulerPolicy::Unknown).collect(),
            time_slice: nanoseconds(raw.minTimeslice)..=nanoseconds(raw.maxTimeslice),
            frequency_hz: adapts.then_some(raw.minFrequencyForARR..=raw.maxFrequencyForARR),
            averaging_factor: adapts.then_some(raw.minAvgFactorForARR..=raw.maxAvgFactorForARR),
        })
    }
}

impl GpuInstance {
    /// How the scheduler of an engine in this GPU instance is set up, from Blackwell on.
    ///
    /// Calls [`nvmlGpuInstanceGetVgpuSchedulerState_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(
        alias = "nvmlGpuInstanceGetVgpuSchedulerState_v2",
        alias = "nvmlGpuInstanceGetVgpuSchedulerState"
    )]
    pub fn vgpu_scheduler(&self, engine: SchedulerEngine) -> Result<SchedulerState> {
        get!(self, nvmlGpuInstanceGetVgpuSchedulerState_v2(), request(engine)).map(state).or_older(
            || {
                let request = sys::nvmlVgpuSchedulerStateInfo_t {
                    engineId: engine.raw(),
                    ..Default::default()
                };
                let old = get!(self, nvmlGpuInstanceGetVgpuSchedulerState(), request)?;
                Ok(SchedulerState::from_v1(old.schedulerPolicy, old.arrMode, old.schedulerParams))
            },
        )
    }
}

impl SchedulerEngine {
    /// A GPU's older calls take no engine, so they can stand in only for the graphics engine.
    pub(super) fn or_older_if_graphics<T>(
        self,
        newest: Result<T>,
        older: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if self == Self::Graphics { newest.or_older(older) } else { newest }
    }
}

impl SchedulerState {
    pub(super) fn new(policy: u32, time_slice: u32, averaging_factor: u32) -> Self {
        Self {
            policy: SchedulerPolicy::from_raw(policy),
            time_slice: (time_slice != 0).then(|| nanoseconds(time_slice)),
            averaging_factor: (averaging_factor != 0).then_some(averaging_factor),
        }
    }

    pub(super) fn from_v1(
        policy: u32,
        mode: u32,
        parameters: sys::nvmlVgpuSchedulerParams_t,
    ) -> Self {
        // SAFETY: both members are plain numbers, and the union was zeroed before the driver wrote one.
        let (adaptive, fixed) =
            unsafe { (parameters.vgpuSchedDataWithARR, parameters.vgpuSchedData) };
        match mode {
            sys::NVML_VGPU_SCHEDULER_ARR_ENABLE => {
                Self::new(policy, adaptive.timeslice, adaptive.avgFactor)
            }
            _ => Self::new(policy, fixed.timeslice, 0),
        }
    }
}

fn request(engine: SchedulerEngine) -> sys::nvmlVgpuSchedulerStateInfo_v2_t {
    sys::nvmlVgpuSchedulerStateInfo_v2_t { engineId: engine.raw(), ..Default::default() }
}

fn state(raw: sys::nvmlVgpuSchedulerStateInfo_v2_t) -> SchedulerState {
    SchedulerState::new(raw.schedulerPolicy, raw.timeslice, raw.avgFactor)
}

fn nanoseconds(count: u32) -> Duration {
    Duration::from_nanos(count.into())
}
