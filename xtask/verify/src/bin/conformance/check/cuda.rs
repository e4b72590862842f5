//! Compares a snapshot with deviceQuery.

use devquery_verify::Comparison;
use serde_json::{Value, json};

use super::{Tally, list};
use crate::records::DeviceQuery;

/// With `has_smi`, the simulator took the GPUs' identities from `-q`.
pub(super) fn compare(query: &DeviceQuery, snapshot: &Value, has_smi: bool, tally: &mut Tally) {
    let Tally { round_trip, independent, .. } = tally;
    let mut identity = Comparison::default();
    let cuda = json!(query.driver);
    check(&mut identity, "host", snapshot, [("driver/cuda/version", cuda)]);
    check(&mut identity, "host", snapshot, [("cuda_device_count", json!(query.devices.len()))]);
    let runtime =
        query.runtime.iter().filter(|_| snapshot["driver"]["runtime"]["state"] != "absent");
    check(
        round_trip,
        "host",
        snapshot,
        runtime.map(|text| ("driver/runtime/version", json!(text))),
    );

    let is_one_model = query.devices.iter().all(|device| device.name == query.devices[0].name);
    for (ordinal, device) in query.devices.iter().enumerate() {
        let label = format!("CUDA device {ordinal}");
        let address = device.address();
        let gpu = list(&snapshot["gpus"]).iter().find(|gpu| gpu["pci_address"] == address);
        let gpu = gpu.unwrap_or(&Value::Null);

        let order = if is_one_model { &mut identity } else { &mut *round_trip };
        check(order, &label, gpu, [("cuda_ordinal", json!(ordinal))]);
        let [domain, bus, slot] = device.pci;
        let from_smi = [
            ("name", json!(device.name)),
            ("cuda/pci_domain", json!(domain)),
            ("cuda/pci_bus", json!(bus)),
            ("cuda/pci_slot", json!(slot)),
            ("cuda/ecc_enabled", json!(device.ecc)),
            ("cuda/cuda_compute_mode", json!(device.compute_mode)),
        ];
        check(&mut identity, &label, gpu, from_smi);

        let [major, minor] = device.capability;
        let given = [
            ("compute_capability", json!(format!("{major}.{minor}"))),
            ("cuda/total_global_memory_bytes", json!(device.memory_bytes)),
        ];
        check(round_trip, &label, gpu, given);
        for (property, theirs) in &device.properties {
            round_trip.equal(&label, &format!("cuda/{property}"), theirs, &gpu["cuda"][property]);
        }

        let per_multiprocessor = json!(device.cores_per_multiprocessor);
        check(independent, &label, gpu, [("cuda/cores_per_multiprocessor", per_multiprocessor)]);
        let factors = ["cores_per_multiprocessor", "multiprocessor_count"];
        let cores: Option<i64> = factors.iter().map(|key| gpu["cuda"][key].as_i64()).product();
        independent.equal(&label, "cuda/cores", json!(device.cores), json!(cores));
    }
    if has_smi { independent } else { round_trip }.merge(identity);
}

fn check(
    result: &mut Comparison,
    device: &str,
    ours: &Value,
    fields: impl IntoIterator<Item = (&'static str, Value)>,
) {
    for (name, theirs) in fields {
        result.equal(device, name, &theirs, name.split('/').fold(ours, |object, key| &object[key]));
    }
}
