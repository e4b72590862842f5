//! The memory of a GPU for which NVML gives none.

use crate::base::{Reading, Reason};
use crate::host;
use crate::locate::Sysroot;
use crate::model::{Gpu, MemorySource, Metric};

const MEMORY: [Metric; 3] = [Metric::MemoryTotal, Metric::MemoryUsed, Metric::MemoryFree];

/// Fills in what the host or CUDA knows.
///
/// A GPU that shares the host's memory can have whatever the host has available. CUDA says which
/// GPUs do. If it was not asked, a whole GPU of which NVML knows no memory is taken to be one.
#[inline]
pub(super) fn fill(gpu: &mut Gpu, root: &Sysroot) {
    let lacks = |metric| gpu.metrics.get(metric).reason() == Some(Reason::NotSupported);
    let lacking = MEMORY.map(lacks);
    if lacking != [false; 3] {
        estimate(gpu, root, lacking);
    }
}

#[cold]
fn estimate(gpu: &mut Gpu, root: &Sysroot, lacking: [bool; 3]) {
    let by_nvml = gpu.nvml_index.get().is_some() && !gpu.has_mig_on() && !gpu.is_mig_slice();
    let shared = gpu.cuda.integrated.value().unwrap_or(by_nvml);
    let (total, free) = if shared { host::machine::memory(root) } else { (None, None) };
    let used = total.zip(free).map(|(total, free)| total.saturating_sub(free));
    let figures = [total.or(gpu.cuda.total_global_memory_bytes.value()), used, free];
    for ((metric, bytes), _) in MEMORY.into_iter().zip(figures).zip(lacking).filter(|it| it.1) {
        gpu.metrics.set(metric, Reading::if_supported(bytes.map(Into::into)));
    }
    gpu.memory_source = total.map(|_| MemorySource::SharedEstimate);
}
