//! The CPU.

use devquery::{Cpu, CpuSet, Gpu};

use super::{escape_controls, units};

pub(crate) fn line(cpu: &Cpu) -> String {
    let parts = [
        Some(cpu.model.get().cloned().unwrap_or_else(|| format!("vendor {}", cpu.vendor))),
        cpu.logical_cores.get().map(|threads| format!("{threads} threads")),
        cpu.memory_bytes.value().map(units::gibibytes),
    ];
    format!(
        "CPU: {}\n",
        escape_controls(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    )
}

pub(crate) fn list(cpus: &CpuSet) -> String {
    if cpus.is_empty() { "none".to_owned() } else { cpus.to_string() }
}

/// The lines of a GPU's sheet about its CPUs.
pub(crate) fn affinity_lines(gpu: &Gpu) -> [(String, String); 2] {
    [("Local CPUs", &gpu.cpus), ("Allowed local CPUs", &gpu.allowed_cpus)]
        .map(|(label, cpus)| (label.to_owned(), cpus.as_ref().map(list).to_string()))
}
