//! Setting up a scheduler.

use std::time::Duration;

use crate::base::error::OrOlder;
use crate::base::{Error, ErrorKind, Result};
use crate::nvml::vgpu::{SchedulerEngine, SchedulerPolicy};
use crate::nvml::{Control, GpuInstanceControl, sys};

/// How a scheduler chooses the length of a turn.
/// [`vgpu_scheduler_capabilities`](crate::nvml::Device::vgpu_scheduler_capabilities) has the limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimeSlice {
    /// By adaptive round robin, which corrects each turn for those that overran.
    Adaptive {
        /// The scheduling frequency, or `None` for the driver's own.
        frequency_hz: Option<u32>,
        /// The factor by which corrections are averaged, or `None` for the driver's own.
        averaging_factor: Option<u32>,
    },
    /// Every turn has this length, or the driver's own for `None`. NVIDIA has deprecated this, and on a
    /// whole GPU only the graphics engine takes it.
    Fixed(Option<Duration>),
}

impl Default for TimeSlice {
    /// Adaptive round robin with the driver's own figures.
    fn default() -> Self {
        Self::Adaptive { frequency_hz: None, averaging_factor: None }
    }
}

impl Control {
    /// Sets up an engine's scheduler until the driver is unloaded, from Pascal on. The GPU must have no
    /// vGPU, and MIG must be off.
    ///
    /// Calls [`nvmlDeviceSetVgpuSchedulerState`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpuMigration.html).
    #[doc(
        alias = "nvmlDeviceSetVgpuSchedulerState",
        alias = "nvmlDeviceSetVgpuSchedulerState_v2",
        alias = "set_vgpu_scheduler_state"
    )]
    pub fn set_vgpu_scheduler(
        &self,
        engine: SchedulerEngine,
        policy: SchedulerPolicy,
        time_slice: TimeSlice,
    ) -> Result<()> {
        let older = || command!(self, nvmlDeviceSetVgpuSchedulerState(&mut time_slice.v1(policy)?));
        match time_slice.v2(engine, policy) {
            Some(mut state) => {
                let newest = command!(self, nvmlDeviceSetVgpuSchedulerState_v2(&mut state));
                engine.or_older_if_graphics(newest, older)
            }
            None if engine == SchedulerEngine::Graphics => older(),
            None => {
                let detail = "only a GPU's graphics engine takes a fixed time slice";
                Err(Error::new(ErrorKind::InvalidArgument, detail))
            }
        }
    }
}

impl GpuInstanceControl {
    /// Sets up the scheduler of an engine in this GPU instance for as long as the instance lasts, from
    /// Blackwell on. It must have no vGPU.
    ///
    /// Calls [`nvmlGpuInstanceSetVgpuSchedulerState`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(
        alias = "nvmlGpuInstanceSetVgpuSchedulerState",
        alias = "nvmlGpuInstanceSetVgpuSchedulerState_v2"
    )]
    pub fn set_vgpu_scheduler(
        &self,
        engine: SchedulerEngine,
        policy: SchedulerPolicy,
        time_slice: TimeSlice,
    ) -> Result<()> {
        let older = || {
            let old = time_slice.v1(policy)?;
            let mut state = sys::nvmlVgpuSchedulerState_t {
                engineId: engine.raw(),
                schedulerPolicy: old.schedulerPolicy,
                enableARRMode: old.enableARRMode,
                schedulerParams: old.schedulerParams,
                ..Default::default()
            };
            command!(self, nvmlGpuInstanceSetVgpuSchedulerState(&mut state))
        };
        match time_slice.v2(engine, policy) {
            Some(mut state) => {
                command!(self, nvmlGpuInstanceSetVgpuSchedulerState_v2(&mut state)).or_older(older)
            }
            None => older(),
        }
    }
}

/// In each struct, zero asks for the driver's own figure.
impl TimeSlice {
    /// The second version, which cannot hold a fixed time slice.
    fn v2(
        self,
        engine: SchedulerEngine,
        policy: SchedulerPolicy,
    ) -> Option<sys::nvmlVgpuSchedulerState_v2_t> {
        let Self::Adaptive { frequency_hz, averaging_factor } = self else { return None };
        Some(sys::nvmlVgpuSchedulerState_v2_t {
            engineId: engine.raw(),
            schedulerPolicy: policy.raw(),
            avgFactor: averaging_factor.unwrap_or(0),
            frequency: frequency_hz.unwrap_or(0),
        })
    }

    fn v1(self, policy: SchedulerPolicy) -> Result<sys::nvmlVgpuSchedulerSetState_t> {
        let mut state = sys::nvmlVgpuSchedulerSetState_t {
            schedulerPolicy: policy.raw(),
            ..Default::default()
        };
        match self {
            Self::Adaptive { frequency_hz, averaging_factor } => {
                state.enableARRMode = sys::NVML_VGPU_SCHEDULER_ARR_ENABLE;
                state.schedulerParams.vgpuSchedDataWithARR.avgFactor =
                    averaging_factor.unwrap_or(0);
                state.schedulerParams.vgpuSchedDataWithARR.frequency = frequency_hz.unwrap_or(0);
            }
            Self::Fixed(length) => {
                state.enableARRMode = sys::NVML_VGPU_SCHEDULER_ARR_DISABLE;
                state.schedulerParams.vgpuSchedData.timeslice =
                    nanoseconds(length.unwrap_or_default())?;
            }
        }
        Ok(state)
    }
}

fn nanoseconds(length: Duration) -> Result<u32> {
    length.as_nanos().try_into().map_err(|_| {
        let detail =
            format_args!("a time slice of {length:?} does not fit in 32 bits of nanoseconds");
        Error::new(ErrorKind::InvalidArgument, detail)
    })
}
