//! Every getter of NVML, once for each model of GPU. The report keeps no value that they give.

use std::collections::BTreeMap;

use devquery::ErrorKind;
use devquery::nvml::Nvml;
use devquery_verify::tour::{self, Tour};

use crate::outcome::{Attempt, Outcome, Status, row};
use crate::probe::Probe;
use crate::runner::Turn;

/// The model, the call, and the kind and the text of its error.
type Visit = (String, String, Option<(ErrorKind, String)>);

pub(crate) fn probe() -> Attempt<Vec<Visit>> {
    let nvml = Nvml::init()?;
    // A GPU with MIG on answers other calls than one without.
    let mut models = BTreeMap::new();
    for gpu in nvml.devices()?.flatten() {
        let mig = if gpu.mig_mode().is_ok_and(|mode| mode.current) { " with MIG" } else { "" };
        models.entry(gpu.name().unwrap_or_default() + mig).or_insert(gpu);
    }
    let mut visits = Vec::new();
    for (model, gpu) in models {
        let mut tour = Tour(&mut |call, result| {
            let error = result.err().map(|error| (error.kind(), error.to_string()));
            visits.push((model.clone(), call.to_owned(), error));
        });
        tour::all(&mut tour, &gpu);
    }
    Ok(visits)
}

pub(crate) fn check(turn: Turn<'_>) -> Attempt<Outcome> {
    let visits: Vec<Visit> = turn.ask(Probe::Getters)?;
    let (mut answered, mut absent, mut refused, mut wrong) = (0, 0, Vec::new(), Vec::new());
    for (model, call, error) in &visits {
        use ErrorKind::*;
        match error {
            None => answered += 1,
            Some((NotSupported | MissingSymbol | Deprecated | NoPermission, _)) => absent += 1,
            // The driver and the wrapper disagree on what the answer looks like.
            Some((InvalidData | BufferTooSmall, text)) => wrong.push(row![model, call, text]),
            Some((_, text)) => refused.push(row![model, call, text]),
        }
    }
    let summary = format!(
        "{} calls: {answered} answer, {absent} unsupported or denied, {} refused, {} misread",
        visits.len(),
        refused.len(),
        wrong.len()
    );
    let status = if wrong.is_empty() { Status::Observed } else { Status::Differs };
    Ok(Outcome::new(status, summary)
        .table(&["Model", "Misread", "Error"], wrong)
        .table(&["Model", "Refused", "Error"], refused))
}
