//! The driver call that a helper is in, as far as its parent knows.

use std::time::{Duration, Instant};

use super::inbox::Silence;
use super::process::Process;
use crate::base::{Api, ErrorKind};
use crate::collect::{Limits, Stage};
use crate::model::{Problem, Severity};

/// The functions that start a library.
const STARTERS: [&str; 3] = ["nvmlInit_v2", "nvmlInit", "cuInit"];

pub(super) struct Call {
    api: Api,
    /// Empty before a task's first call, while its library may be loading.
    function: String,
    first_seen: Option<Instant>,
}

impl Call {
    pub(super) fn new(api: Api) -> Self {
        Self { api, function: String::new(), first_seen: None }
    }

    pub(super) fn begin(&mut self, function: &str) {
        function.clone_into(&mut self.function);
        self.first_seen = None;
    }

    pub(super) fn function(&self) -> Option<&str> {
        Some(self.function.as_str()).filter(|function| !function.is_empty())
    }

    /// When the parent first had to wait for it. Most calls are over before that.
    pub(super) fn first_seen(&mut self) -> Instant {
        *self.first_seen.get_or_insert_with(Instant::now)
    }

    /// Any call of the runtime can start CUDA.
    pub(super) fn stage(&self) -> Stage {
        let is_starting = self.api == Api::Cudart
            || self.function().is_none_or(|function| STARTERS.contains(&function));
        if is_starting { Stage::Starting } else { Stage::Calling }
    }

    pub(super) fn limit(&self, limits: Limits) -> Duration {
        match (self.stage(), self.api) {
            (Stage::Calling, _) => limits.call,
            (_, Api::Nvml) => limits.nvml_start,
            _ => limits.cuda_start,
        }
    }

    /// Says what became of it.
    pub(super) fn problem(
        &self,
        process: &mut Process,
        silence: &Silence,
        limit: Duration,
    ) -> Problem {
        let function = self.function().map(str::to_owned);
        let what = function.clone().unwrap_or_else(|| format!("loading {}", self.api.title()));
        let (kind, message) = match silence {
            Silence::TimedOut => {
                (ErrorKind::TimedOut, format!("{what} did not return within {limit:?}"))
            }
            Silence::Ended => {
                let status = process.status().map(|status| format!(" ({status})"));
                (ErrorKind::Crashed, format!("{what} crashed{}", status.unwrap_or_default()))
            }
        };
        Problem { function, ..Problem::new(Severity::Partial, kind, message) }
    }
}
