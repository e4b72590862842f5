use nvml_wrapper::enum_wrappers::device::EccCounter::{Aggregate, Volatile};
use nvml_wrapper::enum_wrappers::device::MemoryError::{Corrected, Uncorrected};
use nvml_wrapper::enum_wrappers::device::{Clock, TemperatureSensor, TemperatureThreshold};
use nvml_wrapper::enums::device::UsedGpuMemory;
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::{Device, Nvml};
use serde_json::{Value, json};

use crate::{Comparison, on_each};

#[test]
fn it_reads_the_same_values() {
    let hosts = [
        ("busy", 225),
        ("mixed", 101),
        ("permuted-minors", 401),
        ("h100-mig", 86),
        ("mig-shared", 123),
    ];
    on_each(&hosts, |comparison, ours| {
        let nvml = Nvml::init().unwrap();
        comparison.check(&ours["driver"], "version", nvml.sys_driver_version().unwrap());
        let gpus = ours["gpus"].as_array().unwrap();
        assert_eq!(gpus.len(), nvml.device_count().unwrap() as usize);
        for (gpu, index) in gpus.iter().zip(0..) {
            let device = nvml.device_by_index(index).unwrap();
            let slots = 0..device.mig_device_count().unwrap_or(0);
            let slices = Vec::from_iter(slots.flat_map(|slot| device.mig_device_by_index(slot)));
            let our_slices = gpu["mig"].as_array().unwrap();
            assert_eq!(our_slices.len(), slices.len());

            let mut check = |ours, values: Values| {
                values.into_iter().for_each(|(key, value)| comparison.check(ours, key, value));
            };
            check(gpu, of_any_device(&device));
            check(gpu, of_a_gpu(&device));
            our_slices
                .iter()
                .zip(&slices)
                .for_each(|(our, their)| check(our, of_any_device(their)));
            processes(comparison, gpu, &device);
            our_slices
                .iter()
                .zip(&slices)
                .for_each(|(our, their)| processes(comparison, our, their));
        }
    });
}

/// Keys of devquery's JSON, each with nvml-wrapper's value.
type Values = Vec<(&'static str, Value)>;

macro_rules! values {
    ($($key:literal => $reading:expr;)+) => { vec![$(($key, json!(available($reading)))),+] };
}

fn available<T>(reading: Result<T, NvmlError>) -> Option<T> {
    match reading {
        Err(NvmlError::NotSupported | NvmlError::NoPermission) => None,
        reading => Some(reading.unwrap()),
    }
}

fn watts(milliwatts: u32) -> f64 {
    f64::from(milliwatts) / 1000.0
}

fn of_any_device(d: &Device<'_>) -> Values {
    values! {
        "uuid" => d.uuid();
        "name" => d.name();
        "memory_total_bytes" => d.memory_info().map(|memory| memory.total);
        "memory_reserved_bytes" => d.memory_info().map(|memory| memory.reserved);
        "memory_used_bytes" => d.memory_info().map(|memory| memory.used);
        "memory_free_bytes" => d.memory_info().map(|memory| memory.free);
        "bar1_total_bytes" => d.bar1_memory_info().map(|memory| memory.total);
        "bar1_used_bytes" => d.bar1_memory_info().map(|memory| memory.used);
        "bar1_free_bytes" => d.bar1_memory_info().map(|memory| memory.free);
        "compute_mode" => d.compute_mode().map(|mode| format!("{mode:?}").to_lowercase());
    }
}

fn of_a_gpu(d: &Device<'_>) -> Values {
    let limits = || d.power_management_limit_constraints();
    values! {
        "nvml_index" => d.index();
        "minor" => d.minor_number();
        "pci_address" => d.pci_info().map(|pci| pci.bus_id[4..].to_lowercase());
        "product_id" => d.pci_info().map(|pci| format!("{:#010X}", pci.pci_device_id));
        "compute_capability" => d.cuda_compute_capability().map(|c| format!("{}.{}", c.major, c.minor));
        "serial" => d.serial();
        "vbios_version" => d.vbios_version();
        "part_number" => d.board_part_number();
        "core_count" => d.num_cores();
        "gpu_utilization_percent" => d.utilization_rates().map(|rates| rates.gpu);
        "memory_utilization_percent" => d.utilization_rates().map(|rates| rates.memory);
        "encoder_utilization_percent" => d.encoder_utilization().map(|load| load.utilization);
        "decoder_utilization_percent" => d.decoder_utilization().map(|load| load.utilization);
        "temperature_celsius" => d.temperature(TemperatureSensor::Gpu);
        "shutdown_temperature_celsius" => d.temperature_threshold(TemperatureThreshold::Shutdown);
        "slowdown_temperature_celsius" => d.temperature_threshold(TemperatureThreshold::Slowdown);
        "fan_count" => d.num_fans();
        "fan_speed_percent" => d.fan_speed(0);
        "power_watts" => d.power_usage().map(watts);
        "power_limit_watts" => d.enforced_power_limit().map(watts);
        "power_requested_limit_watts" => d.power_management_limit().map(watts);
        "power_default_limit_watts" => d.power_management_limit_default().map(watts);
        "power_min_limit_watts" => limits().map(|limits| watts(limits.min_limit));
        "power_max_limit_watts" => limits().map(|limits| watts(limits.max_limit));
        "graphics_clock_mhz" => d.clock_info(Clock::Graphics);
        "sm_clock_mhz" => d.clock_info(Clock::SM);
        "memory_clock_mhz" => d.clock_info(Clock::Memory);
        "video_clock_mhz" => d.clock_info(Clock::Video);
        "max_graphics_clock_mhz" => d.max_clock_info(Clock::Graphics);
        "max_sm_clock_mhz" => d.max_clock_info(Clock::SM);
        "max_memory_clock_mhz" => d.max_clock_info(Clock::Memory);
        "max_video_clock_mhz" => d.max_clock_info(Clock::Video);
        "performance_state" => d.performance_state().map(|state| state.as_c());
        "clock_event_reasons" => d.current_throttle_reasons().map(|reasons| reasons.bits());
        "pcie_generation" => d.current_pcie_link_gen();
        "pcie_max_generation" => d.max_pcie_link_gen();
        "pcie_width" => d.current_pcie_link_width();
        "pcie_max_width" => d.max_pcie_link_width();
        "pcie_replays" => d.pcie_replay_counter();
        "ecc_mode" => d.is_ecc_enabled().map(|ecc| ecc.currently_enabled);
        "ecc_mode_pending" => d.is_ecc_enabled().map(|ecc| ecc.pending_enabled);
        "ecc_corrected_errors" => d.total_ecc_errors(Corrected, Volatile);
        "ecc_uncorrected_errors" => d.total_ecc_errors(Uncorrected, Volatile);
        "ecc_lifetime_corrected_errors" => d.total_ecc_errors(Corrected, Aggregate);
        "ecc_lifetime_uncorrected_errors" => d.total_ecc_errors(Uncorrected, Aggregate);
        "persistence_mode" => d.is_in_persistent_mode();
        "mig_mode" => d.mig_mode().map(|mode| mode.current == 1);
        "mig_mode_pending" => d.mig_mode().map(|mode| mode.pending == 1);
    }
}

fn processes(comparison: &mut Comparison, ours: &Value, device: &Device<'_>) {
    let Some(theirs) = available(device.running_compute_processes()) else {
        return comparison.check(ours, "processes", Value::Null);
    };
    let ours = ours["processes"].as_array().unwrap();
    assert_eq!(ours.len(), theirs.len());
    for (our, their) in ours.iter().zip(theirs) {
        let bytes = match their.used_gpu_memory {
            UsedGpuMemory::Used(bytes) => Some(bytes),
            UsedGpuMemory::Unavailable => None,
        };
        comparison.check(our, "pid", their.pid);
        comparison.check(our, "memory_bytes", bytes);
    }
}
