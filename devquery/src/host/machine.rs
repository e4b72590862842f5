//! The host's name and memory.

use super::{cpu, native};
use crate::locate::{Sysroot, value_of};
use crate::model::Host;

pub(crate) fn read(root: &Sysroot) -> Host {
    let name = root.read("proc/sys/kernel/hostname").or_else(native::host_name);
    Host { name, cpu: cpu::read(root) }
}

/// The total and the available memory, in bytes.
pub(crate) fn memory(root: &Sysroot) -> (Option<u64>, Option<u64>) {
    let meminfo = root.read("proc/meminfo").unwrap_or_default();
    let bytes = |key| {
        let kibibytes: u64 = value_of(&meminfo, key)?.split_whitespace().next()?.parse().ok()?;
        kibibytes.checked_mul(1024)
    };
    (bytes("MemTotal"), bytes("MemAvailable"))
}
