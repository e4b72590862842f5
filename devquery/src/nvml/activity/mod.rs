//! GPU performance monitoring (GPM): what the engines did between two samples.

#[cfg(feature = "control")]
mod control;
#[cfg(feature = "nvml-all")]
mod metrics;
mod sample;

use std::time::{Duration, Instant};
use std::{fmt, mem, thread};

#[cfg(feature = "nvml-all")]
pub use metrics::{GpmMetric, GpmMetricId};
#[cfg(feature = "nvml-all")]
pub use sample::GpmSample;

use super::sys::{self, nvmlGpmMetricId_t as Id};
use super::{Device, supported};
use crate::base::Result;

/// NVML wants samples more than 100 ms apart.
const WINDOW: Duration = Duration::from_millis(102);

const IDS: [Id; 5] = [
    Id::NVML_GPM_METRIC_GRAPHICS_UTIL,
    Id::NVML_GPM_METRIC_SM_UTIL,
    Id::NVML_GPM_METRIC_SM_OCCUPANCY,
    Id::NVML_GPM_METRIC_ANY_TENSOR_UTIL,
    Id::NVML_GPM_METRIC_DRAM_BW_UTIL,
];

/// What a GPU or a slice did in one window. A figure that it does not have is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Activity {
    /// The time in which any compute or graphics work ran.
    pub graphics_percent: Option<f64>,
    /// The multiprocessors that were busy.
    pub sm_percent: Option<f64>,
    /// The warps that were resident, of the most that can be.
    pub sm_occupancy_percent: Option<f64>,
    /// The time in which tensor cores worked.
    pub tensor_percent: Option<f64>,
    /// The memory bandwidth that was used.
    pub dram_percent: Option<f64>,
}

/// Measures [`Activity`], from Hopper on.
pub struct ActivityMonitor {
    last: sample::GpmSample,
    /// The buffer that the next sample goes into.
    spare: sample::GpmSample,
    request: Box<sys::nvmlGpmMetricsGet_t>,
    taken: Instant,
}

// SAFETY: the pointers that a call leaves in the request are never read.
unsafe impl Send for ActivityMonitor {}

impl Device {
    /// Starts to measure activity. A slice gets that of its GPU instance.
    ///
    /// Calls [`nvmlGpmSampleGet`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlGpmFunctions.html).
    #[doc(alias = "nvmlGpmSampleGet", alias = "gpm")]
    pub fn activity_monitor(&self) -> Result<ActivityMonitor> {
        let (gpu, gpu_instance) = self.gpm_target()?;
        supported(gpu.supports_gpm()?.then_some(()))?;
        let mut last = sample::GpmSample::allocate(gpu.clone(), gpu_instance)?;
        let spare = sample::GpmSample::allocate(gpu, gpu_instance)?;
        last.retake()?;
        Ok(ActivityMonitor { last, spare, request: Box::default(), taken: Instant::now() })
    }
}

impl ActivityMonitor {
    /// Whether [`read`](Self::read) would return at once.
    pub fn is_due(&self) -> bool {
        self.taken.elapsed() >= WINDOW
    }

    /// The activity since the last reading. It first waits until that is 100 ms old.
    pub fn read(&mut self) -> Result<Activity> {
        thread::sleep(WINDOW.saturating_sub(self.taken.elapsed()));
        self.spare.retake()?;
        self.taken = Instant::now();
        mem::swap(&mut self.last, &mut self.spare);
        let metrics = self.last.compare(&self.spare, IDS.map(|id| id.0), &mut self.request)?;

        let [graphics_percent, sm_percent, sm_occupancy_percent, tensor_percent, dram_percent] =
            std::array::from_fn(|place| {
                let metric = &metrics[place];
                (metric.nvmlReturn == sys::nvmlReturn_t::NVML_SUCCESS && metric.value.is_finite())
                    .then_some(metric.value)
            });
        Ok(Activity {
            graphics_percent,
            sm_percent,
            sm_occupancy_percent,
            tensor_percent,
            dram_percent,
        })
    }
}

impl fmt::Debug for ActivityMonitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ActivityMonitor")
            .field("gpu", &self.last.gpu)
            .field("gpu_instance", &self.last.gpu_instance)
            .finish_non_exhaustive()
    }
}
