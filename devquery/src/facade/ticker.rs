//! Evenly spaced moments.

use std::thread;
use std::time::{Duration, Instant};

/// Ticks at whole multiples of an interval, so the time spent between ticks never adds up.
#[derive(Clone, Debug)]
pub struct Ticker {
    interval: Duration,
    last: Option<Instant>,
}

impl Ticker {
    /// A ticker whose first tick is at once.
    pub fn new(interval: Duration) -> Self {
        const A_CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3600);
        Self { interval: interval.clamp(Duration::from_nanos(1), A_CENTURY), last: None }
    }

    /// When the next tick is. After a delay it is the latest one that was missed, and those before
    /// it are skipped.
    pub fn next_tick(&mut self) -> Instant {
        self.next_after(Instant::now())
    }

    /// Sleeps until the next tick.
    pub fn wait(&mut self) {
        thread::sleep(self.next_tick().saturating_duration_since(Instant::now()));
    }

    fn next_after(&mut self, now: Instant) -> Instant {
        let due = self.last.map_or(now, |last| last + self.interval);
        let late = now.saturating_duration_since(due);
        let into_tick = Duration::from_nanos((late.as_nanos() % self.interval.as_nanos()) as u64);
        *self.last.insert(due + (late - into_tick))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_stay_on_the_grid_however_late_they_are_asked_for() {
        let (mut ticker, start) = (Ticker::new(Duration::from_millis(100)), Instant::now());
        let ticks = [0, 7, 130, 299, 765, 766]
            .map(|now| (ticker.next_after(start + Duration::from_millis(now)) - start).as_millis());
        assert_eq!(ticks, [0, 100, 200, 300, 700, 800]);
    }
}
