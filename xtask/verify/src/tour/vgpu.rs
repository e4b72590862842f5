//! Virtual GPUs.

use std::time::{Duration, SystemTime};

use devquery::nvml::vgpu::{
    DeviceCapability, DriverCapability, PlacementMode, SchedulerEngine, TypeCapability,
    VgpuInstance, VgpuType,
};
use devquery::nvml::{Device, GpuInstance};

use super::Tour;
use crate::visit;

/// Visits each getter of this topic.
///
/// Where the GPU has no type or vGPU, their getters get the id 0, which the driver refuses.
pub fn getters(tour: &mut Tour<'_>, gpu: &Device) {
    let nvml = gpu.nvml();
    visit!(tour, nvml.has_vgpu_capability(DriverCapability::WarmUpdate));
    visit!(tour, nvml.vgpu_versions());
    device_getters(tour, gpu);

    visit!(tour, gpu.creatable_vgpu_types());
    let vgpu_type = first(visit!(tour, gpu.supported_vgpu_types())).unwrap_or(nvml.vgpu_type(0));
    type_getters(tour, gpu, &vgpu_type);

    let vgpu = first(visit!(tour, gpu.active_vgpus())).unwrap_or(nvml.vgpu_instance(0));
    instance_getters(tour, &vgpu);
    if let (Some(needs), Some(offers)) =
        (visit!(tour, vgpu.metadata()), visit!(tour, gpu.vgpu_metadata()))
    {
        visit!(tour, nvml.vgpu_compatibility(&needs, &offers));
    }

    if gpu.mig_mode().is_ok_and(|mode| mode.current)
        && let Some(gpu_instance) = first(gpu.gpu_instances().ok())
    {
        gpu_instance_getters(tour, &gpu_instance, &vgpu_type);
    }
}

fn first<T>(list: Option<Vec<T>>) -> Option<T> {
    list?.into_iter().next()
}

fn device_getters(tour: &mut Tour<'_>, gpu: &Device) {
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1);
    visit!(tour, gpu.licensable_features());
    visit!(tour, gpu.vgpu_host_mode());
    visit!(tour, gpu.vgpu_heterogeneous_mode());
    visit!(tour, gpu.has_vgpu_capability(DeviceCapability::HeterogeneousSizes));
    visit!(tour, gpu.vgpu_buffer_read_megabytes_per_second());
    visit!(tour, gpu.vgpu_buffer_write_megabytes_per_second());
    visit!(tour, gpu.vgpu_scheduler_capabilities());
    visit!(tour, gpu.vgpu_scheduler(SchedulerEngine::Graphics));
    visit!(tour, gpu.vgpu_scheduler_log(SchedulerEngine::Graphics));
    visit!(tour, gpu.vgpu_utilization(long_ago));
    visit!(tour, gpu.vgpu_process_utilization(long_ago));
    visit!(tour, gpu.vgpu_metadata_text());
}

fn type_getters(tour: &mut Tour<'_>, gpu: &Device, vgpu_type: &VgpuType) {
    visit!(tour, vgpu_type.name());
    visit!(tour, vgpu_type.class());
    visit!(tour, vgpu_type.pci_ids());
    visit!(tour, vgpu_type.gpu_instance_profile_id());
    visit!(tour, vgpu_type.memory_bytes());
    visit!(tour, vgpu_type.reserved_memory_bytes());
    visit!(tour, vgpu_type.gsp_heap_bytes());
    visit!(tour, vgpu_type.bar1_bytes());
    visit!(tour, vgpu_type.display_count());
    visit!(tour, vgpu_type.max_resolution(0));
    visit!(tour, vgpu_type.frame_rate_limit_fps());
    visit!(tour, vgpu_type.accepted_licenses());
    visit!(tour, vgpu_type.max_per_vm());
    visit!(tour, vgpu_type.max_per_gpu_instance());
    visit!(tour, vgpu_type.has_capability(TypeCapability::GpuDirect));
    visit!(tour, gpu.max_vgpus(vgpu_type));
    visit!(tour, gpu.supported_vgpu_placements(vgpu_type, PlacementMode::Heterogeneous));
    visit!(tour, gpu.supported_vgpu_placements(vgpu_type, PlacementMode::Homogeneous));
    visit!(tour, gpu.creatable_vgpu_placements(vgpu_type));
}

fn instance_getters(tour: &mut Tour<'_>, vgpu: &VgpuInstance) {
    visit!(tour, vgpu.vgpu_type());
    visit!(tour, vgpu.uuid());
    visit!(tour, vgpu.mdev_uuid());
    visit!(tour, vgpu.vm_id());
    visit!(tour, vgpu.guest_driver_version());
    visit!(tour, vgpu.guest_pci_address());
    visit!(tour, vgpu.gpu_instance_id());
    visit!(tour, vgpu.placement_id());
    visit!(tour, vgpu.memory_used_bytes());
    visit!(tour, vgpu.runtime_state_bytes());
    visit!(tour, vgpu.frame_rate_limit_fps());
    visit!(tour, vgpu.ecc_mode());
    visit!(tour, vgpu.license());
    visit!(tour, vgpu.encoder_capacity_percent());
    visit!(tour, vgpu.encoder_stats());
    visit!(tour, vgpu.encoder_sessions());
    visit!(tour, vgpu.fbc_stats());
    visit!(tour, vgpu.fbc_sessions());
    visit!(tour, vgpu.accounting_mode());
    let pid = first(visit!(tour, vgpu.accounting_pids())).unwrap_or(1);
    visit!(tour, vgpu.accounting_stats(pid));
}

/// Visits the getters of a GPU instance, which [`getters`] reaches only where MIG is on.
pub fn gpu_instance_getters(tour: &mut Tour<'_>, gpu_instance: &GpuInstance, vgpu_type: &VgpuType) {
    visit!(tour, gpu_instance.creatable_vgpu_types());
    visit!(tour, gpu_instance.active_vgpus());
    visit!(tour, gpu_instance.vgpu_heterogeneous_mode());
    visit!(tour, gpu_instance.creatable_vgpu_placements(vgpu_type));
    visit!(tour, gpu_instance.vgpu_scheduler(SchedulerEngine::Graphics));
    visit!(tour, gpu_instance.vgpu_scheduler_log(SchedulerEngine::Graphics));
}
