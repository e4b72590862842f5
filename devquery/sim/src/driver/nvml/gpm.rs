//! GPU performance monitoring.

use std::time::{Duration, Instant};

use super::{nvlink, prelude::*, registry::Token};
use crate::Counter;

/// Two samples must be further apart than this.
const REFRESH: Duration = Duration::from_millis(100);

/// When a sample was taken, and of which GPU or GPU instance.
pub(super) type Sample = Option<(Instant, &'static Device)>;

/// `nvmlGpmMetricsGet_t` up to its array, whose length depends on the caller's header.
#[derive(Clone, Copy)]
#[repr(C)]
struct Request {
    version: c_uint,
    count: c_uint,
    samples: [Token; 2],
}

fn take(sim: &Machine, device: &'static Device, sample: Token) -> Status {
    supported(device.gpu.gpm.as_ref())?;
    sim.nvml.samples.with(sample, |sample| *sample = Some((Instant::now(), device)))
}

fn metric(device: &Device, id: c_uint) -> Status<f64> {
    use nvmlGpmMetricId_t as Id;

    let gpu = device.gpu;
    let activity = device.slice.map_or(supported(gpu.gpm.as_ref())?, |slice| &slice.gpm);
    let pcie = |bytes: &Option<Counter>| {
        let bytes = supported(bytes.as_ref().filter(|_| device.slice.is_none()));
        bytes.map(|bytes| bytes.per_second as f64 / f64::from(1 << 20))
    };
    let linked = |kib: &Counter| {
        let links = nvlink::links(gpu).map(|links| links.filter(|link| !link.down).count());
        links.map(|links| kib.per_second as f64 * links as f64 / 1024.0)
    };
    Ok(match Id(id) {
        Id::NVML_GPM_METRIC_GRAPHICS_UTIL => activity.graphics,
        Id::NVML_GPM_METRIC_SM_UTIL => activity.sm,
        Id::NVML_GPM_METRIC_SM_OCCUPANCY => activity.occupancy,
        Id::NVML_GPM_METRIC_INTEGER_UTIL => activity.integer,
        Id::NVML_GPM_METRIC_ANY_TENSOR_UTIL => activity.tensor,
        Id::NVML_GPM_METRIC_DRAM_BW_UTIL => activity.dram,
        Id::NVML_GPM_METRIC_FP64_UTIL => activity.fp64,
        Id::NVML_GPM_METRIC_FP32_UTIL => activity.fp32,
        Id::NVML_GPM_METRIC_FP16_UTIL => activity.fp16,
        Id::NVML_GPM_METRIC_PCIE_TX_PER_SEC => pcie(&gpu.pcie.tx_bytes)?,
        Id::NVML_GPM_METRIC_PCIE_RX_PER_SEC => pcie(&gpu.pcie.rx_bytes)?,
        Id::NVML_GPM_METRIC_NVLINK_TOTAL_TX_PER_SEC => linked(&nvlink::counters(gpu)?.tx_kib)?,
        Id::NVML_GPM_METRIC_NVLINK_TOTAL_RX_PER_SEC => linked(&nvlink::counters(gpu)?.rx_kib)?,
        _ => supported(None)?,
    })
}

exports! {
    #[since(520)]
    fn nvmlGpmQueryDeviceSupport(sim, handle: Handle, info: Versioned<nvmlGpmSupport_t>) -> Status {
        let isSupportedDevice = handle.get(sim)?.gpm.is_some().into();
        info.update(NVML_GPM_SUPPORT_VERSION, |request| {
            Ok(nvmlGpmSupport_t { isSupportedDevice, ..request })
        })
    }

    #[since(520)]
    fn nvmlGpmSampleAlloc(sim, sample: Out<Token>) -> Status {
        sim.nvml.check()?;
        sim.nvml.samples.create(sample)
    }

    #[since(520)]
    fn nvmlGpmSampleFree(sim, sample: Token) -> Status {
        sim.nvml.check()?;
        sim.nvml.samples.free(sample)
    }

    /// Takes a MIG device from driver 615, whose header says so.
    #[since(520)]
    fn nvmlGpmSampleGet(sim, handle: Handle, sample: Token) -> Status {
        let device = if sim.branch() >= 615 { handle.gpu_or_slice(sim) } else { handle.device(sim) };
        take(sim, device?, sample)
    }

    #[since(525)]
    fn nvmlGpmMigSampleGet(sim, handle: Handle, instance: c_uint, sample: Token) -> Status {
        let parent = handle.device(sim)?;
        supported(parent.gpu.gpm.as_ref().and(parent.gpu.mig.as_ref()))?;
        let found = sim
            .slices_of(parent)
            .find(|device| device.slice.is_some_and(|slice| slice.gpu_instance == instance));
        take(sim, found.ok_or(Refusal::Invalid)?, sample)
    }

    #[since(520)]
    fn nvmlGpmMetricsGet(sim, request: Versioned<Request>) -> Status {
        sim.nvml.check()?;
        let Request { count, samples, .. } = request.read(NVML_GPM_METRICS_GET_VERSION)?;
        let [first, second] = samples.map(|token| {
            sim.nvml.samples.with(token, |sample| *sample)?.ok_or(Refusal::Invalid)
        });
        let ((start, device), (end, other)) = (first?, second?);
        if device.id != other.id
            || end.saturating_duration_since(start) <= REFRESH
            || count > nvmlGpmMetricId_t::NVML_GPM_METRIC_MAX.0
        {
            return Err(Refusal::Invalid);
        }
        let device = Handle::of(sim, device.id).gpu_or_slice(sim)?;
        #[allow(unsafe_code)]
        // SAFETY: in `nvmlGpmMetricsGet_t`, the metrics follow the members of `Request`.
        let entries = unsafe { request.tail::<nvmlGpmMetric_t>() };
        entries.update(count as usize, |_, entry| {
            entry.nvmlReturn = code(metric(device, entry.metricId).map(|value| entry.value = value));
            let is_traffic = entry.metricId >= nvmlGpmMetricId_t::NVML_GPM_METRIC_PCIE_TX_PER_SEC.0;
            entry.metricInfo.unit = if is_traffic { c"MiB/sec" } else { c"%" }.as_ptr().cast_mut();
        })
    }
}
