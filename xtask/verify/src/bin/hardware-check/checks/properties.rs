//! The properties that devquery makes from driver attributes, against `cudaGetDeviceProperties`.

use std::collections::BTreeSet;

use devquery::ErrorKind;
use devquery::cuda::Driver;
use devquery::cudart::Runtime;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::outcome::{Attempt, Outcome, Status, Stop, list, row};
use crate::probe::Probe;
use crate::runner::Turn;

/// devquery computes these on both sides, so their agreement would show nothing.
const DERIVED: [&str; 2] = ["cores_per_multiprocessor", "peak_memory_bandwidth_bytes_per_second"];

type Fields = Map<String, Value>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Both {
    runtime_version: String,
    /// By ordinal: the driver's, and the runtime's.
    devices: Vec<(Fields, Fields)>,
    runtime_count: u32,
}

pub(crate) fn probe() -> Attempt<Both> {
    let runtime = Runtime::load()?;
    let cuda = Driver::load()?.init().map_err(|error| match error.kind() {
        ErrorKind::NoDevice => Stop::absent(error),
        _ => error.into(),
    })?;
    let runtime_count = runtime.device_count().map_err(|error| match error.code() {
        // The runtime is newer than the driver.
        Some(35) => Stop::absent(error),
        _ => error.into(),
    })?;
    let fields = |properties| {
        let fields = serde_json::to_value(properties).and_then(serde_json::from_value);
        let mut fields: Fields = fields.map_err(Stop::failed)?;
        fields.remove("unavailable");
        Attempt::Ok(fields)
    };
    let mut devices = Vec::new();
    for device in cuda.devices()? {
        let theirs = match device.ordinal().0 < runtime_count {
            true => fields(runtime.properties(device.ordinal())?)?,
            false => Fields::new(),
        };
        devices.push((fields(device.properties())?, theirs));
    }
    Ok(Both { runtime_version: runtime.version()?.to_string(), devices, runtime_count })
}

pub(crate) fn check(turn: Turn<'_>) -> Attempt<Outcome> {
    let Both { runtime_version, devices, runtime_count } = turn.ask(Probe::Properties)?;
    let (mut compared, mut differences, mut left_out) = (0, Vec::new(), BTreeSet::new());
    if devices.len() != runtime_count as usize {
        differences.push(row!["all", "count", devices.len(), runtime_count]);
    }
    for (ordinal, (driver, runtime)) in devices.iter().enumerate() {
        for (field, theirs) in runtime.iter().filter(|(field, _)| !DERIVED.contains(&&field[..])) {
            let ours = driver.get(field).unwrap_or(&Value::Null);
            // A runtime leaves a member zero if the driver is too old to have its attribute.
            if theirs.is_null() || ours.is_null() && (theirs == 0 || theirs == false) {
                left_out.insert(field);
                continue;
            }
            compared += 1;
            if ours != theirs {
                differences.push(row![format!("cuda:{ordinal}"), field, ours, theirs]);
            }
        }
    }
    let status = match (differences.len(), compared) {
        (0, 0) => return Err(Stop::absent("CUDA lists no device")),
        (0, _) => Status::Passed,
        _ => Status::Differs,
    };
    let summary = format!(
        "{compared} values against runtime {runtime_version}: {} differ",
        differences.len()
    );
    let header = &["Device", "Field", "From driver attributes", "cudaGetDeviceProperties"];
    Ok(Outcome::new(status, summary).table(header, differences).text(format!(
        "Not compared, since this runtime, driver or platform has no value: {}.",
        list(left_out)
    )))
}
