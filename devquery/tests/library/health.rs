//! The conditions of a device, as a function of saved data.

use devquery::health::ConditionKind::{self, *};
use devquery::jobs::{Hindrance, Request};
use devquery::{Inventory, Metric, Mode, Reading, Reason, Value};
use devquery_sim::{Fault, Host};

use crate::query;

fn examined(host: &Host) -> Inventory {
    Request::new().query(query(&host.stage()).mode(Mode::InProcess)).run()
}

/// The conditions of each GPU and slice.
fn kinds(inventory: &Inventory) -> Vec<Vec<ConditionKind>> {
    let of = |device| inventory.conditions(device).iter().map(|it| it.kind).collect();
    inventory.devices().map(of).collect()
}

#[test]
fn a_slice_has_the_conditions_of_its_gpu_with_the_worst_first() {
    let mut inventory = examined(&Host::named("mig-shared"));
    let metrics = &mut inventory.gpus[0].metrics;
    metrics.set(Metric::PersistenceMode, Reading::Value(Value::Flag(false)));
    metrics.set(Metric::ComputeMode, Reading::Value("prohibited".into()));
    metrics.set(Metric::RetiredPagesPending, Reading::Value(Value::Flag(true)));
    let sick = &[RetirementPending, ComputeProhibited, PersistenceOff][..];
    assert_eq!(kinds(&inventory), [sick, sick, sick, sick, &[]]);

    let copy = inventory.gpus[0].mig[2].clone();
    assert_eq!(inventory.conditions(&copy)[0].evidence, "nvml:0: a page waits to be retired");
    assert_eq!(inventory.hindrance(&copy), Some(Hindrance::Faulty("a pending page retirement")));
}

#[test]
fn a_device_can_be_judged_without_its_inventory() {
    let mut gpu = examined(&Host::named("h100x4")).gpus.remove(0);
    gpu.metrics.set(Metric::PcieWidth, Reading::Unavailable(Reason::Error));
    assert_eq!(gpu.hindrance(), None);
    gpu.metrics.set(Metric::EccUncorrectedErrors, Reading::Value(Value::Integer(2)));
    assert_eq!(gpu.hindrance(), Some(Hindrance::Faulty("uncorrected ECC errors")));
    gpu.metrics.set(Metric::PcieWidth, Reading::Unavailable(Reason::GpuLost));
    assert_eq!(gpu.hindrance(), Some(Hindrance::Failed));
}

#[test]
fn a_broken_nvml_is_not_put_down_to_the_gpus() {
    let inventory = examined(&Host::named("mixed").fault(Fault::on("nvmlInit*").code(18)));
    assert_eq!(kinds(&inventory), [[Unreadable], [Unreadable]]);
    assert_eq!(inventory.hindrance(&inventory.gpus[0]), None);
}

#[test]
fn two_rows_with_one_uuid_stay_apart() {
    let mut inventory = examined(&Host::named("h100x4"));
    inventory.gpus[1].uuid = inventory.gpus[0].uuid;
    inventory.gpus[0].metrics.set(Metric::RemappedRowsFailed, Reading::Value(Value::Flag(true)));
    assert_eq!(kinds(&inventory), [&[RemapFailed][..], &[], &[], &[]]);

    let choice = Request::new().count(3).choose(&inventory);
    assert_eq!(
        Vec::from_iter(inventory.devices().map(|gpu| choice.takes(gpu))),
        [false, true, true, true]
    );
    let narrowed = inventory.narrowed(&["nvml:1".parse().unwrap()]).unwrap();
    assert_eq!(narrowed.gpus, inventory.gpus[1..2]);
    let masked = inventory.with_mask(Some("1,0"), devquery::DeviceOrder::PciBusId);
    assert_eq!(
        Vec::from_iter(masked.visible().iter().map(|gpu| gpu.label())),
        ["nvml:1", "nvml:0"]
    );
}

#[test]
fn a_polled_gpu_that_stops_answering_has_failed_whatever_constants_are_kept() {
    let sim = Host::named("mixed").fault(Fault::on("nvmlDevice*").gpu(1).code(999)).stage();
    sim.heal();
    let query = query(&sim).metrics([Metric::MemoryTotal, Metric::Temperature]);
    let mut poller = query.poller().unwrap();
    assert_eq!(kinds(poller.sample()), [[]; 2]);
    sim.relapse();
    assert_eq!(kinds(poller.sample()), [&[][..], &[GpuFailed]]);
}
