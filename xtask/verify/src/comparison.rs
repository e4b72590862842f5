//! The result of comparing devquery with another record.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

/// What was compared, and what differed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    /// How often each field was compared, by name. Mismatches count too.
    pub compared: BTreeMap<String, usize>,
    /// How many of those comparisons expected no value.
    pub unavailable: usize,
    /// How often nvidia-smi printed a field that the NVML of its driver has no public call for.
    /// These are not in `compared`.
    pub beyond_nvml: BTreeMap<String, usize>,
    /// How often a field could be neither confirmed nor refuted. These are not in `compared`.
    pub unsettled: BTreeMap<String, usize>,
    /// The differences.
    pub mismatches: Vec<Mismatch>,
}

/// One field that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// Such as `host`, `GPU 0` or `GPU 0 MIG 1`.
    pub device: String,
    /// The name of the field.
    pub field: String,
    /// What the other record says.
    pub expected: String,
    /// What devquery says.
    pub actual: String,
}

impl Comparison {
    /// Counts one comparison, and keeps both sides unless they agree.
    pub fn record(
        &mut self,
        device: &str,
        field: &str,
        agree: bool,
        expected: impl Display,
        actual: impl Display,
    ) {
        *self.compared.entry(field.to_owned()).or_default() += 1;
        if !agree {
            self.mismatches.push(Mismatch {
                device: device.to_owned(),
                field: field.to_owned(),
                expected: expected.to_string(),
                actual: actual.to_string(),
            });
        }
    }

    /// Records whether two values are equal.
    pub fn equal<T: PartialEq + Display>(&mut self, device: &str, field: &str, theirs: T, ours: T) {
        self.record(device, field, theirs == ours, theirs, ours);
    }

    /// Counts a field that could not be judged.
    pub fn leave_unsettled(&mut self, field: &str) {
        *self.unsettled.entry(field.to_owned()).or_default() += 1;
    }

    /// The number of comparisons.
    pub fn count(&self) -> usize {
        self.compared.values().sum()
    }

    /// Adds the results of another.
    pub fn merge(&mut self, other: Self) {
        let tallies = [
            (&mut self.compared, other.compared),
            (&mut self.beyond_nvml, other.beyond_nvml),
            (&mut self.unsettled, other.unsettled),
        ];
        for (ours, theirs) in tallies {
            theirs.into_iter().for_each(|(field, count)| *ours.entry(field).or_default() += count);
        }
        self.unavailable += other.unavailable;
        self.mismatches.extend(other.mismatches);
    }
}

impl Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { device, field, expected, actual } = self;
        let line = format!("{device}: {field}: expected {expected}, devquery has {actual}");
        line.chars().try_for_each(|c| match c.is_control() {
            true => c.escape_default().fmt(f),
            false => c.fmt(f),
        })
    }
}
