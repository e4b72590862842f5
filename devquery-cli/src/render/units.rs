//! Quantities.

use devquery::Unit;

/// Whole MiB, rounded up as nvidia-smi rounds them.
pub(crate) fn mebibytes(bytes: u64) -> u64 {
    bytes.div_ceil(1 << 20)
}

pub(crate) fn gibibytes(bytes: u64) -> String {
    format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30))
}

pub(crate) fn mebibytes_and_bytes(bytes: u64) -> String {
    format!("{} MiB ({bytes} bytes)", mebibytes(bytes))
}

/// Bytes, and MiB too where there is at least one.
pub(crate) fn size(bytes: u64) -> String {
    if bytes < 1 << 20 { format!("{bytes} bytes") } else { mebibytes_and_bytes(bytes) }
}

/// A clock rate, in MHz like the clocks among the metrics.
pub(crate) fn clock_rate(kilohertz: u32) -> String {
    quantity(f64::from(kilohertz) / 1000.0, Unit::Megahertz)
}

/// A number with its unit.
pub(crate) fn quantity(number: f64, unit: Unit) -> String {
    match unit {
        Unit::Bytes => format!("{number} bytes"),
        Unit::BytesPerSecond => rate(number),
        Unit::Megahertz => format!("{number} MHz"),
        Unit::Watts => format!("{number:.2} W"),
        Unit::Joules => format!("{number:.0} J"),
        Unit::Percent => format!("{}%", (number * 10.0).round() / 10.0),
        Unit::Celsius => format!("{number} C"),
        _ => number.to_string(),
    }
}

fn rate(bytes: f64) -> String {
    match bytes {
        ..1e6 => format!("{:.1} kB/s", bytes / 1e3),
        ..1e9 => format!("{:.1} MB/s", bytes / 1e6),
        _ => format!("{:.1} GB/s", bytes / 1e9),
    }
}
