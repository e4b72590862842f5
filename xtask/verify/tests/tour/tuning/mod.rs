//! Clocks, power, fans and temperatures.

mod readings;
mod settings;

use std::time::Duration;

use devquery::nvml::{
    Clock, ClockLimit, ClockLimiter, FanPolicy, PowerMizerMode, PowerScope,
    PowerSmoothingParameter as Parameter, Threshold, WorkloadProfile as Profile,
};
use devquery_sim::Host;
use devquery_verify::{tour::tuning, visit};

use crate::snapshot;

#[test]
fn getters() {
    let profiles = "nvmlDeviceWorkloadPowerProfileGetProfilesInfo";
    let samples = "nvmlDevicePerfMetricsGetSamples_v1";
    let host = Host::patterned()
        .answer("nvmlDeviceGetAdaptiveClockInfoStatus.adaptiveClockStatus", 1)
        .answer("nvmlDeviceGetPowerSource.powerSource", 2)
        .answer("nvmlDeviceGetPowerMizerMode_v1.currentMode", 3)
        .answer("nvmlDeviceGetAdaptiveTgpModeInfo_v1.enablementStatus", 1)
        .answer("nvmlDeviceGetAdaptiveTgpModeInfo_v1.adminOverrideEnabled", 0)
        .answer(format!("{profiles}.perfProfilesMask.mask[0]"), 0b10)
        .answer(format!("{profiles}.perfProfilesMask.mask[1]"), 0)
        .answer("nvmlDeviceGetDynamicPstatesInfo.utilization[0].bIsPresent", 0)
        .answer(format!("{samples}.numSamples"), 1)
        .answer(format!("{samples}.numEstimatedMetrics"), 1)
        .answer(format!("{samples}.controllerData[0].controllerType"), 0);
    snapshot("tuning_getters", host, tuning::getters);
}

#[test]
fn setters() {
    snapshot("tuning_setters", Host::patterned(), |tour, gpu| {
        let control = gpu.control();
        visit!(tour, control.lock_graphics_clock_mhz(600..=1200));
        visit!(tour, control.lock_graphics_clock_between(ClockLimit::Tdp, ClockLimit::Unlimited));
        visit!(tour, control.unlock_graphics_clock());
        visit!(tour, control.lock_memory_clock_mhz(1593..=2619));
        visit!(tour, control.unlock_memory_clock());
        visit!(tour, control.set_application_clocks_mhz(1593, 1395));
        visit!(tour, control.reset_application_clocks());
        visit!(tour, control.set_auto_boost(true));
        visit!(tour, control.set_default_auto_boost(true));
        visit!(tour, control.set_clock_offset_mhz(Clock::Memory, 0, -120));
        visit!(tour, control.set_graphics_vf_offset_mhz(-45));
        visit!(tour, control.set_memory_vf_offset_mhz(250));

        visit!(tour, control.set_power_limit_watts(312.5));
        visit!(tour, control.set_scope_power_limit_watts(PowerScope::Module, 900.0));
        visit!(tour, control.set_power_mizer_mode(PowerMizerMode::ConsistentPerformance));
        visit!(tour, control.set_adaptive_tgp(true));
        visit!(tour, control.request_workload_profiles(&[Profile::MaxQ, Profile::Other(65)]));
        visit!(tour, control.withdraw_workload_profiles(&[Profile::MaxP]));
        visit!(tour, control.replace_workload_profiles(&[Profile::Hpc]));
        visit!(tour, control.set_power_smoothing(true));
        visit!(tour, control.activate_power_smoothing_profile(3));
        for parameter in [
            Parameter::FloorPercent(62.5),
            Parameter::RampUpWattsPerSecond(20.0),
            Parameter::RampDownWattsPerSecond(1.5),
            Parameter::RampDownHysteresis(Duration::from_secs(2)),
            Parameter::SecondaryFloorWatts(300.0),
            Parameter::PrimaryFloorActivationWindow(7),
            Parameter::PrimaryFloorTargetWindow(9),
            Parameter::PrimaryFloorActivationOffsetWatts(40.0),
        ] {
            visit!(tour, control.set_power_smoothing_parameter(4, parameter));
        }

        visit!(tour, control.set_fan_speed_percent(1, 70));
        visit!(tour, control.reset_fan_speed(1));
        visit!(tour, control.set_fan_policy(0, FanPolicy::Manual));
        visit!(tour, control.set_threshold_celsius(Threshold::Acoustic, 78));
    });
}

#[test]
fn other_drivers_are_asked_through_the_functions_that_they_have() {
    let host = Host::patterned()
        .without_symbol("nvmlDeviceGetCurrentClocksEventReasons")
        .without_symbol("nvmlDeviceGetSupportedClocksEventReasons")
        .without_symbol("nvmlDeviceGetViolationStatus")
        .without_symbol("nvmlDeviceGetTemperatureV")
        .without_symbol("nvmlDeviceSetPowerManagementLimit_v2")
        .without_symbol("nvmlDeviceWorkloadPowerProfileUpdateProfiles_v1")
        .answer("nvmlDeviceGetFieldValues.nvmlReturn", 0)
        .answer("nvmlDeviceGetFieldValues.valueType", 1)
        .answer("nvmlDeviceGetFieldValues.value", 1_500_000);
    snapshot("tuning_fallbacks", host, |tour, gpu| {
        let control = gpu.control();
        visit!(tour, gpu.clock_events());
        visit!(tour, gpu.supported_clock_events());
        visit!(tour, gpu.violation_time(ClockLimiter::Reliability).map(|time| time.total));
        visit!(tour, gpu.hottest_temperature_celsius());
        visit!(tour, control.set_power_limit_watts(312.5));
        visit!(tour, control.request_workload_profiles(&[Profile::Compute]));
        visit!(tour, control.withdraw_workload_profiles(&[Profile::Network]));
    });
}

#[test]
fn bad_arguments_never_reach_the_driver() {
    snapshot("tuning_bad_arguments", Host::patterned(), |tour, gpu| {
        let control = gpu.control();
        for watts in [f64::NAN, f64::INFINITY, -0.0001, 4_294_968.0] {
            visit!(tour, control.set_power_limit_watts(watts));
        }
        let (high, low) = (1200, 600);
        visit!(tour, control.lock_memory_clock_mhz(high..=low));
        visit!(tour, control.lock_graphics_clock_mhz(0xffff_ff01..=0xffff_ff02));
        visit!(tour, control.set_scope_power_limit_watts(PowerScope::Other(256), 300.0));
        visit!(tour, control.request_workload_profiles(&[Profile::Other(255)]));
        visit!(tour, control.set_power_smoothing_parameter(0, Parameter::FloorPercent(100.5)));
        visit!(tour, gpu.threshold_margin_celsius(Threshold::Acoustic));
    });
}
