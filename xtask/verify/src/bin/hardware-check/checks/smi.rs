//! Every field that `nvidia-smi -q -x` prints, against devquery's.

use devquery::{Inventory, Query};
use devquery_verify::{Comparison, GPU_FIELDS, HOST_FIELDS, Log, Mismatch, Moment};

use crate::outcome::{Attempt, Outcome, Status, Stop, list, row};
use crate::probe::Probe;
use crate::runner::{self, Turn};

/// The scrubber knows only devquery's values of these, and not a differing one.
const PRIVATE_FIELDS: [&str; 2] = ["uuid", "metrics/serial"];

/// Fresh readings, without the wait for CUDA.
pub(crate) fn probe() -> Inventory {
    Query::new().everything().run()
}

pub(crate) fn check(turn: Turn<'_>, host: &Inventory) -> Attempt<Outcome> {
    let mut comparison = compare(turn, host)?;
    // A job that starts or ends between the two readings can move one by more than its tolerance.
    let mut passing = Vec::new();
    if !comparison.mismatches.is_empty()
        && let Ok(again) = compare(turn, host)
    {
        let recurs = |first: &Mismatch| {
            let is_same =
                |other: &Mismatch| other.device == first.device && other.field == first.field;
            again.mismatches.iter().any(is_same)
        };
        (comparison.mismatches, passing) = comparison.mismatches.into_iter().partition(recurs);
    }

    let Comparison { compared, unavailable, beyond_nvml, mismatches } = &comparison;
    let status = if mismatches.is_empty() { Status::Passed } else { Status::Differs };
    let summary = format!(
        "{} values of {} fields, {unavailable} of them N/A: {} differ",
        comparison.count(),
        compared.len(),
        mismatches.len()
    );
    let names = HOST_FIELDS.iter().chain(GPU_FIELDS).map(|field| field.name);
    let unprinted =
        names.filter(|&name| !compared.contains_key(name) && !beyond_nvml.contains_key(name));
    let rows = |mismatches: &[Mismatch]| mismatches.iter().map(cells).collect();
    Ok(Outcome::new(status, summary)
        .table(&["Device", "Field", "nvidia-smi", "devquery"], rows(mismatches))
        .table(
            &["Device", "Field that agreed at a second try", "nvidia-smi", "devquery"],
            rows(&passing),
        )
        .text(format!("Not compared, since nvidia-smi did not print them: {}.", list(unprinted)))
        .text(format!("Not compared, since this NVML has no call: {}.", list(beyond_nvml.keys()))))
}

fn compare(turn: Turn<'_>, host: &Inventory) -> Attempt<Comparison> {
    super::require("NVML", host.driver.nvml.as_ref())?;
    let mut child = turn.start(runner::command("nvidia-smi").args(["-q", "-x"]))?;
    let status = turn.wait(&mut child)?;
    let unreadable = |error| Stop::Failed(format!("cannot read nvidia-smi's output: {error:#}"));
    // Its status may only be a warning, as for a corrupt infoROM.
    let log = Log::parse(&child.stdout()).map_err(|error| match status.success() {
        true => unreadable(error),
        false => child.failure(status),
    })?;
    devquery_verify::compare(&log, &turn.ask(Probe::Readings)?, Moment::Near).map_err(unreadable)
}

fn cells(Mismatch { device, field, expected, actual }: &Mismatch) -> Vec<String> {
    let shown = |value: &'_ String| match PRIVATE_FIELDS.contains(&field.as_str()) {
        true if !matches!(value.as_str(), "not_supported" | "no_permission") => "withheld".into(),
        _ => value.clone(),
    };
    row![device, field, shown(expected), shown(actual)]
}
