//! The fields of `--query-compute-apps`.

use devquery::{Gpu, Process, ProcessKind, Reading, Value};

use super::csv::Cell::{Metric, Other};
use super::csv::Style::{Mebibytes, Plain};
use super::csv::{Column, Row};
use super::gpu_fields::{BUS_ID, NAME, TIMESTAMP, UUID, column, text};

#[rustfmt::skip]
pub(super) const COLUMNS: &[Column] = &[
    column(&["timestamp"], TIMESTAMP),
    column(&["gpu_name"], NAME),
    column(&["gpu_bus_id"], BUS_ID),
    column(&["gpu_serial"], Metric(devquery::Metric::Serial, Plain)),
    column(&["gpu_uuid"], UUID),
    column(&["pid"], Other(|row| process_field(row, |app| Reading::Value(app.pid.into())), Plain)),
    column(&["process_name", "name"], Other(|row| process_field(row, |app| text(app.name.as_ref())), Plain)),
    column(&["used_gpu_memory", "used_memory"],
        Other(|row| process_field(row, |app| app.memory_bytes.map(Value::from)), Mebibytes)),
];

fn process_field(row: &Row<'_>, read: fn(&Process) -> Reading<Value>) -> Reading<Value> {
    row.process.map_or(Reading::NotAsked, read)
}

/// A GPU's compute processes. Under MIG, those of its slices, which need no privilege to list.
pub(super) fn compute_processes(gpu: &Gpu) -> impl Iterator<Item = &Process> {
    let devices = if gpu.mig.is_empty() { std::slice::from_ref(gpu) } else { &gpu.mig };
    let processes = devices.iter().filter_map(|device| device.processes.get()).flatten();
    processes.filter(|process| process.kinds.iter().any(|&kind| kind != ProcessKind::Graphics))
}
