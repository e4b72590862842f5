//! Sentinels, dates, bad arguments and counts that cannot be trusted.

use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime};

use devquery::ErrorKind;
use devquery::nvml::LicenseExpiry;
use devquery::nvml::vgpu::{
    GpuMetadata, SchedulerEngine, SchedulerPolicy, TimeSlice, VgpuMetadata,
};
use devquery_sim::{Fault, Host};

use super::{FIXED, VERSION_MISMATCH, expiring};
use crate::open;

const FEATURES: &str = "nvmlDeviceGetGridLicensableFeatures_v4";

fn kind<T>(result: devquery::Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

fn expiry(host: &Host) -> LicenseExpiry {
    open(host).1.licensable_features().unwrap()[0].expiry
}

#[test]
fn an_expiry_is_a_time_in_utc() {
    // The seconds are those of `date -u -d … +%s`.
    let at = |seconds| LicenseExpiry::At(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds));
    for (date, expected) in [
        ([1970, 1, 1, 0, 0, 0], at(0)),
        ([2000, 2, 29, 12, 0, 0], at(951_825_600)),
        ([2024, 12, 14, 17, 16, 31], at(1_734_196_591)),
        ([2100, 3, 1, 0, 0, 0], at(4_107_542_400)),
        ([2100, 2, 29, 0, 0, 0], LicenseExpiry::Invalid),
        ([2024, 0, 1, 0, 0, 0], LicenseExpiry::Invalid),
        ([2024, 13, 1, 0, 0, 0], LicenseExpiry::Invalid),
        ([2024, 1, 0, 0, 0, 0], LicenseExpiry::Invalid),
        ([2024, 1, 1, 24, 0, 0], LicenseExpiry::Invalid),
        ([u32::MAX, 1, 1, 0, 0, 0], LicenseExpiry::Invalid),
    ] {
        assert_eq!(expiry(&expiring(Host::patterned(), FEATURES, date)), expected, "{date:?}");
    }
}

#[test]
fn an_expiry_without_a_date_says_why() {
    use LicenseExpiry::*;

    for (status, expected) in [(0, Unknown), (1, Invalid), (3, NotApplicable), (4, Never)] {
        assert_eq!(
            expiry(&Host::patterned().answer(format!("{FEATURES}.status"), status)),
            expected
        );
    }
}

#[test]
fn a_gpu_without_licensing_does_not_support_it() {
    let (_sim, gpu) =
        open(&Host::patterned().answer(format!("{FEATURES}.isGridLicenseSupported"), 0));
    assert_eq!(kind(gpu.licensable_features()), Some(ErrorKind::NotSupported));
}

#[test]
fn sentinels_are_no_values() {
    let host = Host::patterned()
        .answer("nvmlVgpuTypeGetGpuInstanceProfileId.gpuInstanceProfileId", u32::MAX)
        .answer("nvmlVgpuInstanceGetGpuInstanceId.gpuInstanceId", u32::MAX)
        .answer("nvmlVgpuInstanceGetPlacementId.placementId", 0xffff)
        .answer("nvmlVgpuInstanceGetVmDriverVersion.version", "Not Available")
        .answer("nvmlVgpuInstanceGetGpuPciId.vgpuPciId", "00000000:00:00.0")
        .answer("nvmlVgpuInstanceGetMetadata.guestInfoState", 0)
        .answer("nvmlDeviceGetVgpuSchedulerState_v2.timeslice", 0)
        .answer("nvmlDeviceGetVgpuSchedulerState_v2.avgFactor", 0)
        .answer("nvmlDeviceGetVgpuSchedulerCapabilities.isArrModeSupported", 0)
        .answer("nvmlDeviceGetVgpuCapabilities.capResult", 0)
        .fault(Fault::on("nvmlDeviceGetVgpuInstancesUtilizationInfo").code(6))
        .fault(Fault::on("nvmlDeviceGetVgpuProcessesUtilizationInfo").code(6));
    let (_sim, gpu) = open(&host);
    let vgpu = gpu.nvml().vgpu_instance(9);
    assert_eq!(gpu.nvml().vgpu_type(7).gpu_instance_profile_id(), Ok(None));
    assert_eq!(vgpu.gpu_instance_id(), Ok(None));
    assert_eq!(vgpu.placement_id(), Ok(None));
    assert_eq!(vgpu.guest_driver_version(), Ok(None));
    assert_eq!(vgpu.guest_pci_address(), Ok(None));
    let metadata = vgpu.metadata().unwrap();
    assert_eq!((metadata.guest_driver_version(), metadata.guest_vgpu_version()), (None, None));
    let state = gpu.vgpu_scheduler(SchedulerEngine::Graphics).unwrap();
    assert_eq!((state.time_slice, state.averaging_factor), (None, None));
    let limits = gpu.vgpu_scheduler_capabilities().unwrap();
    assert_eq!((limits.frequency_hz, limits.averaging_factor), (None, None));
    assert_eq!(kind(gpu.vgpu_buffer_read_megabytes_per_second()), Some(ErrorKind::NotSupported));
    assert_eq!(gpu.vgpu_utilization(SystemTime::UNIX_EPOCH), Ok(Vec::new()));
    assert_eq!(gpu.vgpu_process_utilization(SystemTime::UNIX_EPOCH), Ok(Vec::new()));
}

#[test]
fn a_bad_argument_does_not_reach_the_driver() {
    use SchedulerEngine::{Encoder0, Graphics};

    let (sim, gpu) = open(&Host::patterned());
    let too_long = TimeSlice::Fixed(Some(Duration::from_secs(5)));
    for result in [
        gpu.nvml().vgpu_instance(9).control().set_encoder_capacity_percent(101),
        gpu.nvml().control().set_vgpu_versions(RangeInclusive::new(7, 3)),
        gpu.control().set_vgpu_scheduler(Graphics, SchedulerPolicy::FixedShare, too_long),
        gpu.control().set_vgpu_scheduler(Encoder0, SchedulerPolicy::FixedShare, FIXED),
    ] {
        assert_eq!(kind(result), Some(ErrorKind::InvalidArgument));
    }
    assert_eq!(sim.take_transcript().len(), 0);
}

#[test]
fn a_list_longer_than_the_first_buffer_comes_whole() {
    let host = Host::patterned()
        .answer("nvmlGpuInstanceGetCreatableVgpus.vgpuCount", 70)
        .answer("nvmlGpuInstanceGetActiveVgpus.vgpuCount", 71)
        .answer("nvmlGpuInstanceGetVgpuTypeCreatablePlacements.count", 72)
        .answer("nvmlDeviceGetVgpuTypeCreatablePlacements.count", 73)
        .answer("nvmlDeviceGetVgpuInstancesUtilizationInfo.vgpuInstanceCount", 74)
        .answer("nvmlDeviceGetVgpuProcessesUtilizationInfo.vgpuProcessCount", 75);
    let (_sim, gpu) = open(&host);
    let (part, vgpu_type) = (super::gpu_instance(&gpu), gpu.nvml().vgpu_type(7));
    let lengths = [
        part.creatable_vgpu_types().unwrap().len(),
        part.active_vgpus().unwrap().len(),
        part.creatable_vgpu_placements(&vgpu_type).unwrap().ids.len(),
        gpu.creatable_vgpu_placements(&vgpu_type).unwrap().ids.len(),
        gpu.vgpu_utilization(SystemTime::UNIX_EPOCH).unwrap().len(),
        gpu.vgpu_process_utilization(SystemTime::UNIX_EPOCH).unwrap().len(),
    ];
    assert_eq!(lengths, [70, 71, 72, 73, 74, 75]);
}

#[test]
fn an_impossible_size_is_invalid_data() {
    let host = Host::patterned()
        .answer("nvmlVgpuTypeGetBAR1Info.bar1Size", u64::MAX)
        .answer("nvmlVgpuTypeGetMaxInstances.vgpuInstanceCount", u32::MAX)
        .fault(Fault::on("nvmlDeviceGetVgpuTypeCreatablePlacements").code(VERSION_MISMATCH));
    let (_sim, gpu) = open(&host);
    let vgpu_type = gpu.nvml().vgpu_type(7);
    assert_eq!(kind(vgpu_type.bar1_bytes()), Some(ErrorKind::InvalidData));
    assert_eq!(kind(gpu.creatable_vgpu_placements(&vgpu_type)), Some(ErrorKind::InvalidData));
}

#[test]
#[allow(unsafe_code)]
fn metadata_survives_as_bytes_unless_it_is_cut() {
    let (_sim, gpu) = open(&Host::patterned());
    let (needs, offers) =
        (gpu.nvml().vgpu_instance(9).metadata().unwrap(), gpu.vgpu_metadata().unwrap());
    let (vgpu_bytes, gpu_bytes) = (needs.to_bytes(), offers.to_bytes());
    // SAFETY: the bytes are NVML's own records, or too short to be accepted.
    unsafe {
        assert_eq!(VgpuMetadata::from_bytes(&vgpu_bytes), Ok(needs));
        assert_eq!(GpuMetadata::from_bytes(&gpu_bytes), Ok(offers));
        for length in 0..vgpu_bytes.len() {
            let cut = VgpuMetadata::from_bytes(&vgpu_bytes[..length]);
            assert_eq!(kind(cut), Some(ErrorKind::InvalidArgument), "{length}");
        }
    }
}
