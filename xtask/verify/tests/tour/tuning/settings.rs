//! Settings are changed and read back on ordinary simulated hosts.

use devquery::ErrorKind::{self, Deprecated, InvalidArgument, NotSupported};
use devquery::nvml::{Clock, ClockLimit, FanPolicy};
use devquery_sim::Host;

use crate::open;

fn refusal<T>(result: devquery::Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[test]
fn a_power_limit_is_kept_within_its_range() {
    let (_sim, gpu) = open(&Host::named("mixed"));
    for watts in [100.0, 250.0, 180.001] {
        gpu.control().set_power_limit_watts(watts).unwrap();
        assert_eq!(gpu.power_limit_watts().unwrap(), watts);
    }
    for watts in [99.999, 250.001] {
        assert_eq!(refusal(gpu.control().set_power_limit_watts(watts)), Some(InvalidArgument));
    }
    assert_eq!(gpu.power_requested_limit_watts().unwrap(), 180.001);
    assert_eq!(gpu.power_default_limit_watts().unwrap(), 220.0);
}

#[test]
fn a_locked_clock_is_brought_into_its_range_until_it_is_unlocked() {
    let (_sim, gpu) = open(&Host::named("h100x4"));
    let control = gpu.control();
    let clocks =
        || [Clock::Graphics, Clock::Sm, Clock::Memory].map(|it| gpu.clock_mhz(it).unwrap());
    control.lock_graphics_clock_mhz(1200..=1500).unwrap();
    control.lock_memory_clock_mhz(1593..=1593).unwrap();
    for mhz in [0..=344, 1981..=3000] {
        assert_eq!(refusal(control.lock_graphics_clock_mhz(mhz)), Some(InvalidArgument));
    }
    assert_eq!(clocks(), [1200, 1200, 1593]);

    control.lock_graphics_clock_between(ClockLimit::Tdp, ClockLimit::Tdp).unwrap();
    control.unlock_memory_clock().unwrap();
    assert_eq!(clocks(), [1980, 1980, 2619]);
    control.unlock_graphics_clock().unwrap();
    assert_eq!(clocks(), [345, 345, 2619]);
}

#[test]
fn application_clocks_are_a_supported_pair() {
    let (_sim, gpu) = open(&Host::named("g4dn-metal"));
    let control = gpu.control();
    let clocks =
        || [Clock::Memory, Clock::Graphics].map(|it| gpu.application_clock_mhz(it).unwrap());
    // A Tesla T4 lists 87 and 24 graphics clocks.
    assert_eq!(gpu.supported_memory_clocks_mhz().unwrap(), [5001, 405]);
    let counts = [5001, 405].map(|mhz| gpu.supported_graphics_clocks_mhz(mhz).unwrap().len());
    assert_eq!(counts, [87, 24]);

    control.set_application_clocks_mhz(405, 630).unwrap();
    for (memory, graphics) in [(405, 660), (5001, 631), (5000, 630)] {
        let result = control.set_application_clocks_mhz(memory, graphics);
        assert_eq!(refusal(result), Some(InvalidArgument));
    }
    assert_eq!(clocks(), [405, 630]);
    control.reset_application_clocks().unwrap();
    assert_eq!(clocks(), [5001, 585]);
    assert_eq!(refusal(control.lock_memory_clock_mhz(405..=405)), Some(NotSupported));
}

#[test]
fn driver_590_has_no_application_clocks() {
    let (_sim, gpu) = open(&Host::named("h100-mig"));
    assert_eq!(refusal(gpu.application_clock_mhz(Clock::Graphics)), Some(Deprecated));
}

#[test]
fn an_offset_belongs_to_one_clock_of_one_state() {
    let (_sim, gpu) = open(&Host::named("mixed"));
    let control = gpu.control();
    control.set_clock_offset_mhz(Clock::Graphics, 0, -1000).unwrap();
    control.set_memory_vf_offset_mhz(1500).unwrap();
    for (state, mhz, kind) in
        [(0, 1001, InvalidArgument), (3, 0, InvalidArgument), (8, 0, NotSupported)]
    {
        assert_eq!(refusal(control.set_clock_offset_mhz(Clock::Graphics, state, mhz)), Some(kind));
    }
    assert_eq!(gpu.graphics_vf_offset_mhz().unwrap(), -1000);
    assert_eq!(gpu.clock_offset(Clock::Memory, 0).unwrap().offset_mhz, 1500);
}

#[test]
fn a_fan_is_manual_until_it_is_reset() {
    use FanPolicy::{Automatic, Manual};

    let (_sim, gpu) = open(&Host::named("mixed"));
    let control = gpu.control();
    let state = |fan| (gpu.nth_fan_speed_percent(fan).unwrap(), gpu.fan_policy(fan).unwrap());
    control.set_fan_speed_percent(1, 65).unwrap();
    for (fan, percent) in [(1, 29), (1, 101), (2, 50)] {
        assert_eq!(refusal(control.set_fan_speed_percent(fan, percent)), Some(InvalidArgument));
    }
    assert_eq!([state(0), state(1)], [(30, Automatic), (65, Manual)]);

    control.reset_fan_speed(1).unwrap();
    control.set_fan_policy(0, Manual).unwrap();
    assert_eq!([state(0), state(1)], [(30, Manual), (30, Automatic)]);
}

#[test]
fn an_unprivileged_caller_changes_nothing() {
    let mut host = Host::named("mixed");
    host.unprivileged = true;
    let (sim, gpu) = open(&host);
    let control = gpu.control();
    for result in [
        control.set_power_limit_watts(200.0),
        control.lock_graphics_clock_mhz(300..=600),
        control.set_clock_offset_mhz(Clock::Graphics, 0, 15),
        control.set_fan_speed_percent(0, 50),
    ] {
        assert_eq!(result.unwrap_err().code_name(), Some("NVML_ERROR_NO_PERMISSION"));
    }
    assert_eq!(sim.current_host(), host);
}
