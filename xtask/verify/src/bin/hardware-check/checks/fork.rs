//! Whether a forked child can still use CUDA after its parent has used devquery.

use devquery::{Inventory, Mode, Query};
use serde::{Deserialize, Serialize};

use super::masks::{self, Listing};
use crate::outcome::{Attempt, Outcome, Status, Stop, row};
use crate::probe::{self, Probe};
use crate::runner::Turn;
use crate::unix;

/// What the parent does before it forks.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Before {
    DefaultQuery,
    OpenPoller,
    IsolatedQuery,
    /// The control. It starts CUDA, which should spoil it for the child.
    InProcessQuery,
}

const CASES: [(Before, &str); 4] = [
    (Before::DefaultQuery, "a query of everything in the default mode"),
    (Before::OpenPoller, "a sample of a poller that stays open"),
    (Before::IsolatedQuery, "a query in the isolated mode"),
    (Before::InProcessQuery, "a query in process (the control: it should spoil CUDA)"),
];

pub(crate) fn probe(before: Before) -> Attempt<Listing> {
    let mut poller = None;
    match before {
        Before::DefaultQuery => _ = Query::new().everything().cudart().run(),
        Before::OpenPoller => {
            _ = poller.insert(Query::new().poller().map_err(Stop::failed)?).sample()
        }
        Before::IsolatedQuery => _ = Query::new().mode(Mode::Isolated).run(),
        Before::InProcessQuery => _ = Query::new().mode(Mode::InProcess).run(),
    }
    let answer = unix::in_fork(|| probe::json(masks::probe())).map_err(Stop::failed)?;
    serde_json::from_slice(&answer).map_err(|_| Stop::failed("the forked child died"))?
}

pub(crate) fn check(turn: Turn<'_>, host: &Inventory) -> Attempt<Outcome> {
    super::require("libcuda", host.driver.cuda.as_ref())?;
    let rows = CASES.map(|(before, what)| {
        let is_control = before == Before::InProcessQuery;
        match turn.ask::<Listing>(Probe::Fork(before)) {
            Ok(child) => {
                let status = match child.code == 0 && child.devices.len() == host.visible().len() {
                    _ if is_control => Status::Observed,
                    true => Status::Passed,
                    false => Status::Differs,
                };
                (status, row![what, child.code, child.devices.len(), status])
            }
            // devquery promises nothing for the control, where even a crash is an answer.
            Err(stop @ Stop::Failed(_)) if is_control => {
                (Status::Observed, row![what, "", "", stop])
            }
            Err(stop) => (stop.status(), row![what, "", "", stop]),
        }
    });
    let header = &["Before the fork", "cuInit in the child", "Its devices", "Result"];
    Ok(Outcome::of_rows("forks", header, rows.into()))
}
