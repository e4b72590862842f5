//! What NVIDIA does not document and only a GPU can show. These are recorded, and never judged.

pub(crate) mod access;
pub(crate) mod layouts;
pub(crate) mod mig;
pub(crate) mod no_attach;
mod order;
pub(crate) mod timings;

use std::env;
use std::path::{Path, PathBuf};

use devquery::Inventory;

use crate::checks::require;
use crate::outcome::{Attempt, Outcome, Status, Stop, row};
use crate::probe::Probe;
use crate::runner::Turn;

/// Sentences that answer one question.
pub(crate) type Facts = Vec<String>;

/// What has to be seen before anything else has woken or started a GPU.
pub(crate) struct FirstTouch {
    no_attach: Attempt<Facts>,
    nvml: Attempt<timings::NvmlStart>,
}

impl FirstTouch {
    pub(crate) fn observe(turn: Turn<'_>) -> Self {
        Self { no_attach: turn.ask(Probe::NoAttach), nvml: turn.ask(Probe::NvmlStart) }
    }
}

pub(crate) fn observe(turn: Turn<'_>, host: &Inventory, first: &FirstTouch) -> Outcome {
    let nvml = || require("NVML", host.driver.nvml.as_ref()).map(|()| turn);
    let cuda = || require("libcuda", host.driver.cuda.as_ref()).map(|()| turn);
    let first_start = first.nvml.clone().map(|start| timings::first_start(&start, host));
    let held_start = nvml().and_then(|turn| turn.ask(Probe::NvmlStart));
    let answers = [
        ("Default order and ties", order::ranking(host)),
        ("Order under MIG", order::under_mig(host)),
        ("UUIDs under MIG", mig::observe(turn, host)),
        ("Size of cudaDeviceProp", cuda().and_then(|turn| turn.ask(Probe::Layouts))),
        ("Struct sizes on Windows", Err(Stop::absent("the check runs only on Linux"))),
        ("First start of NVML", first_start),
        ("Start of NVML while another process holds the GPUs", held_start.map(timings::held_start)),
        ("Start of CUDA", cuda().and_then(timings::cuda_start)),
        ("Temperature, and scaling", nvml().and_then(|turn| turn.ask(Probe::Temperature))),
        ("NVML under NO_ATTACH", first.no_attach.clone()),
        ("NVML and procfs in a cgroup, a container or WSL2", access::observe(turn, host)),
    ];

    let answered = answers.iter().filter(|(_, facts)| facts.is_ok()).count();
    let status = if answered > 0 { Status::Observed } else { Status::NotRun };
    let summary = format!("{answered} of {} observed on this host", answers.len());
    let mut rows = Vec::new();
    for (mut question, facts) in answers {
        for fact in facts.unwrap_or_else(|stop| vec![stop.to_string()]) {
            rows.push(row![std::mem::take(&mut question), fact]);
        }
    }
    Outcome::new(status, summary)
        .text("The undocumented masks, and cuInit's code for each, are in the table of masks.")
        .table(&["Question", "Observation"], rows)
}

/// A path in `sys` or `proc`, as devquery finds it.
fn system_path(path: &str) -> PathBuf {
    let root = env::var_os("DEVQUERY_SYSROOT").filter(|root| !root.is_empty());
    Path::new(&root.unwrap_or_else(|| "/".into())).join(path)
}
