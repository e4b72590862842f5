//! A snapshot of GPM's counters, and the calls that must not run in parallel.

#![cfg_attr(not(feature = "nvml-all"), allow(unreachable_pub, reason = "that feature exports it"))]

use std::sync::{Mutex, PoisonError};

use crate::base::Result;
use crate::nvml::{Device, sys};

/// Concurrent samples, even of different GPUs, have crashed NVML. Comparing two uses the same state.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// The performance counters of a GPU or a MIG GPU instance at one moment. Dropping it frees the
/// driver's buffer.
#[derive(Debug)]
pub struct GpmSample {
    pub(super) gpu: Device,
    pub(super) gpu_instance: Option<u32>,
    raw: sys::nvmlGpmSample_t,
}

// SAFETY: the buffer is valid throughout the process, and only this value refers to it.
unsafe impl Send for GpmSample {}
// SAFETY: shared references reach the buffer only under `ONE_AT_A_TIME`.
unsafe impl Sync for GpmSample {}

impl GpmSample {
    /// Makes an empty buffer, which `retake` must fill before it is compared.
    pub(super) fn allocate(gpu: Device, gpu_instance: Option<u32>) -> Result<Self> {
        let raw = get_system!(gpu.nvml(), nvmlGpmSampleAlloc())?;
        Ok(Self { gpu, gpu_instance, raw })
    }

    /// Replaces the counters with those of now, in the same buffer.
    ///
    /// Calls [`nvmlGpmMigSampleGet`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlGpmFunctions.html).
    #[doc(alias = "nvmlGpmMigSampleGet", alias = "nvmlGpmSampleGet")]
    pub fn retake(&mut self) -> Result<()> {
        let _alone = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let (table, gpu) = (self.gpu.nvml().raw(), self.gpu.raw());
        // SAFETY: the handle and the buffer are live, and belong to this library.
        unsafe {
            match self.gpu_instance {
                Some(instance) => call!(table, nvmlGpmMigSampleGet(gpu, instance, self.raw)),
                None => call!(table, nvmlGpmSampleGet(gpu, self.raw)),
            }
        }
    }

    /// Computes the metrics `ids` from `earlier` to this sample, and returns them as a part of
    /// `request`. Both samples must be filled, and of one library.
    pub(super) fn compare<'a>(
        &self,
        earlier: &Self,
        ids: impl IntoIterator<Item = u32>,
        request: &'a mut sys::nvmlGpmMetricsGet_t,
    ) -> Result<&'a [sys::nvmlGpmMetric_t]> {
        let mut count = 0;
        for (metric, id) in request.metrics.iter_mut().zip(ids) {
            *metric = sys::nvmlGpmMetric_t {
                metricId: id,
                nvmlReturn: sys::nvmlReturn_t::NVML_ERROR_NOT_SUPPORTED,
                ..Default::default()
            };
            count += 1;
        }
        (request.version, request.numMetrics) = (sys::NVML_GPM_METRICS_GET_VERSION, count);
        (request.sample1, request.sample2) = (earlier.raw, self.raw);
        let _alone = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: both buffers are live, and the array holds `numMetrics`. Older drivers have a
        // shorter array at the same offset.
        unsafe { call!(self.gpu.nvml().raw(), nvmlGpmMetricsGet(request)) }?;
        Ok(&request.metrics[..count as usize])
    }
}

impl Drop for GpmSample {
    fn drop(&mut self) {
        // SAFETY: the buffer is live, and is not used again. There is nobody to tell of a failure.
        let _ = unsafe { call!(self.gpu.nvml().raw(), nvmlGpmSampleFree(self.raw)) };
    }
}

impl Device {
    /// Whether the GPU has performance monitoring (GPM), as Hopper and later do. A slice answers for
    /// its GPU.
    ///
    /// Calls [`nvmlGpmQueryDeviceSupport`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlGpmFunctions.html).
    #[doc(alias = "nvmlGpmQueryDeviceSupport", alias = "gpm_support")]
    pub fn supports_gpm(&self) -> Result<bool> {
        if self.is_mig_slice() {
            return self.mig_parent()?.supports_gpm();
        }
        let support =
            sys::nvmlGpmSupport_t { version: sys::NVML_GPM_SUPPORT_VERSION, isSupportedDevice: 0 };
        // SAFETY: the handle is live, and the call fills one struct.
        let support = unsafe {
            read!(self.nvml().raw(), support, out => nvmlGpmQueryDeviceSupport(self.raw(), out))
        }?;
        Ok(support.isSupportedDevice != 0)
    }

    /// The whole GPU, and for a slice the id of its GPU instance.
    pub(super) fn gpm_target(&self) -> Result<(Self, Option<u32>)> {
        if self.is_mig_slice() {
            Ok((self.mig_parent()?, Some(self.gpu_instance_id()?)))
        } else {
            Ok((self.clone(), None))
        }
    }
}
