//! NVLink, the fabric and confidential computing.

use std::time::Duration;

use devquery::{
    ErrorKind,
    nvml::{
        FabricCapacity, FabricConfiguration, FabricHealth, FabricHealthSummary, FabricState,
        NvlinkBandwidthChoice, NvlinkCounterSetup, NvlinkCounterUnit, NvlinkDirection,
        NvlinkEndpoint, NvlinkHostBandwidth, NvlinkPackets,
    },
};
use devquery_sim::{Fault, Host};
use devquery_verify::{tour, visit};

use crate::{open, snapshot};

#[test]
fn getters_and_setters() {
    let host = Host::patterned()
        .answer("nvmlDeviceGetGpuFabricInfo_v5.fabricCaps", 4)
        .answer("nvmlDeviceGetNvLinkInfo_v3.firmwareVersion[0].ucodeType", 2)
        .answer("nvmlSystemGetNvlinkBwMode.nvlinkBwMode", 3)
        .answer("nvmlSystemGetConfComputeCapabilities.cpuCaps", 3)
        .answer("nvmlSystemGetConfComputeCapabilities.gpusCaps", 1)
        .answer("nvmlSystemGetConfComputeState.environment", 2)
        .answer("nvmlSystemGetConfComputeState.ccFeature", 1)
        .answer("nvmlSystemGetConfComputeState.devToolsMode", 0);
    snapshot("fabric", host, |tour, gpu| {
        tour::fabric::getters(tour, gpu);

        let (control, system) = (gpu.control(), gpu.nvml().control());
        let packets = NvlinkPackets::READ | NvlinkPackets::WRITE;
        let setup = NvlinkCounterSetup { unit: NvlinkCounterUnit::Bytes, packets };
        visit!(tour, control.reset_nvlink_errors(1));
        visit!(tour, control.set_nvlink_counter(3, 0, setup, true));
        visit!(tour, control.set_nvlink_counter_frozen(3, 0, true));
        visit!(tour, control.reset_nvlink_counter(3, 1));
        visit!(tour, control.set_nvlink_low_power_threshold(Duration::from_millis(5)));
        visit!(tour, control.reset_nvlink_low_power_threshold());
        visit!(tour, control.set_nvlink_bandwidth(NvlinkBandwidthChoice::Best));
        visit!(tour, control.set_nvlink_bandwidth(NvlinkBandwidthChoice::Mode(4)));
        visit!(tour, control.request_nvlink_bandwidth(NvlinkBandwidthChoice::Mode(6)));
        visit!(tour, system.set_nvlink_bandwidth(NvlinkHostBandwidth::ThreeQuarters));

        let local = NvlinkEndpoint { alid: 11, private_info: &[1, 2] };
        let remote = NvlinkEndpoint { alid: 12, private_info: &[3, 4, 5] };
        visit!(tour, control.set_nvlink_key(&[9; 32], local, remote));
        visit!(tour, control.lock_nvlink_remap_tables());
        visit!(tour, control.set_nvlink_encryption_ready(true));

        visit!(tour, control.set_unprotected_memory_bytes(1 << 20));
        visit!(tour, system.set_key_rotation_threshold(55));
        visit!(tour, system.set_confidential_gpus_ready(true));
    });
}

#[test]
fn older_drivers_are_asked_in_older_ways() {
    let without =
        |symbols: &[&str]| symbols.iter().copied().fold(Host::patterned(), Host::without_symbol);
    let newest = [
        "nvmlDeviceGetGpuFabricInfo_v5",
        "nvmlDeviceGetNvLinkInfo_v3",
        "nvmlSystemGetConfComputeSettings_v2",
    ];
    snapshot("fabric_older", without(&newest), |tour, gpu| {
        visit!(tour, gpu.fabric_info());
        visit!(tour, gpu.nvlink_info());
        visit!(tour, gpu.nvml().confidential_settings());
    });
    let host = without(&[
        "nvmlDeviceGetGpuFabricInfo_v*",
        "nvmlDeviceGetGpuFabricInfoV",
        newest[1],
        "nvmlDeviceGetNvLinkRemotePciInfo_v2",
    ]);
    let host = host.fault(Fault::on("nvmlDeviceGetNvLinkInfo").code(25).times(1));
    snapshot("fabric_oldest", host, |tour, gpu| {
        visit!(tour, gpu.fabric_state());
        visit!(tour, gpu.fabric_info());
        visit!(tour, gpu.nvlink_info());
        visit!(tour, gpu.nvlink_peer(0));
    });
}

#[test]
fn each_driver_tells_as_much_of_the_fabric_as_it_knows() {
    let healthy = Some(FabricHealthSummary::Healthy);
    for (driver, cliques, degraded, summary, loopback) in [
        ("535.183.01", 1, None, None, None),
        ("570.86.15", 1, Some(true), None, None),
        ("580.105.08", 1, Some(true), healthy, None),
        ("620.10.01", 2, Some(true), healthy, Some(false)),
    ] {
        let (_sim, gpu) = open(&Host::patterned().driver(driver, 12020));
        let info = gpu.fabric_info().unwrap();
        assert_eq!(
            (info.state, info.cliques[0].id, info.cluster_uuid[15]),
            (FabricState::Completed, 7, 16)
        );
        assert_eq!(
            (
                info.cliques.len(),
                info.health.degraded_bandwidth,
                info.health.summary,
                info.unicast_loopback
            ),
            (cliques, degraded, summary, loopback),
            "{driver}"
        );
    }
}

#[test]
fn each_part_of_the_health_mask_has_its_own_field() {
    type Edit = fn(&mut FabricHealth);
    let cases: [(u32, Edit); 10] = [
        (0, |_| {}),
        (2, |it| it.degraded_bandwidth = Some(false)),
        (1 << 2, |it| it.recovering_routes = Some(true)),
        (1 << 4, |it| it.unhealthy_route = Some(true)),
        (1 << 6, |it| it.recovering_from_timeout = Some(true)),
        (9 << 8, |it| it.configuration = Some(FabricConfiguration::OutOfSync)),
        (2 << 12, |it| it.has_partition = Some(false)),
        (1 << 14, |it| it.manager_connected = Some(true)),
        (3 << 18, |it| it.capacity = Some(FabricCapacity::LimitedByAdministrator)),
        (7 << 18, |it| it.capacity = Some(FabricCapacity::Other(7))),
    ];
    let mut host = Host::patterned();
    let (sim, gpu) = open(&host);
    for (mask, set) in cases {
        let fabric = host.gpus[0].fabric.as_mut().unwrap();
        (fabric.health_mask, fabric.health_summary) = (mask, 0);
        sim.change(&host);
        let mut expected = FabricHealth::default();
        set(&mut expected);
        assert_eq!(gpu.fabric_info().unwrap().health, expected, "{mask:#x}");
    }
}

#[test]
fn the_status_counts_only_once_the_probe_is_over() {
    for (state, expected) in [
        (0, Err(ErrorKind::NotSupported)),
        (2, Ok((FabricState::InProgress, None))),
        (3, Ok((FabricState::Failed, Some(10)))),
    ] {
        let mut host = Host::patterned();
        let fabric = host.gpus[0].fabric.as_mut().unwrap();
        (fabric.state, fabric.status) = (state, 10);
        let (_sim, gpu) = open(&host);
        let info = gpu.fabric_info().map_err(|error| error.kind());
        assert_eq!(info.map(|it| (it.state, it.failure.and_then(|it| it.code()))), expected);
    }
}

#[test]
fn a_count_beyond_its_array_is_refused() {
    let host = Host::patterned()
        .answer("nvmlDeviceGetNvlinkSupportedBwModes.totalBwModes", 24)
        .answer("nvmlDeviceGetNvLinkInfo_v3.numValidEntries", 101)
        .answer("nvmlDeviceGetNvlinkRemapTableInfo_v1.remapTabSize", 4097)
        .answer("nvmlDeviceGetNvlinkNvlePrivateInfo_v1.size", 257)
        .answer("nvmlDeviceGetConfComputeGpuCertificate.certChainSize", 0x1001)
        .answer("nvmlDeviceGetConfComputeGpuAttestationReport.attestationReportSize", 0x2001);
    let (_sim, gpu) = open(&host);
    let errors = [
        gpu.nvlink_bandwidth_modes().err(),
        gpu.nvlink_info().err(),
        gpu.nvlink_remap_tables().err(),
        gpu.nvlink_private_info().err(),
        gpu.certificates().err(),
        gpu.attestation_report(&[0; 32]).err(),
    ];
    assert_eq!(errors.map(|error| Some(error?.kind())), [Some(ErrorKind::InvalidData); 6]);
}

#[test]
fn what_the_driver_marks_as_absent_is_no_value() {
    let host = Host::patterned()
        .answer("nvmlDeviceGetNvLinkVersion.version", 0)
        .answer("nvmlDeviceGetNvLinkTelemetrySamples_v1.nvmlReturn", 3)
        .answer("nvmlDeviceGetConfComputeGpuAttestationReport.isCecAttestationReportPresent", 0);
    let (_sim, gpu) = open(&host);
    assert_eq!(gpu.nvlink_version(0).unwrap_err().kind(), ErrorKind::NotSupported);
    assert_eq!(gpu.nvlink_flit_samples(0, NvlinkDirection::Sent).unwrap_err().code(), Some(3));
    assert_eq!(gpu.attestation_report(&[0; 32]).unwrap().cec_report, None);
}

#[test]
fn the_low_power_threshold_is_sent_in_the_unit_of_the_gpu() {
    for (unit, expected) in [(0, Some("50")), (1, Some("100")), (2, None)] {
        let host = Host::patterned()
            .answer("nvmlDeviceGetFieldValues.nvmlReturn", 0)
            .answer("nvmlDeviceGetFieldValues.valueType", 1)
            .answer("nvmlDeviceGetFieldValues.value", unit);
        let (sim, gpu) = open(&host);
        let result = gpu.control().set_nvlink_low_power_threshold(Duration::from_millis(5));
        let calls = sim.take_transcript();
        let steps = calls.get(1).map(|call| call.sent[1].1.as_str());
        assert_eq!((result.is_ok(), steps), (expected.is_some(), expected));
    }
}

#[test]
fn an_argument_that_would_be_cut_is_refused_before_the_call() {
    let (sim, gpu) = open(&Host::patterned());
    let control = gpu.control();
    let long = NvlinkEndpoint { alid: 1, private_info: &[0; 257] };
    let results = [
        control.set_nvlink_low_power_threshold(Duration::from_micros(130)),
        control.set_nvlink_low_power_threshold(Duration::MAX),
        // This many steps would be taken for a reset.
        control.set_nvlink_low_power_threshold(Duration::from_micros(100) * u32::MAX),
        control.set_unprotected_memory_bytes(1500),
        control.set_nvlink_key(&[0; 32], long, long),
    ];
    assert_eq!(
        results.map(|it| it.map_err(|error| error.kind())),
        [Err(ErrorKind::InvalidArgument); 5]
    );
    assert_eq!(sim.calls("nvmlDeviceSet*"), 0);
}
