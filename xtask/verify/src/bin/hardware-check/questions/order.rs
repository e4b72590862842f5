//! How CUDA orders devices by default.

use devquery::{Gpu, Inventory};

use super::Facts;
use crate::outcome::{Attempt, Stop, list};

pub(super) fn ranking(host: &Inventory) -> Attempt<Facts> {
    let gpus = Vec::from_iter(host.visible().into_iter().filter(|device| !device.is_mig_slice()));
    if gpus.len() < 2 {
        return Err(Stop::absent("it needs two whole GPUs that CUDA lists"));
    }
    let describe = |gpu: &&Gpu| {
        let (cuda, name, address) = (&gpu.cuda, &gpu.name, gpu.pci_address);
        format!(
            "cuda:{} is {name} at {address}: capability {}, {} SMs at {} kHz",
            gpu.cuda_ordinal,
            gpu.compute_capability,
            cuda.multiprocessor_count,
            cuda.clock_rate_khz
        )
    };
    let mut facts = Facts::from_iter(gpus.iter().map(describe));
    let ties = gpus.iter().enumerate().flat_map(|(index, first)| {
        let alike = gpus[index + 1..].iter().filter(|second| second.name == first.name);
        alike.map(|second| first.pci_address.value() < second.pci_address.value())
    });
    let tie_rule = match ties.reduce(|all, one| all && one) {
        None => "No two are of one model, so there is no tie",
        Some(true) => "GPUs of one model keep PCI order",
        Some(false) => "GPUs of one model do NOT keep PCI order",
    };
    facts.push(tie_rule.into());
    Ok(facts)
}

pub(super) fn under_mig(host: &Inventory) -> Attempt<Facts> {
    super::mig::require_slices(host)?;
    let describe = |device: &Gpu| match device.is_mig_slice() {
        true => {
            let (gpu, compute) = (device.gpu_instance_id, device.compute_instance_id);
            format!("{} ({}, instances {gpu}/{compute})", device.label(), device.mig_profile)
        }
        false => device.label(),
    };
    let slices = host.gpus.iter().flat_map(|gpu| &gpu.mig);
    let unlisted = slices.filter(|slice| slice.cuda_ordinal.get().is_none());
    let listed = list(host.visible().into_iter().map(describe));
    Ok(vec![
        format!("Driver {} lists {listed}", host.driver.version),
        format!("Slices that it leaves out: {}", list(unlisted.map(describe))),
    ])
}
