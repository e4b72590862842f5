//! Sentinels, codes and counts that need more than copying.

use devquery::ErrorKind::{InvalidData, NoPermission, NotSupported};
use devquery::nvml::{
    Architecture, Cooler, CoolerSignal, EccErrorKind, ExcludedDevice, PciInfo, PrmCounter,
    TimedSample, TopologyLevel,
};
use devquery_sim::{Fault, Host};

use super::{kind, on};

fn answering(key: &str, value: u64) -> Host {
    Host::patterned().answer(key, value)
}

#[test]
fn a_code_for_unknown_is_no_value() {
    let host = answering("nvmlDeviceGetBrand.type", 0)
        .answer("nvmlDeviceGetArchitecture.arch", u32::MAX)
        .answer("nvmlDeviceGetBusType.type", 0)
        .answer("nvmlDeviceGetPcieLinkMaxSpeed.maxSpeed", 0);
    on(host, |gpu| {
        assert_eq!(kind(gpu.brand()), Err(NotSupported));
        assert_eq!(kind(gpu.architecture()), Err(NotSupported));
        assert_eq!(kind(gpu.bus_type()), Err(NotSupported));
        assert_eq!(kind(gpu.pcie_max_megatransfers_per_second()), Err(NotSupported));
    });
}

#[test]
fn a_newer_code_is_kept() {
    let found = on(answering("nvmlDeviceGetArchitecture.arch", 99), |gpu| kind(gpu.architecture()));
    assert_eq!(found, Ok(Architecture::Other(99)));
}

#[test]
fn a_sentinel_within_an_answer_is_none() {
    let host = answering("nvmlDeviceGetMemoryLimits_v1.hardLimit", u64::MAX)
        .answer("nvmlDeviceGetBridgeChipInfo.bridgeChipInfo[0].fwVersion", 0)
        .answer("nvmlDeviceGetRetiredPages_v2.timestamps[0]", 0)
        .answer("nvmlDeviceGetRetiredPages_v2.timestamps[1]", u64::MAX)
        .answer("nvmlUnitGetLedState.color", 0)
        .answer("nvmlSystemGetCPER_v1.bufferSize", 0)
        .fault(Fault::on("nvmlDeviceGetLastBBXFlushTime").code(27));
    on(host, |gpu| {
        assert_eq!(gpu.cgroup_memory("/sys/fs/cgroup").unwrap().limits.hard_bytes, None);
        assert_eq!(gpu.bridge_chips().unwrap()[0].firmware_version, None);
        let pages = gpu.retired_page_list(EccErrorKind::Corrected).unwrap();
        assert_eq!(pages.iter().map(|page| page.retired_at).collect::<Vec<_>>(), [None, None]);
        assert_eq!(gpu.nvml().unit(0).unwrap().led().unwrap().cause, None);
        assert_eq!(gpu.nvml().cper_reader(None).unwrap().read().unwrap(), None);
        assert_eq!(gpu.last_black_box_flush().unwrap(), None);
    });
}

#[test]
fn an_impossible_count_is_refused() {
    let host = answering("nvmlDeviceGetBridgeChipInfo.bridgeCount", 129)
        .answer("nvmlUnitGetFanSpeedInfo.count", 25)
        .answer("nvmlDeviceGetTopologyNearestGpus.count", u32::MAX)
        .answer("nvmlSystemGetCPER_v1.bufferSize", u32::MAX)
        .answer("nvmlGetExcludedDeviceCount.deviceCount", u32::MAX);
    on(host, |gpu| {
        let nvml = gpu.nvml();
        assert_eq!(kind(gpu.bridge_chips()), Err(InvalidData));
        assert_eq!(kind(nvml.unit(0).unwrap().fans()), Err(InvalidData));
        assert_eq!(kind(gpu.nearest_gpus(TopologyLevel::Node).map(drop)), Err(InvalidData));
        assert_eq!(kind(nvml.cper_reader(None).unwrap().read()), Err(InvalidData));
        assert_eq!(kind(nvml.excluded_device_count()), Err(InvalidData));
    });
}

#[test]
fn a_list_may_be_empty_or_longer_than_the_first_buffer() {
    let host = answering("nvmlDeviceGetRetiredPages_v2.pageCount", 100)
        .answer("nvmlSystemGetTopologyGpuSet.count", 0);
    on(host, |gpu| {
        let pages = gpu.retired_page_list(EccErrorKind::Uncorrected).unwrap();
        assert_eq!(pages.iter().filter(|page| page.retired_at.is_some()).count(), 100);
        assert_eq!(gpu.nvml().gpus_near_cpu(0).unwrap().len(), 0);
    });
}

#[test]
fn one_refused_port_counter_keeps_the_others() {
    let host = answering("nvmlDeviceReadPRMCounters_v1.counters[0].counterValue.status", 4)
        .answer("nvmlDeviceReadPRMCounters_v1.counters[1].counterValue.outputValue", 77);
    let counters = [PrmCounter::ReceivedCodes, PrmCounter::SyncEvents];
    let found = on(host, |gpu| gpu.prm_counters(0, &counters).unwrap());
    assert_eq!(found.into_iter().map(kind).collect::<Vec<_>>(), [Err(NoPermission), Ok(77)]);
}

#[test]
fn a_mock_can_make_a_result_without_a_driver() {
    assert_eq!(Cooler::default().signal, CoolerSignal::None);
    assert_eq!(PciInfo::default().address.to_string(), "0000:00:00.0");
    assert_eq!(ExcludedDevice::default().uuid.as_bytes(), &[0; 16]);
    assert_eq!(TimedSample::default().value.as_u64(), Some(0));
}
