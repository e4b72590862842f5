//! Any of GPM's metrics, between two samples.

use std::ffi::{CStr, c_char};

use super::GpmSample;
use crate::base::{Api, Error, ErrorKind, Result};
use crate::nvml::sys::{self, nvmlGpmMetricId_t as Id};
use crate::nvml::{Device, supported};

/// The length of the array in the oldest drivers' request.
const METRICS_PER_CALL: usize = 98;

/// One of GPM's metrics. The common ones have names here, and `GpmMetricId(number)` is any other of
/// [`sys::nvmlGpmMetricId_t`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GpmMetricId(pub u32);

impl GpmMetricId {
    /// The time in which any compute or graphics work ran.
    pub const GRAPHICS_PERCENT: Self = Self(Id::NVML_GPM_METRIC_GRAPHICS_UTIL.0);
    /// The multiprocessors that were busy.
    pub const SM_PERCENT: Self = Self(Id::NVML_GPM_METRIC_SM_UTIL.0);
    /// The warps that were resident, of the most that can be.
    pub const SM_OCCUPANCY_PERCENT: Self = Self(Id::NVML_GPM_METRIC_SM_OCCUPANCY.0);
    /// The time in which integer units worked.
    pub const INTEGER_PERCENT: Self = Self(Id::NVML_GPM_METRIC_INTEGER_UTIL.0);
    /// The time in which tensor cores worked.
    pub const TENSOR_PERCENT: Self = Self(Id::NVML_GPM_METRIC_ANY_TENSOR_UTIL.0);
    /// The memory bandwidth that was used.
    pub const DRAM_PERCENT: Self = Self(Id::NVML_GPM_METRIC_DRAM_BW_UTIL.0);
    /// The time in which double-precision units worked.
    pub const FP64_PERCENT: Self = Self(Id::NVML_GPM_METRIC_FP64_UTIL.0);
    /// The time in which single-precision units worked.
    pub const FP32_PERCENT: Self = Self(Id::NVML_GPM_METRIC_FP32_UTIL.0);
    /// The time in which half-precision units worked.
    pub const FP16_PERCENT: Self = Self(Id::NVML_GPM_METRIC_FP16_UTIL.0);
    /// What the GPU sent over PCIe.
    pub const PCIE_TX_MIB_PER_SECOND: Self = Self(Id::NVML_GPM_METRIC_PCIE_TX_PER_SEC.0);
    /// What the GPU received over PCIe.
    pub const PCIE_RX_MIB_PER_SECOND: Self = Self(Id::NVML_GPM_METRIC_PCIE_RX_PER_SEC.0);
    /// What the GPU sent over all NVLinks.
    pub const NVLINK_TX_MIB_PER_SECOND: Self = Self(Id::NVML_GPM_METRIC_NVLINK_TOTAL_TX_PER_SEC.0);
    /// What the GPU received over all NVLinks.
    pub const NVLINK_RX_MIB_PER_SECOND: Self = Self(Id::NVML_GPM_METRIC_NVLINK_TOTAL_RX_PER_SEC.0);
}

/// The value of one [`GpmMetricId`], with whatever the driver calls it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GpmMetric {
    /// The value, in the metric's unit.
    pub value: f64,
    /// The name of that unit.
    pub unit: Option<String>,
    /// A name that fits over a column.
    pub short_name: Option<String>,
    /// The full name.
    pub long_name: Option<String>,
}

impl Device {
    /// Takes a sample of the performance counters, from Hopper on. A slice gets those of its GPU
    /// instance.
    ///
    /// Calls [`nvmlGpmSampleAlloc`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlGpmFunctions.html).
    #[doc(alias = "nvmlGpmSampleAlloc", alias = "nvmlGpmSampleGet")]
    pub fn gpm_sample(&self) -> Result<GpmSample> {
        let (gpu, gpu_instance) = self.gpm_target()?;
        GpmSample::take(gpu, gpu_instance)
    }

    /// Takes a sample of one of this GPU's MIG GPU instances, which need not have a slice.
    ///
    /// Calls [`nvmlGpmMigSampleGet`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlGpmFunctions.html).
    #[doc(alias = "nvmlGpmMigSampleGet", alias = "gpm_mig_sample")]
    pub fn gpm_instance_sample(&self, gpu_instance_id: u32) -> Result<GpmSample> {
        GpmSample::take(self.clone(), Some(gpu_instance_id))
    }

    /// Whether GPM streams its counters, from Hopper on.
    ///
    /// Calls [`nvmlGpmQueryIfStreamingEnabled`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlGpmFunctions.html).
    #[doc(alias = "nvmlGpmQueryIfStreamingEnabled")]
    pub fn gpm_streaming_enabled(&self) -> Result<bool> {
        get!(self, nvmlGpmQueryIfStreamingEnabled()).map(|state: u32| state != 0)
    }
}

impl GpmSample {
    fn take(gpu: Device, gpu_instance: Option<u32>) -> Result<Self> {
        let mut sample = Self::allocate(gpu, gpu_instance)?;
        sample.retake()?;
        Ok(sample)
    }

    /// What happened between `earlier` and this sample, with each metric's own result, in their order.
    /// The two must be of the same GPU or instance, and more than 100 ms apart.
    ///
    /// ```
    /// use devquery::nvml::{Device, GpmMetricId};
    ///
    /// fn print_fp64_use(gpu: &Device) -> devquery::Result<()> {
    ///     let earlier = gpu.gpm_sample()?;
    ///     std::thread::sleep(std::time::Duration::from_secs(1));
    ///     for metric in gpu.gpm_sample()?.metrics_since(&earlier, &[GpmMetricId::FP64_PERCENT])? {
    ///         println!("{:.1} %", metric?.value);
    ///     }
    ///     Ok(())
    /// }
    /// ```
    ///
    /// Calls [`nvmlGpmMetricsGet`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlGpmFunctions.html).
    #[doc(alias = "nvmlGpmMetricsGet", alias = "gpm_metrics_get")]
    pub fn metrics_since(
        &self,
        earlier: &Self,
        ids: &[GpmMetricId],
    ) -> Result<Vec<Result<GpmMetric>>> {
        let origin = |of: &Self| (of.gpu.nvml().path(), of.gpu.raw(), of.gpu_instance);
        if origin(self) != origin(earlier) {
            let detail = "the two samples are of different devices";
            return Err(Error::new(ErrorKind::InvalidArgument, detail));
        }
        let mut request = Box::default();
        let mut metrics = Vec::with_capacity(ids.len());
        for ids in ids.chunks(METRICS_PER_CALL) {
            let answers = self.compare(earlier, ids.iter().map(|id| id.0), &mut request)?;
            // SAFETY: the driver has just filled these, and `self` keeps it loaded.
            metrics.extend(answers.iter().map(|answer| unsafe { GpmMetric::from_raw(answer) }));
        }
        Ok(metrics)
    }
}

impl GpmMetric {
    /// # Safety
    ///
    /// Each of the names is null or a terminated string.
    unsafe fn from_raw(raw: &sys::nvmlGpmMetric_t) -> Result<Self> {
        Error::from_code(Api::Nvml, "nvmlGpmMetricsGet", raw.nvmlReturn.0).map_or(Ok(()), Err)?;
        let text = |name: *mut c_char| {
            // SAFETY: by the caller's word, a name that is not null is a terminated string.
            (!name.is_null())
                .then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned())
        };
        Ok(Self {
            value: supported(raw.value.is_finite().then_some(raw.value))?,
            unit: text(raw.metricInfo.unit),
            short_name: text(raw.metricInfo.shortName),
            long_name: text(raw.metricInfo.longName),
        })
    }
}
