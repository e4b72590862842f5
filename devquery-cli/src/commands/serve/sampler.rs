//! A fresh page on demand, from a driver that may come up later than the server.

use std::time::{Duration, Instant};

use devquery::{Inventory, LibraryState, Metric, Poller, Severity};

use super::exposition::{self, Series};
use crate::args::Global;
use crate::monitor::{self, Seen};
use crate::{output, render};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const SLOWEST_RETRY: Duration = Duration::from_secs(60);

pub(super) struct Sampler<'a> {
    global: &'a Global,
    metrics: &'a [Metric],
    series: Vec<Series>,
    last_size: usize,
    poller: Poller,
    started: Instant,
    retry: Duration,
    seen: Seen,
}

impl<'a> Sampler<'a> {
    pub(super) fn start(global: &'a Global, metrics: &'a [Metric]) -> Self {
        let (poller, mut seen) = (poller(global, metrics), Seen::default());
        let inventory = poller.inventory();
        output::demo_note(inventory);
        seen.record_new(inventory).into_iter().for_each(output::note);
        if inventory.gpus.is_empty() && inventory.problems.is_empty() {
            output::note(render::driver::no_gpu_message(inventory));
        }
        let series = metrics.iter().copied().map(Series::of).collect();
        Self {
            global,
            metrics,
            series,
            last_size: 0,
            poller,
            started: Instant::now(),
            retry: FIRST_RETRY,
            seen,
        }
    }

    pub(super) fn page(&mut self) -> String {
        if !lacks_driver(self.poller.inventory()) {
            self.retry = FIRST_RETRY;
        } else if self.started.elapsed() >= self.retry {
            self.poller = poller(self.global, self.metrics);
            (self.started, self.retry) = (Instant::now(), SLOWEST_RETRY.min(self.retry * 2));
        }
        let start = Instant::now();
        let sample = self.poller.sample();
        self.seen.record_new(sample).into_iter().for_each(output::note);
        let page = exposition::page(sample, &self.series, start.elapsed(), self.last_size + 1024);
        self.last_size = page.len();
        page
    }
}

fn poller(global: &Global, metrics: &[Metric]) -> Poller {
    monitor::poller(global, &[], metrics).expect("only a device that is named can be missing")
}

/// Whether only a new poller could find more to read.
fn lacks_driver(inventory: &Inventory) -> bool {
    let nvml = inventory.driver.nvml.as_ref().map(|library| library.state);
    inventory.gpus.is_empty()
        || (inventory.severity() == Some(Severity::Unusable) && nvml != Some(LibraryState::Ready))
}
