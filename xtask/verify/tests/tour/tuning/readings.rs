//! Answers that take more than copying: text, masks and counts.

use std::time::{Duration, UNIX_EPOCH};

use devquery::nvml::{ClockLimiter, WorkloadProfile};
use devquery_sim::Host;

use crate::open;

#[test]
fn performance_levels_are_parsed_and_keep_their_text() {
    let first = "perf=0, nvclock=210, nvclockmin=210, nvclockmax=420, nvclockeditable=1, \
                 memclock=405, memclockeditable=0, memTransferRate=810, new=7";
    let host = Host::patterned()
        .answer("nvmlDeviceGetPerformanceModes.str", format!("{first} ; perf=1, nvclock=x, = ; "))
        .answer("nvmlDeviceGetCurrentClockFreqs.str", "nvclock=1905, memclock=7001 ;");
    let (_sim, gpu) = open(&host);

    let [slow, fast] = &gpu.performance_levels().unwrap()[..] else { panic!("not two levels") };
    assert_eq!((slow.level, slow.text.as_str()), (Some(0), first));
    let clocks = [&slow.graphics, &slow.memory, &slow.memory_transfer];
    assert_eq!(
        clocks.map(|clock| (clock.mhz, clock.range_mhz.clone(), clock.editable)),
        [
            (Some(210), Some(210..=420), Some(true)),
            (Some(405), None, Some(false)),
            (Some(810), None, None)
        ]
    );
    assert_eq!((fast.level, fast.graphics.mhz), (Some(1), None));

    let now = gpu.current_clock_level().unwrap();
    assert_eq!((now.level, now.graphics.mhz, now.memory.mhz), (None, Some(1905), Some(7001)));
}

#[test]
fn a_profile_is_found_at_the_position_of_its_bit() {
    let key = |field| format!("nvmlDeviceWorkloadPowerProfileGetProfilesInfo.{field}");
    let host = Host::patterned()
        .answer(key("mask"), 0)
        .answer(key("perfProfilesMask.mask[2]"), 0b10)
        // The mask has one more bit than the array has entries.
        .answer(key("perfProfilesMask.mask[7]"), 1_u32 << 31)
        .answer(key("perfProfile[65].profileId"), 13)
        .answer(key("perfProfile[65].priority"), 12)
        .answer(key("perfProfile[65].conflictingMask.mask[0]"), 0b110);
    let (_sim, gpu) = open(&host);
    let [info] = &gpu.workload_profiles().unwrap()[..] else { panic!("not one profile") };
    assert_eq!((info.profile, info.priority), (WorkloadProfile::Hpc, 12));
    assert_eq!(info.conflicts, [WorkloadProfile::MaxQ, WorkloadProfile::Compute]);
}

#[test]
fn counts_stop_at_the_end_of_their_arrays() {
    let host = Host::patterned()
        .answer("nvmlDeviceGetThermalSettings.count", 1000)
        .answer("nvmlDeviceGetClkMonStatus.clkMonListSize", 1000)
        .answer("nvmlDevicePerfMetricsGetSamples_v1.numSamples", 1000)
        .answer("nvmlDevicePerfMetricsGetSamples_v1.numControllerData", 0);
    let (_sim, gpu) = open(&host);
    assert_eq!(gpu.thermal_sensors(0).unwrap().len(), 3);
    assert_eq!(gpu.clock_monitor_status().unwrap().faults.len(), 32);
    assert_eq!(gpu.perf_metrics_samples().unwrap().len(), 13);
}

#[test]
fn adaptive_tgp_has_no_limit_while_it_is_off() {
    let host = Host::patterned().answer("nvmlDeviceGetAdaptiveTgpModeInfo_v1.enablementStatus", 0);
    let tgp = open(&host).1.adaptive_tgp().unwrap();
    assert_eq!((tgp.enabled, tgp.limit_watts), (false, None));
}

/// The ids are those of the headers of CUDA 13.5 and 12.9.
#[test]
fn the_time_lost_to_heat_falls_back_to_the_field_that_the_header_names() {
    for (driver, cuda, id) in [("580.105.08", 13000, 269), ("575.57.08", 12090, 251)] {
        let host = Host::patterned()
            .driver(driver, cuda)
            .without_symbol("nvmlDeviceGetViolationStatus")
            .answer("nvmlDeviceGetFieldValues.nvmlReturn", 0)
            .answer("nvmlDeviceGetFieldValues.valueType", 1)
            .answer("nvmlDeviceGetFieldValues.timestamp", 7_000_000)
            .answer("nvmlDeviceGetFieldValues.value", 1_500_000);
        let (sim, gpu) = open(&host);
        let time = gpu.violation_time(ClockLimiter::Thermal).unwrap();
        assert_eq!(time.total, Duration::from_micros(1500));
        assert_eq!(time.timestamp, UNIX_EPOCH + Duration::from_secs(7));
        let call = sim.take_transcript().pop().unwrap().to_string();
        assert!(call.contains(&format!("fieldId={id})")), "{call}");
    }
}
