//! Fields, samples, processes, accounting, video, activity and events.

use std::thread;
use std::time::{Duration, UNIX_EPOCH};

use devquery::nvml::{
    Device, EventContent, EventKind, FieldRequest, GpmMetricId, SampleKind, SystemEventKind, Xid,
    sys,
};
use devquery::{ErrorKind, NvmlIndex, ProcessKind};
use devquery_sim::{Event, Fault, Host, Process};
use devquery_verify::{tour, visit};

use crate::{open, snapshot};

fn mig_gpu(gpu: &Device) -> Device {
    gpu.nvml().device(NvmlIndex(2)).unwrap()
}

#[test]
fn getters_and_setters() {
    let mut host = Host::patterned()
        .answer("nvmlDeviceGetFieldValues.latencyUsec", 37)
        .answer("nvmlEventSetWait_v3.dataType", 1)
        .answer("nvmlEventSetWait_v3.uuid", "GPU-00000000-1111-2222-3333-444444444444")
        .answer("nvmlEventSetWait_v3.severity", 30)
        .answer("nvmlEventSetWait_v3.logLevel", 50)
        .answer("nvmlEventSetGetContextInfo_v1.nvmlGpuOperationalEventContextType", 1)
        .answer("nvmlSystemEventSetWait.eventType", 2)
        .answer("nvmlSystemEventSetWait.dataSize", 1)
        .answer("nvmlSystemEventSetWait.numEvent", 1);
    host.gpus[0].events = vec![Event::xid(79)];
    snapshot("telemetry", host, |tour, gpu| {
        tour::telemetry::getters(tour, gpu);
        visit!(tour, mig_gpu(gpu).gpm_instance_sample(2));

        let control = gpu.control();
        let replays = FieldRequest::new(sys::NVML_FI_DEV_NVLINK_ERROR_DL_REPLAY).with_scope(1);
        let temperature = FieldRequest::new(sys::NVML_FI_DEV_MEMORY_TEMP);
        visit!(tour, control.clear_field_values(&[replays, temperature]));
        visit!(tour, control.set_accounting_mode(true));
        visit!(tour, control.set_accounting_mode(false));
        visit!(tour, control.clear_accounting_pids());
        visit!(tour, control.set_gpm_streaming(true));
    });
}

#[test]
fn older_drivers_answer_through_older_calls() {
    let mut host = Host::patterned()
        .without_symbol("nvmlDeviceGetAccountingStats_v2")
        .without_symbol("nvmlDeviceGetProcessesUtilizationInfo")
        .without_symbol("nvmlEventSetWait_v2")
        .answer("nvmlDeviceGetAccountingStats.gpuUtilization", u32::MAX)
        .answer("nvmlDeviceGetAccountingStats.time", 0);
    host.gpus[0].events = vec![Event::xid(79)];
    for list in ["Compute", "Graphics", "MPSCompute"] {
        host = host.without_symbol(format!("nvmlDeviceGet{list}RunningProcesses_v2"));
    }
    snapshot("telemetry_older", host, |tour, gpu| {
        visit!(tour, gpu.accounting_stats(4101));
        visit!(tour, gpu.process_utilization_samples(UNIX_EPOCH));
        visit!(tour, gpu.processes());
        let mut events = gpu.nvml().events(std::slice::from_ref(gpu), &[EventKind::Xid]).unwrap();
        visit!(tour, events.wait(Duration::ZERO));
    });
}

#[test]
fn a_driver_with_only_the_newest_lists_answers_through_them() {
    let mut host = Host::patterned();
    for list in ["Compute", "Graphics", "MPSCompute"] {
        let name = format!("nvmlDeviceGet{list}RunningProcesses");
        host = host.without_symbol(format!("{name}_v2")).without_symbol(name);
    }
    snapshot("telemetry_newest", host, |tour, gpu| {
        visit!(tour, gpu.processes());
    });
}

#[test]
fn a_field_is_asked_for_by_the_drivers_own_id() {
    let thermal = FieldRequest::new(sys::NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN);
    let temperature = FieldRequest::new(sys::NVML_FI_DEV_MEMORY_TEMP);
    for (driver, first_id) in [("565.57.01", "82"), ("575.57.08", "251"), ("580.105.08", "269")] {
        let (sim, gpu) = open(&Host::patterned().driver(driver, 12070));
        let answers = gpu.field_values(&[thermal, temperature]).unwrap();
        let values = Vec::from_iter(answers.into_iter().map(|it| it.ok()?.value.as_u64()));
        assert_eq!(values, [None, Some(48)], "{driver}");
        let call = sim.take_transcript().pop().unwrap().to_string();
        let sent = call.split([' ', ',', ')']).find_map(|it| it.strip_prefix("values[0].fieldId="));
        assert_eq!(sent, Some(first_id), "{call}");
    }
}

#[test]
fn no_new_samples_are_an_empty_list() {
    let not_found = |function| Fault::on(function).code(6);
    let host = Host::patterned()
        .fault(not_found("nvmlDeviceGetSamples"))
        .fault(not_found("nvmlDeviceGetProcessesUtilizationInfo"));
    let (_sim, gpu) = open(&host);
    assert_eq!(gpu.samples(SampleKind::GpuPercent, UNIX_EPOCH).unwrap(), []);
    assert_eq!(gpu.process_utilization_samples(UNIX_EPOCH).unwrap(), []);
}

#[test]
fn a_sample_that_was_counted_but_not_written_is_no_process() {
    let newer = "nvmlDeviceGetProcessesUtilizationInfo";
    let pids = |host: &Host| {
        let (_sim, gpu) = open(host);
        let (shares, samples) =
            (gpu.process_utilization(UNIX_EPOCH), gpu.process_utilization_samples(UNIX_EPOCH));
        [
            Vec::from_iter(shares.unwrap().iter().map(|it| it.pid)),
            Vec::from_iter(samples.unwrap().iter().map(|it| it.pid)),
        ]
    };
    let host = Host::named("busy").without_symbol(newer);
    let expected = pids(&host);
    assert!(!expected[0].is_empty());
    assert_eq!(
        pids(&host.fault(Fault::on("nvmlDeviceGetProcessUtilization").count(100))),
        expected
    );

    let [_, both] = pids(&Host::patterned());
    let blank = Host::patterned().answer(format!("{newer}.procUtilArray[1].timeStamp"), 0);
    assert_eq!(pids(&blank)[1], both[..1]);
}

#[test]
fn a_process_on_a_slice_has_its_instance_ids() {
    let mut host = Host::patterned();
    let mut process: Process = host.gpus[0].processes.remove(0);
    process.slice = Some(0);
    host.gpus[2].processes.push(process);
    let (_sim, gpu) = open(&host);
    let entry = mig_gpu(&gpu).process_entries(ProcessKind::Compute).unwrap()[0];
    assert_eq!(
        (entry.pid, entry.gpu_instance_id, entry.compute_instance_id),
        (4101, Some(2), Some(1))
    );
}

#[test]
fn gpm_gives_any_number_of_metrics_but_only_of_one_device() {
    let (sim, gpu) = open(&Host::patterned());
    let earlier = gpu.gpm_sample().unwrap();
    thread::sleep(Duration::from_millis(102));
    let later = gpu.gpm_sample().unwrap();
    let ids = [GpmMetricId::SM_PERCENT, GpmMetricId(9999)].repeat(300);
    let metrics = later.metrics_since(&earlier, &ids).unwrap();
    let values = metrics.into_iter().map(|it| it.map(|it| it.value).map_err(|error| error.kind()));
    assert_eq!(Vec::from_iter(values), [Ok(88.2), Err(ErrorKind::NotSupported)].repeat(300));

    let other = mig_gpu(&gpu).gpm_instance_sample(2).unwrap();
    let error = other.metrics_since(&earlier, &ids).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    assert_eq!(gpu.gpm_instance_sample(2).unwrap_err().kind(), ErrorKind::NotSupported);
    drop((earlier, later, other));
    assert_eq!((sim.calls("nvmlGpmSampleAlloc"), sim.calls("nvmlGpmSampleFree")), (4, 4));
}

#[test]
fn the_newer_wait_also_gives_plain_events() {
    let host = Host::patterned()
        .answer("nvmlEventSetWait_v3.dataType", 0)
        .answer("nvmlEventSetWait_v3.eventType", 0x8)
        .answer("nvmlEventSetWait_v3.eventData", 48)
        .answer("nvmlEventSetWait_v3.timestampUsec", 0)
        .answer("nvmlEventSetWait_v3.gpuInstanceId", u32::MAX);
    let (_sim, gpu) = open(&host);
    let event = gpu.nvml().detailed_events().unwrap().wait(Duration::ZERO).unwrap().unwrap();
    assert_eq!(event.content, EventContent::Plain { kind: EventKind::Xid, xid: Some(Xid(48)) });
    assert_eq!((event.time, event.gpu_instance_id), (None, None));
}

#[test]
fn a_system_event_names_its_gpu_by_address() {
    let host = Host::patterned()
        .answer("nvmlSystemEventSetWait.eventType", 1)
        .answer("nvmlSystemEventSetWait.gpuId", 0x0002_3A05)
        .answer("nvmlSystemEventSetWait.dataSize", 1)
        .answer("nvmlSystemEventSetWait.numEvent", 1);
    let (_sim, gpu) = open(&host);
    let mut events = gpu.nvml().system_events(SystemEventKind::ALL).unwrap();
    let event = events.wait(Duration::ZERO).unwrap().unwrap();
    assert_eq!(event.kind, SystemEventKind::DriverUnbind);
    assert_eq!(event.pci_address(), "0002:3a:05.0".parse().unwrap());
}

#[test]
fn a_system_set_that_cannot_be_used_is_freed() {
    let (sim, gpu) = open(&Host::patterned().fault(Fault::on("nvmlSystemRegisterEvents").code(3)));
    let kind = |kinds| gpu.nvml().system_events(kinds).unwrap_err().kind();
    assert_eq!(kind(&[]), ErrorKind::InvalidArgument);
    assert_eq!(kind(SystemEventKind::ALL), ErrorKind::NotSupported);
    assert_eq!(
        (sim.calls("nvmlSystemEventSetCreate"), sim.calls("nvmlSystemEventSetFree")),
        (1, 1)
    );
}
