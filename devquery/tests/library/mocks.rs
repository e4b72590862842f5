//! Results made outside the crate, as a user's mock makes them.

use std::time::UNIX_EPOCH;

use devquery::doctor::{Diagnosis, Finding, FindingKind, FindingSeverity, Verdict};
use devquery::evidence::{Access, BusGpu, DeviceNode, LibraryFolder};
use devquery::health::{Condition, ConditionKind};
use devquery::jobs::Shortage;
use devquery::nvml::EventKind;
use devquery::workers::ConfigError;
use devquery::{
    Api, ComputeDevice, DeviceKind, Error, ErrorKind, Event, Inventory, LibraryInfo, LibraryState,
    ParseError, Problem, Reading, SelectError, Severity, Uuid,
};
use serde_json::json;

#[test]
fn a_made_up_failure_is_judged_like_a_real_one() {
    let mut host = Inventory::demo();
    let error = Error::from_code(Api::Nvml, "nvmlDeviceGetPowerUsage", 15).unwrap();
    host.problems.push(Problem::from_error(Severity::Partial, &error).about(&host.gpus[1]));
    assert_eq!(host.conditions(&host.gpus[1])[0].kind, ConditionKind::GpuLost);

    let problem = Problem::new(Severity::Unusable, ErrorKind::DriverMismatch, "reboot");
    host.driver.cuda = Some(LibraryInfo::new(LibraryState::Failed, None));
    host.problems.push(problem.clone());
    assert_eq!(host.count(), Err(problem));
}

#[test]
fn made_up_errors_say_what_they_were_given() {
    let errors: [(&dyn std::error::Error, &str); 5] = [
        (&Error::new(ErrorKind::Busy, "in use"), "in use"),
        (&ParseError::new("x", "a size"), "\"x\" is not a size"),
        (&SelectError::new("3".parse().unwrap()), "cuda:3 matches no device"),
        (&Shortage::new(4, 1), "too few free devices: 4 wanted, 1 free"),
        (&ConfigError::new("a.toml", Some(2), "no such key"), "a.toml:2: no such key"),
    ];
    for (error, text) in errors {
        assert_eq!(error.to_string(), text);
    }
}

#[test]
fn made_up_results_hold_what_they_were_given() {
    let gpu = &Inventory::demo().gpus[1];
    assert_eq!(Condition::new(ConditionKind::GpuLost, gpu, "gone").evidence, "nvml:1: gone");

    let uuid = Uuid::gpu([1; 16]);
    let event = Event::new(UNIX_EPOCH, uuid, EventKind::Xid);
    assert_eq!((event.time, event.uuid, event.xid), (UNIX_EPOCH, uuid, None));

    let (name, memory) = (Reading::Value("T4".to_owned()), Reading::Value(16 << 30));
    let device = ComputeDevice::new(DeviceKind::Gpu, 2, name, memory, Reading::NotAsked);
    assert_eq!(device.description, "cuda:2: T4, 16384 MiB");

    let finding = Finding::new(FindingKind::GpuMissing, FindingSeverity::Warning);
    let diagnosis = json!(Diagnosis::new(Verdict::Degraded, vec![finding]));
    assert_eq!(diagnosis["verdict"], "degraded");
    assert_eq!(diagnosis["findings"][0]["severity"], "warning");

    let on_bus = BusGpu::new("4a:00.0".parse().unwrap(), Some("nouveau".to_owned()));
    assert_eq!(json!(on_bus), json!({"pci_address": "0000:4a:00.0", "driver": "nouveau"}));
    assert_eq!(json!(DeviceNode::new("nvidia0", Access::Cgroup))["access"], "EPERM");
    let folder = json!(LibraryFolder::new("/lib", "LD_LIBRARY_PATH"));
    assert_eq!(folder, json!({"path": "/lib", "source": "LD_LIBRARY_PATH", "version": null}));
}
