//! The mask, the order and each GPU's modes.

use super::FindingKind::*;
use super::case::{has_known_visibility, is_offered};
use super::{Case, Finding, Layer};
use crate::base::{ErrorKind, Reading};
use crate::cuda::ComputeMode;
use crate::judge::Doubt;
use crate::model::{Gpu, Metric, Process};
use crate::nvml::processes::ProcessKind;

pub(super) fn check(case: Case<'_>) -> Vec<Finding> {
    let mut findings: Vec<_> = mask(case).into_iter().chain(order(case)).collect();
    for gpu in &case.inventory.gpus {
        findings.extend(empty_mig(case, gpu));
        findings.extend(compute_mode(case, gpu));
    }
    findings
}

fn mask(case: Case<'_>) -> Option<Finding> {
    let inventory = case.inventory;
    let mask = inventory.environment.mask.as_deref()?;
    let shown: String = mask.chars().take(400).collect();
    let value = [format!("CUDA_VISIBLE_DEVICES is {shown:?}")];
    // A driver that took more of the mask than expected has the last word.
    if case.hides_all(Some(mask)) && inventory.cuda_device_count.unwrap_or(0) == 0 {
        let fault = inventory.predict(Some(mask), inventory.environment.device_order).mask_fault();
        let fault = fault.unwrap_or_else(|| "an empty list names no device".to_owned());
        return Some(Finding::error(MaskHidesAll, value).and([fault]));
    }
    let fault = inventory.problems.iter().find(|problem| problem.kind == ErrorKind::Mask)?;
    Some(Finding::error(MaskCut, value).and([fault.message.clone()]).into_warning())
}

/// It looks at the unmasked order, since that is what a mask's numbers count.
fn order(case: Case<'_>) -> Option<Finding> {
    let inventory = case.inventory;
    let unmasked = inventory.predict(None, inventory.environment.device_order);
    if matches!(unmasked.doubt, Some(Doubt::IncompleteInventory | Doubt::UnknownOrder)) {
        return None;
    }
    let whole = || unmasked.devices.iter().enumerate().filter(|(_, gpu)| !gpu.is_mig_slice());
    let sorted = whole().filter_map(|(_, gpu)| gpu.nvml_index.value()).is_sorted();
    let lines = whole().map(|(ordinal, gpu)| {
        format!("with no mask, cuda:{ordinal} is {} ({})", gpu.label(), gpu.name)
    });
    (!sorted).then(|| Finding::error(OrderDiffers, lines).into_warning())
}

fn empty_mig(case: Case<'_>, gpu: &Gpu) -> Option<Finding> {
    let inventory = case.inventory;
    let unread = inventory.problems.iter().any(|problem| problem.is_about(gpu));
    if !gpu.has_mig_on() || !gpu.mig.is_empty() || unread {
        return None;
    }
    let others = !inventory.predict(None, inventory.environment.device_order).devices.is_empty();
    let fact = "MIG is on, and this process sees no instance";
    let finding = Finding::of_gpu(MigWithoutInstance, gpu, fact);
    Some(finding.warning_if(others && inventory.environment.mask.is_some()))
}

/// The mode of a GPU that the mask leaves out stands in nobody's way here.
fn compute_mode(case: Case<'_>, gpu: &Gpu) -> Option<Finding> {
    let environment = &case.inventory.environment;
    let mode = gpu.metrics.get(Metric::ComputeMode).get()?.to_string();
    let finding = if mode == ComputeMode::Prohibited.name() {
        Finding::of_gpu(ComputeProhibited, gpu, "the compute mode is prohibited")
    } else if mode == ComputeMode::ExclusiveProcess.name() && !gpu.has_mig_on() {
        let Reading::Value(processes) = &gpu.processes else {
            let why = format!(
                "{}: its processes are {}",
                gpu.label(),
                gpu.processes.as_ref().map(Vec::len)
            );
            let what = "whether a GPU in exclusive mode is held";
            return Some(
                Finding::skipped(Layer::Settings, what, why, "Run `devquery ps` as root.")
                    .about(gpu),
            );
        };
        // An MPS server holds the GPU in order to share it.
        if environment.mps || processes.iter().any(is_of_mps) {
            return None;
        }
        let holder =
            processes.iter().find(|process| process.kinds.contains(&ProcessKind::Compute))?;
        Finding::of_gpu(ExclusiveAndHeld, gpu, format_args!("pid {} holds it", holder.pid))
    } else {
        return None;
    };
    let left_out = environment.mask.is_some() && has_known_visibility(gpu) && !is_offered(gpu);
    Some(finding.warning_if(left_out))
}

fn is_of_mps(process: &Process) -> bool {
    process.kinds.contains(&ProcessKind::Mps)
        || process.name.get().is_some_and(|name| name.ends_with("nvidia-cuda-mps-server"))
}
