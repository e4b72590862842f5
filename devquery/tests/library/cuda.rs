use devquery::cuda::{
    ArrayFormat, Attribute, ComputeMode, Driver, ExecutionAffinity, Luid, PropertyValue,
};
use devquery::{ComputeCapability, CudaOrdinal, CudaVersion, ErrorKind, Reading, Reason};
use devquery_sim::Host;

use crate::start_cuda;

#[test]
fn the_version_needs_no_init() {
    let sim = Host::named("h100x8").stage();
    let driver = Driver::load_from(sim.cuda_path()).unwrap();
    assert_eq!(driver.version(), Ok(CudaVersion::new(12, 7)));
    assert_eq!(driver.path(), Some(sim.cuda_path()));
    assert_eq!(sim.calls("cuInit"), 0);
}

/// The figures are deviceQuery's on an H100 SXM, and NVIDIA's data sheet gives 3.35 TB/s.
#[test]
fn an_h100_has_its_published_properties() {
    let sim = Host::named("h100x8").stage();
    let device = start_cuda(&sim).device(CudaOrdinal(1)).unwrap();
    assert_eq!(device.uuid().unwrap().to_string(), sim.host().gpus[1].uuid);
    assert_eq!(device.pci_address().unwrap().to_string(), "0000:2a:00.0");

    let properties = device.properties();
    assert_eq!(properties.name.get().unwrap(), "NVIDIA H100 80GB HBM3");
    assert_eq!(properties.compute_capability.value(), Some(ComputeCapability::new(9, 0)));
    assert_eq!(properties.total_global_memory_bytes.value(), Some(85_045_477_376));
    assert_eq!(properties.multiprocessor_count.value(), Some(132));
    assert_eq!(properties.cores_per_multiprocessor.value(), Some(128));
    assert_eq!(properties.max_grid_dimensions.value(), Some([2_147_483_647, 65535, 65535]));
    assert_eq!(properties.cuda_compute_mode.value(), Some(ComputeMode::Default));
    assert_eq!(properties.peak_memory_bandwidth_bytes_per_second.value(), Some(3_352_320_000_000));
    assert_eq!(sim.calls("cuCtxCreate*") + sim.calls("cuDevicePrimaryCtxRetain"), 0);
}

#[test]
fn the_uuid_comes_from_v2_where_it_exists() {
    for (host, calls) in [
        (Host::named("mixed"), (1, 0)),
        (Host::named("mixed").without_symbol("cuDeviceGetUuid_v2"), (0, 1)),
    ] {
        let sim = host.stage();
        let uuid = start_cuda(&sim).device(CudaOrdinal(0)).unwrap().uuid().unwrap();
        assert_eq!(uuid.to_string(), sim.host().gpus[1].uuid);
        assert_eq!((sim.calls("cuDeviceGetUuid_v2"), sim.calls("cuDeviceGetUuid")), calls);
    }
}

#[test]
fn an_old_driver_lacks_only_the_newer_attributes() {
    let sim = Host::named("old-driver").stage();
    let device = start_cuda(&sim).device(CudaOrdinal(0)).unwrap();
    let attributes: Vec<_> = device.attributes().collect();
    assert_eq!(attributes.len(), 161);
    assert!(attributes.contains(&(Attribute::CU_DEVICE_ATTRIBUTE_WARP_SIZE, Ok(32))));

    let properties = device.properties();
    assert_eq!(properties.cores_per_multiprocessor, Reading::Value(192));
    assert_eq!(properties.cluster_launch, Reading::Unavailable(Reason::NotSupported));
}

#[test]
fn peer_access_follows_the_host() {
    for (host, expected) in [("h100x8", true), ("mixed", false)] {
        let sim = Host::named(host).stage();
        let devices = start_cuda(&sim).devices().unwrap();
        assert_eq!(devices[0].can_access_peer(&devices[1]), Ok(expected), "{host}");
    }
}

#[test]
fn an_address_finds_its_device_with_cudas_ordinal() {
    let sim = Host::named("mixed").stage();
    let cuda = start_cuda(&sim);
    let at = |address: &str| cuda.device_by_pci_address(address.parse().unwrap());
    assert_eq!(at("08:00.0").unwrap().ordinal(), CudaOrdinal(1));
    assert_eq!(at("a1:00.0").unwrap().name().unwrap(), "NVIDIA L40S");
    assert_eq!(at("09:00.0").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn texture_width_and_affinity_follow_the_architecture() {
    let float = ArrayFormat::CU_AD_FORMAT_FLOAT;
    let sm_count = ExecutionAffinity::CU_EXEC_AFFINITY_TYPE_SM_COUNT;
    for (host, width, affinity) in [("h100x8", 1 << 28, true), ("old-driver", 1 << 27, false)] {
        let sim = Host::named(host).stage();
        let device = start_cuda(&sim).device(CudaOrdinal(0)).unwrap();
        assert_eq!(device.max_texture_1d_linear_width_elements(float, 4), Ok(width));
        assert_eq!(device.supports_execution_affinity(sm_count), Ok(affinity));
        assert_eq!(device.luid(), Ok(Luid::default()));
        let refusals = [
            device.max_texture_1d_linear_width_elements(float, 3).unwrap_err(),
            device.supports_execution_affinity(ExecutionAffinity(1)).unwrap_err(),
        ];
        assert_eq!(refusals.map(|error| error.kind()), [ErrorKind::InvalidArgument; 2]);
        assert_eq!(sim.calls("cuCtxCreate*") + sim.calls("cuDevicePrimaryCtxRetain"), 0);
    }
}

#[test]
fn an_ordinal_out_of_range_is_not_found() {
    let sim = Host::named("mixed").stage();
    let error = start_cuda(&sim).device(CudaOrdinal(u32::MAX)).unwrap_err();
    assert_eq!(
        (error.kind(), error.function(), error.code()),
        (ErrorKind::NotFound, Some("cuDeviceGet"), Some(101))
    );
}

#[test]
fn a_missing_file_and_a_broken_one_are_told_apart() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("libcuda.so.1");
    assert_eq!(Driver::load_from(&path).unwrap_err().kind(), ErrorKind::LibraryNotFound);
    std::fs::write(&path, "not a library").unwrap();
    let error = Driver::load_from(&path).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LoadFailed);
    assert!(error.to_string().contains(path.to_str().unwrap()), "{error}");
}

#[test]
fn the_list_of_properties_has_each_json_key_with_its_unit() {
    let sim = Host::named("mixed").stage();
    let properties = start_cuda(&sim).device(CudaOrdinal(0)).unwrap().properties();
    let mut json = serde_json::to_value(&properties).unwrap();
    json.as_object_mut().unwrap().remove("unavailable");
    assert_eq!(properties.iter().count(), json.as_object().unwrap().len());
    for (name, reading) in properties.iter() {
        assert_eq!(json.get(name).unwrap().is_null(), reading.get().is_none(), "{name}");
        let Some(value) = reading.get() else { continue };
        let unit = match value {
            PropertyValue::Bytes(_) => Some("_bytes"),
            PropertyValue::BytesPerSecond(_) => Some("_bytes_per_second"),
            PropertyValue::Kilohertz(_) => Some("_khz"),
            PropertyValue::Bits(_) => Some("_bits"),
            PropertyValue::PciId(_) => Some("_id"),
            _ => None,
        };
        let endings = ["_bytes", "_bytes_per_second", "_khz", "_bits", "_id"];
        assert_eq!(unit, endings.into_iter().find(|ending| name.ends_with(ending)), "{name}");
    }
}
