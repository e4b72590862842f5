//! Virtual GPUs.

mod values;

use std::time::{Duration, SystemTime};

use devquery::NvmlIndex;
use devquery::nvml::vgpu::{
    DeviceCapability, PlacementMode, SchedulerEngine, SchedulerPolicy, TimeSlice,
};
use devquery::nvml::{Device, GpuInstance};
use devquery_sim::{Fault, Host};
use devquery_verify::{tour, visit};

const VERSION_MISMATCH: u32 = 25;
const ADAPTIVE: TimeSlice =
    TimeSlice::Adaptive { frequency_hz: Some(120), averaging_factor: Some(33) };
const FIXED: TimeSlice = TimeSlice::Fixed(Some(Duration::from_millis(2)));

/// Gives real values where a pattern would not parse.
fn host() -> Host {
    let host = Host::patterned()
        .answer("nvmlVgpuInstanceGetGpuPciId.vgpuPciId", "00000000:02:01.0")
        .answer(
            "nvmlVgpuTypeGetLicense.vgpuTypeLicenseString",
            "GRID-Virtual-PC,2.0;GRID-Virtual-WS,2.0",
        )
        .answer("nvmlVgpuInstanceGetLicenseInfo_v2.currentState", 5)
        .answer("nvmlDeviceGetGridLicensableFeatures_v4.gridLicensableFeatures[1].featureState", 0)
        .answer("nvmlGetVgpuCompatibility.vgpuVmCompatibility", 3)
        .answer("nvmlDeviceGetVgpuMetadata.pgpuVirtualizationCaps", 2)
        .answer("nvmlDeviceGetVgpuSchedulerState_v2.schedulerPolicy", 2);
    let host = expiring(host, "nvmlVgpuInstanceGetLicenseInfo_v2", [2024, 12, 14, 17, 16, 31]);
    expiring(host, "nvmlDeviceGetGridLicensableFeatures_v4", [2023, 5, 17, 13, 14, 18])
}

/// Makes `function` give a valid expiry.
fn expiring(host: Host, function: &str, date: [u32; 6]) -> Host {
    let fields = ["year", "month", "day", "hour", "min", "sec"].into_iter().zip(date);
    let fields = fields.chain([("status", 2)]);
    fields.fold(host, |host, (field, value)| host.answer(format!("{function}.{field}"), value))
}

/// A driver from before the newest version of each call.
fn old_host() -> Host {
    let missing = [
        "nvmlDeviceGetGridLicensableFeatures_v4",
        "nvmlDeviceGetVgpuInstancesUtilizationInfo",
        "nvmlDeviceGetVgpuProcessesUtilizationInfo",
        "nvmlDeviceGetVgpuSchedulerLog_v2",
        "nvmlDeviceGetVgpuSchedulerState_v2",
        "nvmlDeviceSetVgpuSchedulerState_v2",
        "nvmlGpuInstanceGetVgpuSchedulerLog_v2",
        "nvmlGpuInstanceGetVgpuSchedulerState_v2",
        "nvmlGpuInstanceSetVgpuSchedulerState_v2",
        "nvmlVgpuInstanceGetLicenseInfo_v2",
    ];
    missing.into_iter().fold(Host::patterned(), Host::without_symbol)
}

/// The GPU instance of the host's third GPU.
fn gpu_instance(gpu: &Device) -> GpuInstance {
    gpu.nvml().device(NvmlIndex(2)).unwrap().gpu_instance(2).unwrap()
}

#[test]
fn getters() {
    crate::snapshot("vgpu_getters", host(), tour::vgpu::getters);
}

#[test]
fn getters_of_a_gpu_instance() {
    crate::snapshot("vgpu_gpu_instance", host(), |tour, gpu| {
        tour::vgpu::gpu_instance_getters(tour, &gpu_instance(gpu), &gpu.nvml().vgpu_type(7));
    });
}

#[test]
fn setters() {
    use {SchedulerEngine::*, SchedulerPolicy::*};

    crate::snapshot("vgpu_setters", host(), |tour, gpu| {
        visit!(tour, gpu.nvml().control().set_vgpu_versions(3..=7));

        let control = gpu.control();
        visit!(tour, control.set_vgpu_heterogeneous_mode(true));
        visit!(tour, control.set_vgpu_capability(DeviceCapability::MiniQuarter, true));
        visit!(tour, control.set_vgpu_scheduler(Encoder0, EqualShare, ADAPTIVE));
        visit!(tour, control.set_vgpu_scheduler(Graphics, BestEffort, TimeSlice::default()));
        visit!(tour, control.set_vgpu_scheduler(Graphics, FixedShare, FIXED));
        visit!(tour, control.force_vgpu_gsp_unload());

        let vgpu = gpu.nvml().vgpu_instance(9).control();
        visit!(tour, vgpu.set_encoder_capacity_percent(100));
        visit!(tour, vgpu.clear_accounting());

        let part = gpu_instance(gpu).control();
        visit!(tour, part.set_vgpu_heterogeneous_mode(true));
        visit!(tour, part.set_vgpu_scheduler(Encoder1, FixedShare, ADAPTIVE));
        visit!(tour, part.set_vgpu_scheduler(Encoder0, EqualShare, FIXED));
    });
}

#[test]
fn an_old_driver_gets_the_older_calls() {
    use {SchedulerEngine::*, SchedulerPolicy::*};

    let host = old_host()
        // The simulator has today's layout, and only its first entry lies where the old one did.
        .answer("nvmlDeviceGetGridLicensableFeatures_v3.licensableFeaturesCount", 1)
        .answer("nvmlVgpuInstanceGetLicenseInfo.currentState", 0)
        .answer("nvmlDeviceGetVgpuSchedulerState.arrMode", 2)
        .answer("nvmlDeviceGetVgpuSchedulerLog.arrMode", 1)
        .answer("nvmlGpuInstanceGetVgpuSchedulerState.arrMode", 1)
        .answer("nvmlGpuInstanceGetVgpuSchedulerLog.arrMode", 2)
        .fault(
            Fault::on("nvmlDeviceGetVgpuTypeSupportedPlacements").code(VERSION_MISMATCH).times(2),
        )
        .fault(Fault::on("nvmlVgpuInstanceGetLicenseInfo").code(VERSION_MISMATCH).after(1))
        .answer("nvmlVgpuTypeGetMaxInstances.vgpuInstanceCount", 96);
    crate::snapshot("vgpu_old_driver", host, |tour, gpu| {
        let (vgpu_type, vgpu) = (gpu.nvml().vgpu_type(7), gpu.nvml().vgpu_instance(9));
        let since = SystemTime::UNIX_EPOCH + Duration::from_secs(1);
        visit!(tour, gpu.licensable_features());
        visit!(tour, vgpu.license());
        visit!(tour, vgpu.license());
        visit!(tour, gpu.supported_vgpu_placements(&vgpu_type, PlacementMode::Homogeneous));
        visit!(tour, gpu.supported_vgpu_placements(&vgpu_type, PlacementMode::Heterogeneous));
        visit!(tour, gpu.vgpu_utilization(since));
        visit!(tour, gpu.vgpu_process_utilization(since));
        visit!(tour, gpu.vgpu_scheduler(Graphics));
        visit!(tour, gpu.vgpu_scheduler_log(Graphics));
        visit!(tour, gpu.control().set_vgpu_scheduler(Graphics, EqualShare, ADAPTIVE));

        // A GPU's older calls would act on the graphics engine instead.
        visit!(tour, gpu.vgpu_scheduler(Encoder0));
        visit!(tour, gpu.vgpu_scheduler_log(Encoder0));
        visit!(tour, gpu.control().set_vgpu_scheduler(Encoder0, EqualShare, ADAPTIVE));

        let part = gpu_instance(gpu);
        visit!(tour, part.vgpu_scheduler(Encoder0));
        visit!(tour, part.vgpu_scheduler_log(Encoder1));
        visit!(tour, part.control().set_vgpu_scheduler(Encoder1, FixedShare, ADAPTIVE));
    });
}
