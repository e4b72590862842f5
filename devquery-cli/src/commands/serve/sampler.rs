//! A fresh page on demand.

use std::time::Instant;

use devquery::{Metric, Poller};

use super::exposition::{self, Series};
use crate::args::Global;
use crate::exit::Exit;
use crate::monitor::{self, Seen};
use crate::{output, render};

pub(super) struct Sampler {
    poller: Poller,
    series: Vec<Series>,
    last_size: usize,
    seen: Seen,
}

impl Sampler {
    pub(super) fn start(global: &Global, metrics: &[Metric]) -> Result<Self, Exit> {
        let (poller, mut seen) = (monitor::poller(global, &[], metrics)?, Seen::default());
        let inventory = poller.inventory();
        output::demo_note(inventory);
        seen.record_new(inventory).into_iter().for_each(output::note);
        if inventory.gpus.is_empty() && inventory.problems.is_empty() {
            output::note(render::driver::no_gpu_message(inventory));
        }
        let series = metrics.iter().copied().map(Series::of).collect();
        Ok(Self { poller, series, last_size: 0, seen })
    }

    pub(super) fn page(&mut self) -> String {
        let start = Instant::now();
        let sample = self.poller.sample();
        self.seen.record_new(sample).into_iter().for_each(output::note);
        let page = exposition::page(sample, &self.series, start.elapsed(), self.last_size + 1024);
        self.last_size = page.len();
        page
    }
}
