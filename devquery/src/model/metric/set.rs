//! Which metrics are wanted.

use super::Metric;

const WORDS: usize = Metric::ALL.len().div_ceil(64);

/// A set of metrics, which is cheap to copy, compare and send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "isolated", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct MetricSet([u64; WORDS]);

impl MetricSet {
    pub(crate) fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// The metrics, in the table's order.
    pub(crate) fn iter(self) -> impl Iterator<Item = Metric> {
        let has = move |index: usize| self.0[index / 64] >> (index % 64) & 1 == 1;
        Metric::ALL.iter().copied().filter(move |&metric| has(metric as usize))
    }
}

impl FromIterator<Metric> for MetricSet {
    fn from_iter<I: IntoIterator<Item = Metric>>(metrics: I) -> Self {
        let mut set = Self::default();
        for index in metrics.into_iter().map(|metric| metric as usize) {
            set.0[index / 64] |= 1 << (index % 64);
        }
        set
    }
}
