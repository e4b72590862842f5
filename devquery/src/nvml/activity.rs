//! GPU performance monitoring (GPM): what the engines did between two samples.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use super::sys::{self, nvmlGpmMetricId_t as Id};
use super::{Device, supported};
use crate::base::Result;

/// NVML wants samples more than 100 ms apart.
const WINDOW: Duration = Duration::from_millis(102);

/// Concurrent samples, even of different GPUs, have crashed NVML.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

const IDS: [Id; 5] = [
    Id::NVML_GPM_METRIC_GRAPHICS_UTIL,
    Id::NVML_GPM_METRIC_SM_UTIL,
    Id::NVML_GPM_METRIC_SM_OCCUPANCY,
    Id::NVML_GPM_METRIC_ANY_TENSOR_UTIL,
    Id::NVML_GPM_METRIC_DRAM_BW_UTIL,
];

/// What a GPU or a slice did in one window. A figure that it does not have is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    gpu: Device,
    gpu_instance: Option<u32>,
    /// Its `sample1` is the last one taken.
    request: Box<sys::nvmlGpmMetricsGet_t>,
    taken: Instant,
}

// SAFETY: the samples are buffers that only this value uses, and the other pointers are never read.
unsafe impl Send for ActivityMonitor {}

impl Device {
    /// Starts to measure activity. A slice gets that of its GPU instance.
    #[doc(alias = "nvmlGpmSampleGet", alias = "gpm")]
    pub fn activity_monitor(&self) -> Result<ActivityMonitor> {
        let (gpu, gpu_instance) = if self.is_mig_slice() {
            (self.mig_parent()?, Some(self.gpu_instance_id()?))
        } else {
            (self.clone(), None)
        };
        let support =
            sys::nvmlGpmSupport_t { version: sys::NVML_GPM_SUPPORT_VERSION, isSupportedDevice: 0 };
        // SAFETY: the handle is live, and the call fills one struct.
        let support = unsafe {
            read!(gpu.nvml().raw(), support, out => nvmlGpmQueryDeviceSupport(gpu.raw(), out))
        }?;
        supported((support.isSupportedDevice != 0).then_some(()))?;

        let mut monitor =
            ActivityMonitor { gpu, gpu_instance, request: Box::default(), taken: Instant::now() };
        for sample in [&mut monitor.request.sample1, &mut monitor.request.sample2] {
            // SAFETY: the call writes one handle, which `drop` frees.
            *sample = unsafe { read!(self.nvml().raw(), out => nvmlGpmSampleAlloc(out)) }?;
        }
        monitor.take_sample(monitor.request.sample1)?;
        Ok(monitor)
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
        self.take_sample(self.request.sample2)?;
        let request = &mut *self.request;
        (request.version, request.numMetrics) =
            (sys::NVML_GPM_METRICS_GET_VERSION, IDS.len() as u32);
        for (metric, id) in request.metrics.iter_mut().zip(IDS) {
            metric.metricId = id.0;
        }
        // SAFETY: both samples are filled. Older drivers have a shorter array at the same offset.
        let computed = unsafe { call!(self.gpu.nvml().raw(), nvmlGpmMetricsGet(request)) };
        (request.sample1, request.sample2) = (request.sample2, request.sample1);
        computed?;

        let [graphics_percent, sm_percent, sm_occupancy_percent, tensor_percent, dram_percent] =
            std::array::from_fn(|place| {
                let metric = &request.metrics[place];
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

    fn take_sample(&mut self, sample: sys::nvmlGpmSample_t) -> Result<()> {
        let _alone = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let (table, gpu) = (self.gpu.nvml().raw(), self.gpu.raw());
        // SAFETY: the handle is live, and the sample is one of this monitor's.
        unsafe {
            match self.gpu_instance {
                Some(instance) => call!(table, nvmlGpmMigSampleGet(gpu, instance, sample)),
                None => call!(table, nvmlGpmSampleGet(gpu, sample)),
            }
        }?;
        self.taken = Instant::now();
        Ok(())
    }
}

impl Drop for ActivityMonitor {
    fn drop(&mut self) {
        for sample in [self.request.sample1, self.request.sample2] {
            if !sample.is_null() {
                // SAFETY: the sample was allocated for this monitor, and is freed once.
                let _ = unsafe { call!(self.gpu.nvml().raw(), nvmlGpmSampleFree(sample)) };
            }
        }
    }
}

impl fmt::Debug for ActivityMonitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ActivityMonitor")
            .field("gpu", &self.gpu)
            .field("gpu_instance", &self.gpu_instance)
            .finish_non_exhaustive()
    }
}
