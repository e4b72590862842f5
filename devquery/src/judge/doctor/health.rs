//! The GPUs themselves.

use super::FindingKind::*;
use super::case::{fact, has_known_visibility, is_offered, parts};
use super::{Access, Case, Finding, FindingKind, Layer, Platform};
use crate::base::{ErrorKind, Reason};
use crate::model::{Gpu, LibraryState, Metric, Problem, Value};
use crate::nvml::FabricState;

/// What these rules read.
pub(crate) const METRICS: [Metric; 11] = [
    Metric::EccUncorrectedErrors,
    Metric::RemappedRowsPending,
    Metric::RemappedRowsFailed,
    Metric::RetiredPagesPending,
    Metric::FabricState,
    Metric::PersistenceMode,
    Metric::PcieWidth,
    Metric::PcieMaxWidth,
    Metric::ClockEventSoftwareThermal,
    Metric::ClockEventHardwareThermal,
    Metric::ClockEventPowerBrake,
];

/// A flag, the value that is wrong, and what that means.
type Flag = (Metric, bool, FindingKind, &'static str);

const ERRORS: [Flag; 3] = [
    (Metric::RemappedRowsPending, true, RemapPending, "a row waits to be remapped"),
    (Metric::RetiredPagesPending, true, RemapPending, "a page waits to be retired"),
    (Metric::RemappedRowsFailed, true, RemapFailed, "a remapping has failed"),
];

const WARNINGS: [Flag; 4] = [
    (Metric::PersistenceMode, false, PersistenceOff, "the driver lets go of it when idle"),
    (Metric::ClockEventSoftwareThermal, true, ThermalSlowdown, "the driver has cut its clocks"),
    (Metric::ClockEventHardwareThermal, true, ThermalSlowdown, "the hardware has cut its clocks"),
    (Metric::ClockEventPowerBrake, true, PowerBrake, "the power supply has asked for less draw"),
];

pub(super) fn check(case: Case<'_>) -> Vec<Finding> {
    let problems = case.inventory.problems.iter();
    let mut findings: Vec<_> = problems.filter_map(|problem| failure(case, problem)).collect();
    for gpu in case.inventory.gpus.iter().filter(|gpu| !gpu.is_denied()) {
        let has_failed = findings.iter().any(|finding| finding.names(gpu));
        findings.extend(readings(gpu));
        findings.extend(unread(gpu).filter(|_| !has_failed && case.lists_gpus()));
    }
    findings.extend(unlisted(case));
    findings
}

/// One reading that fails is a check that could not run, and not a sick GPU.
fn failure(case: Case<'_>, problem: &Problem) -> Option<Finding> {
    problem.device.as_ref()?;
    let mut gpus = case.inventory.gpus.iter();
    let gpu = gpus.find(|gpu| parts(gpu).any(|part| problem.is_about(part)));
    let is_mute = |gpu: &Gpu| {
        gpu.uuid.reason().is_some_and(Reason::is_failure)
            || gpu.metrics.iter().next().is_some()
                && gpu.metrics.iter().all(|(_, reading)| reading.get().is_none())
    };
    let kind = match problem.kind {
        ErrorKind::GpuLost => GpuLost,
        ErrorKind::TimedOut => GpuHung,
        ErrorKind::Crashed | ErrorKind::Hardware => GpuFailed,
        ErrorKind::HelperUnavailable => return None,
        _ if gpu.is_none_or(is_mute) => GpuFailed,
        _ => return None,
    };
    Some(gpu.into_iter().fold(Finding::error(kind, [fact(problem)]), Finding::about))
}

fn readings(gpu: &Gpu) -> Vec<Finding> {
    let number = |metric| gpu.metrics.integer(metric).value();
    let raised = |(metric, wrong, kind, fact): Flag| {
        (gpu.metrics.get(metric).value() == Some(&Value::Flag(wrong)))
            .then(|| Finding::of_gpu(kind, gpu, fact))
    };
    let ecc = number(Metric::EccUncorrectedErrors).filter(|&count| count > 0).map(|count| {
        Finding::of_gpu(EccErrors, gpu, format_args!("{count} since the driver was loaded"))
    });
    let fabric = (gpu.metrics.get(Metric::FabricState).value())
        .filter(|state| state.to_string() == FabricState::Failed.name())
        .map(|_| Finding::of_gpu(FabricManager, gpu, "it has failed to join the fabric"));
    let narrow = (number(Metric::PcieWidth).zip(number(Metric::PcieMaxWidth)))
        .filter(|(now, most)| (1..*most).contains(now))
        .map(|(now, most)| Finding::of_gpu(PcieNarrow, gpu, format_args!("x{now} of x{most}")));
    let warnings = WARNINGS.into_iter().filter_map(raised).chain(narrow).map(Finding::into_warning);
    ERRORS.into_iter().filter_map(raised).chain(ecc).chain(fabric).chain(warnings).collect()
}

/// The readings that a GPU may have, and did not give.
fn unread(gpu: &Gpu) -> Option<Finding> {
    let missing = METRICS.into_iter().chain([Metric::ComputeMode]).filter_map(|metric| {
        let reading = gpu.metrics.get(metric);
        (reading.get().is_none() && reading.reason() != Some(Reason::NotSupported))
            .then(|| format!("{} {reading}", metric.name()))
    });
    let missing: Vec<_> = missing.collect();
    let why = format!("{}: {}", gpu.label(), missing.join(", "));
    let remedy = "Run `devquery show -v` on the host, which says why.";
    (!missing.is_empty()).then(|| {
        Finding::skipped(Layer::Health, "some of a GPU's readings", why, remedy).about(gpu)
    })
}

/// GPUs that the module holds and this process may open, and that NVML leaves out all the same.
fn unlisted(case: Case<'_>) -> Option<Finding> {
    let evidence = case.on(Platform::Linux).filter(|evidence| !evidence.in_container())?;
    case.nvml().filter(|nvml| nvml.state == LibraryState::Ready)?;
    let gpus = &case.inventory.gpus;
    let bound = || evidence.bus_gpus().iter().filter(|gpu| gpu.driver.as_deref() == Some("nvidia"));
    let open = evidence.gpu_nodes().filter(|node| node.access == Access::Allowed).count();
    let lines = bound()
        .filter(|bound| gpus.iter().all(|gpu| gpu.pci_address.value() != Some(bound.pci_address)))
        .map(|gpu| format!("{} is bound to nvidia, and NVML does not list it", gpu.pci_address));
    (bound().count().min(open) > gpus.len()).then(|| Finding::error(GpuMissing, lines))
}

/// It counts whole GPUs that can be named, and under a mask only those that CUDA gives.
pub(super) fn shortfall(case: Case<'_>, expected: Option<u32>) -> Option<Finding> {
    let expected = expected?;
    if !case.lists_gpus() {
        let (why, remedy) = ("no library listed the GPUs", "Run `devquery doctor` on the host.");
        return Some(Finding::skipped(Layer::Health, "the number of GPUs", why, remedy));
    }
    let inventory = case.inventory;
    let answering = || inventory.gpus.iter().filter(|gpu| gpu.uuid.get().is_some());
    let masked = inventory.environment.mask.is_some();
    let is_left_out = |gpu: &&Gpu| masked && has_known_visibility(gpu) && !is_offered(gpu);
    let left_out = answering().filter(is_left_out).count();
    let found = answering().count() - left_out;
    let on_bus = case.on(Platform::Linux).and_then(|evidence| evidence.bus.as_ref());
    let lines = [
        Some(format!("expected {expected}, found {found}")),
        (left_out > 0).then(|| format!("CUDA_VISIBLE_DEVICES leaves out {left_out}")),
        on_bus.map(|gpus| format!("GPUs on the PCI bus: {}", gpus.len())),
    ];
    (found < expected as usize).then(|| Finding::error(TooFewGpus, lines.into_iter().flatten()))
}
