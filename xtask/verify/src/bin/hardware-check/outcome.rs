//! How a check ends.

use std::fmt;

use devquery::{Error, ErrorKind};
use serde::{Deserialize, Serialize};

/// Why a step gave no answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Stop {
    /// The host lacks what it needs.
    Absent(String),
    /// It hung, crashed or met an error.
    Failed(String),
    OutOfTime,
}

pub(crate) type Attempt<T> = Result<T, Stop>;

impl Stop {
    pub(crate) fn absent(reason: impl ToString) -> Self {
        Self::Absent(reason.to_string())
    }

    pub(crate) fn failed(reason: impl ToString) -> Self {
        Self::Failed(reason.to_string())
    }

    pub(crate) fn status(&self) -> Status {
        match self {
            Self::Absent(_) => Status::NotRun,
            Self::Failed(_) => Status::Failed,
            Self::OutOfTime => Status::OutOfTime,
        }
    }

    pub(crate) fn reason(&self) -> &str {
        match self {
            Self::Absent(reason) | Self::Failed(reason) => reason,
            Self::OutOfTime => "it did not fit in the time budget",
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        use ErrorKind::*;
        match error.kind() {
            LibraryNotFound | StubLibrary | UnsupportedRuntime | NotSupported => {
                Self::absent(error)
            }
            _ => Self::failed(error),
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.status(), self.reason())
    }
}

/// From best to worst: a check has the worst status of its parts that could run here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    NotRun,
    /// Recorded, with nothing to compare it with.
    Observed,
    Passed,
    OutOfTime,
    Failed,
    Differs,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NotRun | Self::OutOfTime => "not run",
            Self::Observed => "observed",
            Self::Passed => "passed",
            Self::Failed => "FAILED",
            Self::Differs => "DIFFERS",
        })
    }
}

pub(crate) enum Block {
    Text(String),
    Table(&'static [&'static str], Vec<Vec<String>>),
}

/// A check's part of the report. Its text is raw: the report scrubs and escapes it.
pub(crate) struct Outcome {
    pub status: Status,
    pub summary: String,
    pub blocks: Vec<Block>,
}

impl Outcome {
    pub(crate) fn new(status: Status, summary: impl Into<String>) -> Self {
        Self { status, summary: summary.into(), blocks: Vec::new() }
    }

    pub(crate) fn text(mut self, text: impl Into<String>) -> Self {
        self.blocks.push(Block::Text(text.into()));
        self
    }

    /// Adds a table, unless it has no rows.
    pub(crate) fn table(mut self, header: &'static [&'static str], rows: Vec<Vec<String>>) -> Self {
        self.blocks.extend((!rows.is_empty()).then_some(Block::Table(header, rows)));
        self
    }

    /// A table in which each row is one comparison of `what`.
    pub(crate) fn of_rows(
        what: &str,
        header: &'static [&'static str],
        rows: Vec<(Status, Vec<String>)>,
    ) -> Self {
        let tallies = [
            (Status::Passed, "agree"),
            (Status::Differs, "differ"),
            (Status::Failed, "failed"),
            (Status::Observed, "observed"),
            (Status::NotRun, "not run"),
            (Status::OutOfTime, "did not fit in the time budget"),
        ];
        let tallies = tallies.into_iter().filter_map(|(status, verb)| {
            let count = rows.iter().filter(|row| row.0 == status).count();
            (count > 0).then(|| format!("{count} {verb}"))
        });
        let summary = format!("{} {what}: {}", rows.len(), list(tallies));
        let status = rows.iter().map(|row| row.0).max().unwrap_or(Status::NotRun);
        Self::new(status, summary).table(header, rows.into_iter().map(|row| row.1).collect())
    }
}

impl From<Stop> for Outcome {
    fn from(stop: Stop) -> Self {
        Self::new(stop.status(), stop.reason())
    }
}

/// The items with commas between them, or "none".
pub(crate) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

/// The cells of a table's row.
macro_rules! row {
    ($($cell:expr),+ $(,)?) => { vec![$($cell.to_string()),+] };
}
pub(crate) use row;
