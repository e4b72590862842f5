//! A set of CPUs as an array of numbers.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::CpuSet;

impl Serialize for CpuSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for CpuSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Numbers)
    }
}

/// Stops at the first number that is too high, or one too many.
struct Numbers;

impl<'de> de::Visitor<'de> for Numbers {
    type Value = CpuSet;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an array of at most {0} CPU numbers below {0}", CpuSet::LIMIT)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut numbers: A) -> Result<CpuSet, A::Error> {
        let mut runs = Vec::new();
        while let Some(cpu) = numbers.next_element::<u32>()? {
            if cpu >= CpuSet::LIMIT {
                return Err(de::Error::invalid_value(de::Unexpected::Unsigned(cpu.into()), &self));
            }
            if runs.len() == CpuSet::LIMIT as usize {
                return Err(de::Error::invalid_length(runs.len() + 1, &self));
            }
            runs.push((cpu, cpu));
        }
        Ok(CpuSet::from_runs(runs))
    }
}
