//! The verdict, and the Markdown that is handed over.

use std::env::consts;
use std::fmt;
use std::time::Duration;

use crate::checks::snapshot::Snapshot;
use crate::outcome::{Block, Outcome, Status, row};
use crate::scrub::Scrubber;

const LONGEST_TEXT: usize = 4000;

/// Whether a section bears on the verdict.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Judges,
    Informs,
}

pub(crate) struct Section {
    pub title: &'static str,
    pub role: Role,
    pub outcome: Outcome,
    /// When it ended, from the start of the run.
    pub ended: Duration,
}

/// Each is its exit code.
#[derive(Clone, Copy)]
pub(crate) enum Verdict {
    Passed = 0,
    Differs = 1,
    NoGpu = 3,
    Incomplete = 4,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Passed => "PASSED: each check that could run here agrees with devquery.",
            Self::Differs => "DIFFERS: devquery and this host disagree.",
            Self::NoGpu => "NO GPU: no NVIDIA GPU was found, so nothing was checked.",
            Self::Incomplete => {
                "INCOMPLETE: no difference was seen, but a check failed or ran out of time, or \
                 none could run."
            }
        })
    }
}

pub(crate) struct Report {
    snapshot: Option<Snapshot>,
    scrubber: Scrubber,
    sections: Vec<Section>,
}

impl Report {
    pub(crate) fn new(snapshot: Option<&Snapshot>) -> Self {
        let scrubber = Scrubber::new(snapshot.map(|snapshot| &snapshot.inventory));
        Self { snapshot: snapshot.cloned(), scrubber, sections: Vec::new() }
    }

    /// Adds a section, and gives its line for the terminal.
    pub(crate) fn add(&mut self, section: Section) -> String {
        let Section { title, outcome: Outcome { status, summary, .. }, .. } = &section;
        let line = format!("{title:<15} {status:<9} {}", self.plain(summary));
        self.sections.push(section);
        line
    }

    pub(crate) fn verdict(&self) -> Verdict {
        let judges = self.sections.iter().filter(|section| section.role == Role::Judges);
        let empty = self.snapshot.as_ref().is_some_and(|taken| taken.inventory.gpus.is_empty());
        match judges.map(|section| section.outcome.status).max() {
            Some(Status::Differs) => Verdict::Differs,
            Some(Status::Passed) => Verdict::Passed,
            Some(Status::NotRun | Status::Observed) if empty => Verdict::NoGpu,
            _ => Verdict::Incomplete,
        }
    }

    pub(crate) fn markdown(&self) -> String {
        let mut previous = Duration::ZERO;
        let overview = self.sections.iter().map(|Section { title, outcome, ended, .. }| {
            let taken = ended.saturating_sub(std::mem::replace(&mut previous, *ended));
            row![title, outcome.status, outcome.summary, format!("{:.1}", taken.as_secs_f64())]
        });
        let overview = Vec::from_iter(overview);
        let mut parts = vec![
            "# devquery hardware check".to_owned(),
            format!("**{}**", self.verdict()),
            format!(
                "devquery {}, {} build, on {} {}, in {:.1} s.",
                env!("CARGO_PKG_VERSION"),
                if cfg!(debug_assertions) { "debug" } else { "optimised" },
                consts::ARCH,
                consts::OS,
                previous.as_secs_f64(),
            ),
            self.table(&["Check", "Result", "Summary", "Seconds"], &overview),
        ];
        for Section { title, outcome, .. } in &self.sections {
            parts.extend((!outcome.blocks.is_empty()).then(|| format!("## {title}")));
            parts.extend(outcome.blocks.iter().map(|block| match block {
                Block::Text(text) => self.escaped(text),
                Block::Table(header, rows) => self.table(header, rows),
            }));
        }
        if let Some(snapshot) = &self.snapshot {
            let mut json = snapshot.redacted.clone();
            self.scrubber.snapshot(&mut json);
            parts.push(format!("## Redacted snapshot\n\n```json\n{json:#}\n```"));
        }
        parts.join("\n\n") + "\n"
    }

    fn table(&self, header: &[&str], rows: &[Vec<String>]) -> String {
        let mut text = format!("| {} |\n|{}", header.join(" | "), "---|".repeat(header.len()));
        for row in rows {
            let cells = Vec::from_iter(row.iter().map(|cell| self.escaped(cell)));
            text += &format!("\n| {} |", cells.join(" | "));
        }
        text
    }

    /// One line that is safe in a terminal. It is cut after scrubbing, so that no half of a secret
    /// is left.
    fn plain(&self, text: &str) -> String {
        let visible = |c: char| if c.is_control() { ' ' } else { c };
        self.scrubber.text(text).chars().map(visible).take(LONGEST_TEXT).collect()
    }

    fn escaped(&self, text: &str) -> String {
        let mut result = String::new();
        for c in self.plain(text).chars() {
            result.extend("\\|<[`*".contains(c).then_some('\\').into_iter().chain([c]));
        }
        result
    }
}
