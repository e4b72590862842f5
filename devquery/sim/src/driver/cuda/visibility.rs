//! `CUDA_DEVICE_ORDER`, `CUDA_VISIBLE_DEVICES`, and which MIG devices a process gets.

use std::{cmp::Reverse, ptr};

use super::prelude::*;
use crate::Driver;

type Listed = &'static Device;

/// The first driver branch that shows a process more than one MIG device, and how many.
const MANY_SLICES: u32 = 570;
const MOST_SLICES: usize = 64;

/// The devices that CUDA shows, by ordinal.
pub(super) fn list(sim: &Machine, mask: Option<&str>, order: Option<&str>) -> Status<Vec<Listed>> {
    let many = sim.host.driver.as_ref().and_then(Driver::branch) >= Some(MANY_SLICES);
    let mut gpus: Vec<_> = sim.devices.iter().filter(|device| !device.gpu.denied).collect();
    gpus.sort_by_key(|device| device.address);
    if order != Some("PCI_BUS_ID") {
        gpus.sort_by_key(|device| Reverse(device.gpu.speed_rank));
    }
    let per_gpu = if many { usize::MAX } else { 1 };
    let numbered = one_per_instance(gpus.iter().flat_map(|gpu| usable(sim, gpu).take(per_gpu)));
    let chosen = match mask {
        None => numbered,
        Some(mask) if ["GPU-", "MIG-"].iter().any(|kind| mask.trim_start().starts_with(kind)) => {
            select(mask, |entry| by_uuid(sim, entry))?
        }
        Some(mask) => select(mask, |entry| by_number(&numbered, entry))?,
    };
    let visible = match chosen.iter().find(|device| device.slice.is_some()) {
        Some(&first) if !many => vec![first],
        _ => one_per_instance(chosen),
    };
    if visible.is_empty() || sim.host.driver.is_none() {
        return Err(CUresult::CUDA_ERROR_NO_DEVICE.into());
    }
    Ok(visible)
}

/// The device itself, or the slices of a GPU in MIG mode.
fn usable(sim: &Machine, device: Listed) -> impl Iterator<Item = Listed> {
    let split = device.slice.is_none() && device.gpu.mig.is_some();
    (!split).then_some(device).into_iter().chain(sim.slices_of(device).filter(move |_| split))
}

/// Keeps whole GPUs, and the first compute instance of each GPU instance.
fn one_per_instance(devices: impl IntoIterator<Item = Listed>) -> Vec<Listed> {
    let mut instances = Vec::new();
    let keep = |device: &Listed| {
        let Some(slice) = device.slice else { return true };
        let instance = (device.index, slice.gpu_instance);
        let fresh = instances.len() < MOST_SLICES && !instances.contains(&instance);
        instances.extend(fresh.then_some(instance));
        fresh
    };
    devices.into_iter().filter(keep).collect()
}

/// A bad entry ends the list, and a repeat before that voids it.
fn select(mask: &str, find: impl Fn(&str) -> Option<Listed>) -> Status<Vec<Listed>> {
    let mut visible: Vec<Listed> = Vec::new();
    for device in mask.split(',').map_while(|entry| find(entry.trim())) {
        if visible.iter().any(|&earlier| ptr::eq(earlier, device)) {
            return Err(CUresult::CUDA_ERROR_INVALID_DEVICE.into());
        }
        visible.push(device);
    }
    Ok(visible)
}

/// Reads a signed decimal number, and ignores what follows it.
fn by_number(numbered: &[Listed], entry: &str) -> Option<Listed> {
    let digits = entry.strip_prefix(['+', '-']).unwrap_or(entry);
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let number: i64 = entry[..entry.len() - rest.len()].parse().ok()?;
    numbered.get(usize::try_from(number).ok()?).copied()
}

/// Takes a prefix that only one UUID has, or a whole `MIG-GPU-` name. A GPU in MIG mode stands for
/// its first slice.
fn by_uuid(sim: &Machine, entry: &str) -> Option<Listed> {
    let is_named = |device: &Listed| {
        if entry.starts_with("MIG-GPU-") {
            device.old_uuid_text.as_deref() == Some(entry)
        } else {
            entry.len() > "GPU-".len() && device.uuid_text.starts_with(entry)
        }
    };
    let mut found = sim.all().filter(|device| !device.gpu.denied).filter(is_named);
    match (found.next(), found.next()) {
        (Some(device), None) => usable(sim, device).next(),
        _ => None,
    }
}
