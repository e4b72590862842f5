use devquery::nvml::{Nvml, Threshold, Toggle};
use devquery::{DeviceMinor, ErrorKind, NvmlIndex};
use devquery_sim::{Fault, Host};

use crate::start_nvml;

#[test]
fn shutdown_comes_once_after_the_last_handle() {
    let sim = Host::named("mixed").stage();
    let nvml = start_nvml(&sim);
    let device = nvml.clone().device(NvmlIndex(0)).unwrap();
    drop(nvml);
    assert_eq!(device.name().unwrap(), "NVIDIA GeForce RTX 3070");
    assert_eq!(sim.calls("nvmlShutdown"), 0);
    drop(device);
    assert_eq!((sim.calls("nvmlInit*"), sim.calls("nvmlShutdown")), (1, 1));
}

#[test]
fn a_failed_init_is_not_shut_down() {
    let sim = Host::named("mixed").fault(Fault::on("nvmlInit*").code(18)).stage();
    assert_eq!(Nvml::init_from(sim.nvml_path()).unwrap_err().kind(), ErrorKind::DriverMismatch);
    assert_eq!(sim.calls("nvmlShutdown"), 0);
}

#[test]
fn index_uuid_and_address_lead_to_the_same_gpu() {
    let sim = Host::named("permuted-minors").stage();
    let nvml = start_nvml(&sim);
    let minors: Vec<_> =
        nvml.devices().unwrap().map(|device| device.unwrap().minor().unwrap()).collect();
    assert_eq!(minors, [3, 2, 1, 0, 7, 6, 5, 4].map(DeviceMinor));

    let gpu = &sim.host().gpus[6];
    let by_uuid = nvml.device_by_uuid(gpu.uuid.parse().unwrap());
    let by_address = nvml.device_by_pci_address(gpu.pci_address.parse().unwrap());
    for device in [by_uuid, by_address] {
        assert_eq!(device.unwrap().index(), Ok(NvmlIndex(6)));
    }
}

#[test]
fn memory_falls_back_to_v1_which_counts_the_reservation_as_used() {
    let v2 = "nvmlDeviceGetMemoryInfo_v2";
    let host = || Host::named("h100x8");
    for (host, reserved, used) in [
        (host(), Some(475_332_608), 65536),
        (host().without_symbol(v2), None, 475_398_144),
        (host().fault(Fault::on(v2).code(25)), None, 475_398_144),
        // Driver 510.39.01 refuses the struct's version with "function not found".
        (host().fault(Fault::on(v2).code(13)), None, 475_398_144),
    ] {
        let sim = host.stage();
        let memory = start_nvml(&sim).device(NvmlIndex(0)).unwrap().memory().unwrap();
        assert_eq!(
            (memory.total_bytes, memory.reserved_bytes, memory.used_bytes),
            (85_520_809_984, reserved, used)
        );
    }
}

#[test]
fn temperature_uses_the_call_that_the_driver_has() {
    for (host, degrees, function) in
        [("mixed", 31, "nvmlDeviceGetTemperatureV"), ("old-driver", 35, "nvmlDeviceGetTemperature")]
    {
        let sim = Host::named(host).stage();
        assert_eq!(
            start_nvml(&sim).device(NvmlIndex(0)).unwrap().temperature_celsius(),
            Ok(degrees)
        );
        assert_eq!((sim.calls(function), sim.calls("nvmlDeviceGetTemperature*")), (1, 1));
    }
}

/// The figures are nvidia-smi's on an H100.
#[test]
fn typed_getters_give_the_header_s_units() {
    let sim = Host::named("h100x8").stage();
    let gpu = start_nvml(&sim).device(NvmlIndex(0)).unwrap();
    assert_eq!(gpu.power_limit_range_watts(), Ok(200.0..=700.0));
    assert_eq!(gpu.threshold_margin_celsius(Threshold::Shutdown), Ok(-8));
    assert_eq!(gpu.ecc_mode(), Ok(Toggle { current: true, pending: true }));
    assert_eq!(gpu.pci_ids().map(|ids| ids.device), Ok(0x2330_10DE));
    assert_eq!(gpu.nvlink_active_links(), Ok(18));
}

#[test]
fn nvlink_traffic_is_summed_over_the_links_in_bytes() {
    let sim = Host::named("busy").stage();
    let gpu = start_nvml(&sim).device(NvmlIndex(0)).unwrap();
    // Each link starts at these counts of KiB, and sends more than it receives.
    let (received, sent) = (gpu.nvlink_received_bytes().unwrap(), gpu.nvlink_sent_bytes().unwrap());
    assert!(received >= 18 * 6_000_000 * 1024 && sent >= received + 18 * 1_000_000 * 1024);
}
