//! The rate of a counter that can wrap or be reset.

use std::time::{Duration, Instant};

/// The shortest window, which is that of NVML's own throughput call.
pub(super) const WINDOW: Duration = Duration::from_millis(20);

/// A 32-bit count of bytes cannot wrap twice in this time, even at PCIe 5's 64 GB/s.
const NARROW_LIFETIME: Duration = Duration::from_millis(60);

/// How far a wrap may raise the rate before it is taken for a reset.
const MAX_JUMP: f64 = 2.0;

#[derive(Debug, Default)]
pub(super) struct Rate {
    last: Option<(i128, Instant)>,
    per_second: Option<f64>,
    narrow: bool,
}

impl Rate {
    pub(super) fn has_baseline(&self) -> bool {
        self.last.is_some()
    }

    /// Whether the counter may have wrapped any number of times since its baseline.
    pub(super) fn is_stale(&self) -> bool {
        self.narrow && self.last.is_some_and(|(_, then)| then.elapsed() > NARROW_LIFETIME)
    }

    /// Starts a new window.
    pub(super) fn restart(&mut self, count: i128, wraps_at: i128, now: Instant) {
        (self.last, self.narrow) = (Some((count, now)), wraps_at <= 1 << 32);
    }

    /// Takes the counter's next value, and returns its rate since the last.
    ///
    /// A counter that has gone down has wrapped or been reset, and it does not say which. It has
    /// wrapped if that gives about the rate that it had. Otherwise there is no rate this time.
    pub(super) fn update(&mut self, count: i128, wraps_at: i128, now: Instant) -> Option<f64> {
        let last = self.last;
        self.restart(count, wraps_at, now);
        let (before, then) = last?;
        let rate = (count - before).rem_euclid(wraps_at) as f64 / (now - then).as_secs_f64();
        let believable =
            count >= before || self.per_second.is_some_and(|usual| rate <= usual * MAX_JUMP);
        self.per_second = Some(rate).filter(|rate| believable && rate.is_finite());
        self.per_second
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrap_keeps_the_rate_and_a_reset_leaves_a_gap() {
        const TOP: i128 = 1 << 32;
        for (counts, expected) in [
            ([100, 600, 600, 700], [None, Some(500.0), Some(0.0), Some(100.0)]),
            ([TOP - 700, TOP - 200, 300, 800], [None, Some(500.0), Some(500.0), Some(500.0)]),
            ([5000, 5500, 0, 500], [None, Some(500.0), None, Some(500.0)]),
            ([5000, 0, 500, 1000], [None, None, Some(500.0), Some(500.0)]),
        ] {
            let (mut rate, mut now) = (Rate::default(), Instant::now());
            let rates = counts.map(|count| {
                now += Duration::from_secs(1);
                rate.update(count, TOP, now)
            });
            assert_eq!(rates, expected, "{counts:?}");
        }
    }
}
