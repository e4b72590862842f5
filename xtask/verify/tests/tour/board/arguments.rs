//! What is refused before it reaches the driver, and what only just fits.

use devquery::nvml::{GpuRemoval, InitFlags, MemoryLimits, Nvml, P2pCapability};
use devquery::{ErrorKind, PciAddress};
use devquery_sim::Host;

use super::{kind, on};
use crate::open;

#[test]
fn a_bad_argument_is_named_and_never_sent() {
    let (sim, gpu) = open(&Host::patterned());
    let (_other_sim, foreign) = open(&Host::patterned());
    let (nvml, control) = (gpu.nvml(), gpu.control());
    let audio: PciAddress = "0000:18:00.1".parse().unwrap();
    let no_slot = PciAddress { device: 32, function: 0, ..audio };
    for (result, cause) in [
        (control.set_hostname("a\0b"), "the hostname contains a NUL"),
        (control.set_hostname(&"é".repeat(32)), "has 64 bytes, and at most 63 fit"),
        (control.exchange_prm(&[0; 497]).map(drop), "has 497 bytes, and at most 496 fit"),
        (control.set_memory_limits("/a\0", MemoryLimits::default()), "path contains a NUL"),
        (gpu.cgroup_memory("/a\0").map(drop), "path contains a NUL"),
        (nvml.device_by_serial("16\0").map(drop), "the serial number contains a NUL"),
        (nvml.control().remove_gpu(audio, GpuRemoval::default()), "0000:18:00.1 is not function 0"),
        (nvml.control().set_draining(no_slot, true), "0000:18:20.0 is not"),
        (nvml.control().discover_gpus("0000:00:00.0".parse().ok()), "mean the whole PCI tree"),
        (gpu.p2p_status(&foreign, P2pCapability::Read).map(drop), "of another NVML"),
        (gpu.is_on_same_board(&foreign).map(drop), "of another NVML"),
    ] {
        let error = result.expect_err(cause);
        assert_eq!(error.kind(), ErrorKind::InvalidArgument, "{cause}");
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(sim.take_transcript(), []);
}

#[test]
fn the_longest_arguments_arrive_whole() {
    let (sim, gpu) = open(&Host::patterned());
    let hostname = "h".repeat(63);
    gpu.control().set_hostname(&hostname).unwrap();
    gpu.control().exchange_prm(&[7; 496]).unwrap();
    gpu.nvml().is_draining("abcdef12:ff:1f.0".parse().unwrap()).unwrap();
    let calls = sim.take_transcript();
    let expected = [&format!("\"{hostname}\""), "dataSize=496", "\"ABCDEF12:FF:1F.0\""];
    assert_eq!(calls.len(), expected.len());
    for (call, expected) in calls.iter().zip(expected) {
        assert!(call.to_string().contains(expected), "{call}");
    }
}

#[test]
fn a_host_without_gpus_starts_only_with_the_flag_for_it() {
    let mut host = Host::patterned();
    host.gpus.clear();
    let sim = host.stage();
    let count = |flags| Nvml::init_from_with_flags(sim.nvml_path(), flags)?.device_count();
    assert_eq!(kind(count(InitFlags::NO_ATTACH)), Err(ErrorKind::DriverNotLoaded));
    assert_eq!(kind(count(InitFlags::NO_GPUS)), Ok(0));
    assert_eq!(sim.calls("nvmlShutdown"), 1);
}

#[test]
fn an_unknown_serial_or_uuid_is_not_found() {
    on(Host::patterned(), |gpu| {
        let nvml = gpu.nvml();
        assert_eq!(kind(nvml.device_by_serial("0")).unwrap_err(), ErrorKind::NotFound);
        assert_eq!(kind(nvml.device_by_uuid_bytes([9; 16])).unwrap_err(), ErrorKind::NotFound);
    });
}
