//! The rate of a counter that can wrap or be reset.

use std::time::{Duration, Instant, SystemTime};

/// The shortest window, which is that of NVML's own throughput call.
pub(super) const WINDOW: Duration = Duration::from_millis(20);

/// How old a field's timestamp may be before it is put down to a change of the wall clock.
const MAX_AGE: Duration = Duration::from_secs(10);

/// How far a wrap may raise the rate before it is taken for a reset.
const MAX_JUMP: f64 = 2.0;

/// The time in which a 32-bit count of bytes cannot go all the way round. That takes 67 ms at
/// PCIe 5's 64 GB/s, and 34 ms at PCIe 6's. A generation that is unknown is taken for the faster.
pub(super) fn narrow_lifetime(pcie_generation: Option<u32>) -> Duration {
    Duration::from_millis(if matches!(pcie_generation, Some(..=5)) { 60 } else { 30 })
}

/// When the driver read a field, on the steady clock. Its `timestamp` is on the wall clock, which can
/// be set, so only its age is used. A field without a believable one was read as its call `returned`.
pub(super) fn moment(timestamp: Option<SystemTime>, returned: Instant) -> Instant {
    let read = timestamp.and_then(|timestamp| {
        let age = timestamp.elapsed().ok()?;
        Instant::now().checked_sub(age)
    });
    read.filter(|&read| read <= returned && returned - read <= MAX_AGE).unwrap_or(returned)
}

#[derive(Debug, Default)]
pub(super) struct Rate {
    last: Option<(i128, Instant)>,
    per_second: Option<f64>,
    narrow: bool,
    /// How long a baseline lasts if the counter is narrow.
    lifetime: Duration,
}

impl Rate {
    pub(super) fn new(narrow_lifetime: Duration) -> Self {
        Self { lifetime: narrow_lifetime, ..Self::default() }
    }

    pub(super) fn has_baseline(&self) -> bool {
        self.last.is_some()
    }

    /// Whether the counter may have wrapped any number of times since its baseline.
    pub(super) fn is_stale(&self) -> bool {
        self.is_stale_at(Instant::now())
    }

    pub(super) fn is_stale_at(&self, now: Instant) -> bool {
        self.narrow && self.last.is_some_and(|(_, then)| now - then > self.lifetime)
    }

    /// Starts a new window.
    pub(super) fn restart(&mut self, count: i128, wraps_at: i128, now: Instant) {
        (self.last, self.narrow) = (Some((count, now)), wraps_at <= 1 << 32);
    }

    /// Lets a narrow counter wrap at any rate in the next window. Heavy traffic takes one round in
    /// window after window, and resets do not come that often.
    pub(super) fn expect_a_wrap(&mut self) {
        if self.narrow {
            self.per_second = Some(f64::INFINITY);
        }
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
    fn a_baseline_expires_before_the_fastest_traffic_can_go_round() {
        for (generation, bytes_per_second) in [(Some(5), 64e9), (Some(6), 128e9), (None, 128e9)] {
            let (mut rate, start) = (Rate::new(narrow_lifetime(generation)), Instant::now());
            rate.restart(0, 1 << 32, start);
            let round = Duration::from_secs_f64(2_f64.powi(32) / bytes_per_second);
            let stale = [WINDOW, round].map(|span| rate.is_stale_at(start + span));
            assert_eq!(stale, [false, true], "{generation:?}");
        }
    }

    #[test]
    fn a_timestamp_that_cannot_be_true_is_ignored() {
        let (returned, wall, hour) = (Instant::now(), SystemTime::now(), Duration::from_secs(3600));
        for timestamp in [None, Some(wall + hour), Some(wall - hour)] {
            assert_eq!(moment(timestamp, returned), returned);
        }
    }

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
