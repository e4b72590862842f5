//! The kernel's two ways to write a set of CPUs.

use std::str::FromStr;

use super::CpuSet;
use crate::base::ParseError;
use crate::base::text::digits;

impl CpuSet {
    /// From 32-bit hexadecimal words, highest first: `00ff,ffff0000`.
    pub(crate) fn from_mask(text: &str) -> Option<Self> {
        let mut cpus = Vec::new();
        for (word, base) in text.trim().rsplit(',').zip((0..).step_by(32)) {
            let word = digits(word, 16).filter(|_| base < Self::LIMIT)?;
            cpus.extend((0..32).filter(|bit| word >> bit & 1 == 1).map(|bit| base + bit));
        }
        Some(cpus.into_iter().collect())
    }

    fn from_list(text: &str) -> Option<Self> {
        let mut runs = Vec::new();
        let items = text.split(|c: char| c == ',' || c == '\0' || c.is_ascii_whitespace());
        // Some kernels print an empty set as "(null)".
        for item in items.filter(|item| !matches!(*item, "" | "(null)")) {
            let (range, pattern) = item.split_once(':').unzip();
            let range = range.unwrap_or(item);
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (first, last) = (number(first)?, number(last)?);
            let (used, group) = match pattern {
                Some(pattern) => {
                    let (used, group) = pattern.split_once('/').unwrap_or(("1", pattern));
                    (number(used)?, number(group)?)
                }
                None => (Self::LIMIT, Self::LIMIT),
            };
            if first > last || !(1..=group).contains(&used) || runs.len() >= Self::LIMIT as usize {
                return None;
            }
            let starts = (first..=last).step_by(group as usize);
            runs.extend(starts.map(|start| (start, last.min(start + used - 1))));
        }
        Some(Self::from_runs(runs))
    }
}

fn number(text: &str) -> Option<u32> {
    digits(text, 10).filter(|&number| number < CpuSet::LIMIT)
}

/// Takes single CPUs and ranges in any order, between commas or spaces. `0-15:2/4` is the first
/// two of every four, and `0-15:4` every fourth.
impl FromStr for CpuSet {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::from_list(text)
            .ok_or_else(|| ParseError::new(text, "a list of CPUs below 65536, such as 0-23,48"))
    }
}
