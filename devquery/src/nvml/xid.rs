//! The driver's error reports.

use std::fmt;

/// The number of an error that the driver reports, as in the kernel log's `NVRM: Xid` lines.
///
/// ```
/// assert_eq!(devquery::nvml::Xid(79).to_string(), "Xid 79: the GPU fell off the bus");
/// assert_eq!(devquery::nvml::Xid(7).to_string(), "Xid 7");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Xid(pub u64);

impl Xid {
    /// What it means, for the common ones.
    pub const fn description(self) -> Option<&'static str> {
        Some(match self.0 {
            13 => "the graphics engine raised an exception, often for a program's bug",
            31 => "a page fault in GPU memory, often a program's bad address",
            32 => "a stream of commands to the GPU was corrupt",
            43 => "the GPU stopped a program's work after a fault",
            45 => "the driver cleaned up a program's work, often after another error",
            48 => "a double-bit ECC error",
            62 => "an internal microcontroller halted",
            63 => "a page of memory was marked for retirement, or a row for remapping",
            64 => "a page of memory could not be retired, or a row remapped",
            74 => "an NVLink error",
            79 => "the GPU fell off the bus",
            92 => "single-bit ECC errors are frequent",
            94 => "a memory error that was contained to one program",
            95 => "a memory error that could not be contained",
            109 => "a context switch timed out",
            119 => "the GPU's system processor (GSP) did not answer in time",
            120 => "the GPU's system processor (GSP) failed",
            140 => "an ECC error from which the driver could not recover",
            _ => return None,
        })
    }
}

impl fmt::Display for Xid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Xid {}", self.0)?;
        self.description().map_or(Ok(()), |meaning| write!(f, ": {meaning}"))
    }
}
