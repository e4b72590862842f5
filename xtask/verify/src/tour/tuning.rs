//! Clocks, power, fans and temperatures.

use devquery::nvml::{Clock, ClockId, ClockLimiter, Device, PowerScope, Threshold};

use super::Tour;
use crate::visit;

/// Visits each getter of this topic.
pub fn getters(tour: &mut Tour<'_>, gpu: &Device) {
    clocks(tour, gpu);
    power(tour, gpu);
    fans(tour, gpu);
    temperatures(tour, gpu);
}

fn clocks(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.clock_mhz(Clock::Graphics));
    visit!(tour, gpu.max_clock_mhz(Clock::Video));
    visit!(tour, gpu.clock_mhz_by_id(Clock::Memory, ClockId::Current));
    visit!(tour, gpu.application_clock_mhz(Clock::Memory));
    visit!(tour, gpu.default_application_clock_mhz(Clock::Graphics));
    visit!(tour, gpu.max_customer_boost_clock_mhz(Clock::Graphics));
    let memory_clocks = visit!(tour, gpu.supported_memory_clocks_mhz());
    if let Some(&slowest) = memory_clocks.iter().flatten().min() {
        visit!(tour, gpu.supported_graphics_clocks_mhz(slowest));
    }
    visit!(tour, gpu.auto_boost());
    visit!(tour, gpu.adaptive_clocking());

    visit!(tour, gpu.performance_state());
    let states = visit!(tour, gpu.supported_performance_states());
    if let Some(&fastest) = states.iter().flatten().min() {
        visit!(tour, gpu.clock_range_mhz(Clock::Graphics, fastest));
        visit!(tour, gpu.clock_offset(Clock::Memory, fastest));
    }
    visit!(tour, gpu.graphics_vf_offset_mhz());
    visit!(tour, gpu.graphics_vf_offset_range_mhz());
    visit!(tour, gpu.memory_vf_offset_mhz());
    visit!(tour, gpu.memory_vf_offset_range_mhz());
    visit!(tour, gpu.domain_loads());
    visit!(tour, gpu.performance_levels());
    visit!(tour, gpu.current_clock_level());

    visit!(tour, gpu.clock_events());
    visit!(tour, gpu.supported_clock_events());
    visit!(tour, gpu.violation_time(ClockLimiter::Thermal));
    visit!(tour, gpu.clock_monitor_status());
    visit!(tour, gpu.perf_metrics_samples());
}

fn power(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.power_watts());
    visit!(tour, gpu.power_average_watts());
    visit!(tour, gpu.power_instant_watts());
    visit!(tour, gpu.energy_joules());
    visit!(tour, gpu.power_limit_watts());
    visit!(tour, gpu.power_requested_limit_watts());
    visit!(tour, gpu.power_default_limit_watts());
    visit!(tour, gpu.power_limit_range_watts());
    visit!(tour, gpu.scope_power_average_watts(PowerScope::Memory));
    visit!(tour, gpu.scope_power_instant_watts(PowerScope::Gpu));
    visit!(tour, gpu.scope_power_limit_watts(PowerScope::Gpu));
    visit!(tour, gpu.scope_power_requested_limit_watts(PowerScope::Gpu));
    visit!(tour, gpu.scope_power_default_limit_watts(PowerScope::Gpu));
    visit!(tour, gpu.scope_power_limit_range_watts(PowerScope::Gpu));
    visit!(tour, gpu.power_source());
    visit!(tour, gpu.power_management_enabled());
    visit!(tour, gpu.power_mizer());
    visit!(tour, gpu.adaptive_tgp());
    visit!(tour, gpu.workload_profiles());
    visit!(tour, gpu.workload_profile_status());
}

fn fans(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.fan_speed_percent());
    visit!(tour, gpu.fan_speed_range_percent());
    let count = visit!(tour, gpu.fan_count());
    if let Some(last) = count.and_then(|count| count.checked_sub(1)) {
        visit!(tour, gpu.nth_fan_speed_percent(last));
        visit!(tour, gpu.fan_target_speed_percent(last));
        visit!(tour, gpu.fan_speed_rpm(last));
        visit!(tour, gpu.fan_policy(last));
        visit!(tour, gpu.cooler(last));
    }
}

fn temperatures(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.temperature_celsius());
    visit!(tour, gpu.hottest_temperature_celsius());
    visit!(tour, gpu.memory_temperature_celsius());
    visit!(tour, gpu.temperature_margin_celsius());
    visit!(tour, gpu.threshold_celsius(Threshold::Shutdown));
    visit!(tour, gpu.threshold_celsius(Threshold::Acoustic));
    visit!(tour, gpu.threshold_margin_celsius(Threshold::Slowdown));
    visit!(tour, gpu.thermal_sensors(0));
}
