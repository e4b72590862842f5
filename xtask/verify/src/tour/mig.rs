//! MIG.

use devquery::nvml::{Device, GpuInstance};

use super::Tour;
use crate::visit;

/// Visits each getter of this topic, on the first of each profile, instance and slice.
pub fn getters(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.mig_mode());
    visit!(tour, gpu.is_mig_device_handle());
    if let Some([profile, ..]) = visit!(tour, gpu.gpu_instance_profiles()).as_deref() {
        visit!(tour, gpu.gpu_instance_profile(profile.id));
        visit!(tour, gpu.gpu_instance_placements(profile.id));
        visit!(tour, gpu.gpu_instance_capacity(profile.id));
    }
    if let Some([instance, ..]) = visit!(tour, gpu.gpu_instances()).as_deref() {
        of_instance(tour, gpu, instance);
    }
    let indices = visit!(tour, gpu.mig_devices().map(|all| Vec::from_iter(all.map(|it| it.0))));
    if let Some(&[index, ..]) = indices.as_deref()
        && let Some(slice) = visit!(tour, gpu.mig_device(index))
    {
        visit!(tour, slice.is_mig_device_handle());
        visit!(tour, slice.mig_parent());
        visit!(tour, slice.gpu_instance_id());
        visit!(tour, slice.compute_instance_id());
        visit!(tour, slice.mig_profile());
        visit!(tour, slice.mig_attributes());
    }
}

fn of_instance(tour: &mut Tour<'_>, gpu: &Device, instance: &GpuInstance) {
    if let Some(info) = visit!(tour, instance.info()) {
        visit!(tour, gpu.gpu_instance(info.id));
    }
    if let Some([profile, ..]) = visit!(tour, instance.compute_instance_profiles()).as_deref() {
        visit!(tour, instance.compute_instance_placements(profile.id));
        visit!(tour, instance.compute_instance_capacity(profile.id));
    }
    if let Some([compute, ..]) = visit!(tour, instance.compute_instances()).as_deref()
        && let Some(info) = visit!(tour, compute.info())
    {
        visit!(tour, instance.compute_instance(info.id));
    }
}
