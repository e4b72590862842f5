use devquery::cudart::Runtime;
use devquery::{CudaOrdinal, CudaVersion, ErrorKind};
use devquery_sim::Host;
use serde_json::Value;

use crate::start_cuda;

/// With every attribute a different number, a member read from the wrong attribute or the wrong
/// offset shows.
#[test]
fn each_major_s_struct_agrees_with_the_driver_s_attributes() {
    // The header's members, less the two of the LUID and with `major` and `minor` as one.
    for (version, members) in [(11080, 80 - 3), (12090, 93 - 3), (13050, 92 - 3)] {
        let sim = Host::named("h100x8")
            .driver("615.71.09", 13050)
            .runtime(version)
            .numbered_attributes()
            .stage();
        let runtime = Runtime::load_from(sim.cudart_path()).unwrap();
        let mut from_runtime =
            serde_json::to_value(runtime.properties(CudaOrdinal(5)).unwrap()).unwrap();
        from_runtime.as_object_mut().unwrap().remove("unavailable");
        let from_driver =
            serde_json::to_value(start_cuda(&sim).device(CudaOrdinal(5)).unwrap().properties())
                .unwrap();

        let derived = ["cores_per_multiprocessor", "peak_memory_bandwidth_bytes_per_second"];
        // A numbered compute mode is no mode.
        let compared =
            |(key, value): &(&String, &Value)| !value.is_null() && !derived.contains(&key.as_str());
        let present: Vec<_> = from_runtime.as_object().unwrap().iter().filter(compared).collect();
        assert_eq!(present.len() + usize::from(version < 13000), members, "runtime {version}");
        for (key, value) in present {
            assert_eq!(value, &from_driver[key], "{key} in runtime {version}");
        }
    }
}

#[test]
fn the_runtime_gives_its_version_count_and_addresses() {
    let sim = Host::named("mixed").stage();
    let runtime = Runtime::load_from(sim.cudart_path()).unwrap();
    assert_eq!((runtime.major(), runtime.version()), (13, Ok(CudaVersion::new(13, 0))));
    assert_eq!(runtime.driver_version(), Ok(Some(CudaVersion::new(13, 0))));
    assert_eq!(runtime.device_count(), Ok(2));
    assert_eq!(runtime.pci_address(CudaOrdinal(0)).unwrap().to_string(), "0000:a1:00.0");
}

#[test]
fn a_runtime_newer_than_the_driver_says_so() {
    let sim = Host::named("h100x8").runtime(13000).stage();
    let error = Runtime::load_from(sim.cudart_path()).unwrap().device_count().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InsufficientDriver);
}

#[test]
fn an_unknown_major_is_refused() {
    let sim = Host::named("mixed").runtime(14000).stage();
    let error = Runtime::load_from(sim.cudart_path()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnsupportedRuntime);
    assert!(error.to_string().contains("runtime 14"), "{error}");
}

#[test]
fn a_slice_has_the_same_uuid_through_the_runtime_as_through_the_driver() {
    for (host, has_its_own) in [("a100-mig-old", false), ("h100-mig", true)] {
        let sim = Host::named(host).stage();
        let ours = crate::start_cuda(&sim).device(CudaOrdinal(0)).unwrap().uuid().unwrap();
        let runtime = Runtime::load_from(sim.cudart_path()).unwrap();
        assert_eq!(runtime.properties(CudaOrdinal(0)).unwrap().uuid.value(), Some(ours));
        assert_eq!(ours.is_mig(), has_its_own);
    }
}
