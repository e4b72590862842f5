//! A device's identity, properties and readings, as the lines of a sheet.

use devquery::cuda::{Properties, PropertyValue};
use devquery::{Gpu, Metric, Metrics, Reading, Unit, Value};

use super::label::label;
use super::sheet::{Line, line};
use super::units;

/// The metrics that are given in MiB however small they are, so that they can be compared.
const MEMORY: [Metric; 4] =
    [Metric::MemoryTotal, Metric::MemoryReserved, Metric::MemoryUsed, Metric::MemoryFree];

pub(crate) fn identity(gpu: &Gpu) -> impl Iterator<Item = Line> {
    let lines = [
        line("UUID", gpu.uuid),
        line("PCI address", gpu.pci_address),
        line("NVML index", gpu.nvml_index),
        line("Minor", gpu.minor),
        line("MIG profile", gpu.mig_profile.as_ref()),
        line("GPU instance ID", gpu.gpu_instance_id),
        line("Compute instance ID", gpu.compute_instance_id),
        line("Parent UUID", gpu.parent_uuid),
        line("Memory source", gpu.memory_source.map_or(Reading::NotAsked, Reading::Value)),
        line("Compute capability", gpu.compute_capability),
    ];
    lines.into_iter().flatten()
}

pub(crate) fn main_properties(cuda: &Properties) -> impl Iterator<Item = Line> {
    let lines = [
        line("Total global memory", cuda.total_global_memory_bytes.map(units::size)),
        line("Clock rate", cuda.clock_rate_khz.map(units::clock_rate)),
        line("Multiprocessor count", cuda.multiprocessor_count),
    ];
    lines.into_iter().flatten()
}

pub(crate) fn all_properties(cuda: &Properties) -> impl Iterator<Item = Line> {
    cuda.iter().filter_map(|(name, reading)| line(&label(name), reading.map(property)))
}

/// Those of the `wanted` metrics that were asked for.
pub(crate) fn readings(metrics: &Metrics, wanted: &[Metric]) -> impl Iterator<Item = Line> {
    wanted.iter().filter_map(|&metric| {
        line(&label(metric.name()), metrics.get(metric).map(|value| reading(metric, value)))
    })
}

fn property(value: PropertyValue) -> String {
    match value {
        PropertyValue::Flag(flag) => yes_or_no(flag),
        PropertyValue::Bytes(bytes) => units::size(bytes),
        PropertyValue::BytesPerSecond(rate) => units::quantity(rate as f64, Unit::BytesPerSecond),
        PropertyValue::Kilohertz(rate) => units::clock_rate(rate),
        PropertyValue::Bits(bits) => format!("{bits} bits"),
        other => other.to_string(),
    }
}

fn reading(metric: Metric, value: &Value) -> String {
    if let (Unit::Bytes, Some(bytes)) = (metric.unit(), value.as_u64()) {
        let write = if MEMORY.contains(&metric) { units::mebibytes_and_bytes } else { units::size };
        return write(bytes);
    }
    match (value, value.as_f64()) {
        (&Value::Flag(flag), _) => yes_or_no(flag),
        (_, Some(number)) => units::quantity(number, metric.unit()),
        (_, None) => value.to_string(),
    }
}

fn yes_or_no(flag: bool) -> String {
    if flag { "yes" } else { "no" }.to_owned()
}
