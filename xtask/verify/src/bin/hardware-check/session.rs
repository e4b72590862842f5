//! The order of the checks, and each one's share of the time.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};

use crate::checks::{benches, fork, getters, masks, properties, smi, snapshot};
use crate::outcome::{Attempt, Outcome, Stop};
use crate::probe::Probe;
use crate::questions::{self, FirstTouch};
use crate::report::{Report, Role, Section};
use crate::runner::{Runner, Turn};

/// Each turn ends at a fixed percentage of the budget. A slow check thus cannot starve those after
/// it, and a quick one leaves them its time.
pub(crate) fn run(runner: &Runner, with_benches: bool) -> Report {
    let _ = writeln!(io::stdout(), "Checking this host. Nothing on it is changed.");
    let first_touch = FirstTouch::observe(runner.until(15));
    // Without persistence mode, each child would start each GPU again, which takes seconds.
    let _holder = runner.until(100).keep(Probe::HoldNvml);

    let taken = snapshot::take(runner.until(42));
    let mut report = Report::new(taken.as_ref().ok());
    let mut add = |title, role, percent, check: &dyn Fn(Turn<'_>) -> Attempt<Outcome>| {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| check(runner.until(percent))))
            .unwrap_or_else(|_| Err(Stop::failed("the check itself has a bug")))
            .unwrap_or_else(Outcome::from);
        let line = report.add(Section { title, role, outcome, ended: runner.elapsed() });
        let _ = writeln!(io::stdout(), "{line}");
    };
    add("Inventory", Role::Judges, 42, &|_| Ok(snapshot::check(&taken.clone()?.inventory)));

    let host = || match &taken {
        Ok(taken) if !taken.inventory.gpus.is_empty() => Ok(&taken.inventory),
        Ok(_) => Err(Stop::absent("no GPU was found")),
        Err(_) => Err(Stop::absent("there is no inventory")),
    };
    add("nvidia-smi", Role::Judges, 53, &|turn| smi::check(turn, host()?));
    add("Properties", Role::Judges, 58, &|turn| host().and_then(|_| properties::check(turn)));
    add("Getters", Role::Judges, 63, &|turn| host().and_then(|_| getters::check(turn)));
    add("Fork safety", Role::Judges, 70, &|turn| fork::check(turn, host()?));
    add("Masks", Role::Judges, 88, &|turn| masks::check(turn, host()?));
    add("Open questions", Role::Informs, 94, &|turn| {
        Ok(questions::observe(turn, host()?, &first_touch))
    });
    add("Benchmarks", Role::Informs, 100, &|turn| match with_benches {
        true => benches::run(turn, host()?),
        false => Err(Stop::absent("left out with --no-benches")),
    });
    report
}
