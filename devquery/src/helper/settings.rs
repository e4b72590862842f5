//! The caller's say in how helpers are run.

use std::path::PathBuf;
use std::time::Duration;

use crate::facade::Query;

#[derive(Clone, Debug, Default)]
pub(crate) struct Supervision {
    pub(super) program: Option<PathBuf>,
    pub(super) timeout: Option<Duration>,
    pub(super) on_slow_call: Option<fn(&str)>,
}

impl Query {
    /// Runs this program as the helper of the isolated mode.
    pub fn helper(mut self, program: impl Into<PathBuf>) -> Self {
        self.supervision.program = Some(program.into());
        self
    }

    /// How long one driver call may take in the isolated mode. By default a library has 60 s to
    /// start, and any other call has 5 s.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.supervision.timeout = Some(timeout);
        self
    }

    /// In the isolated mode, calls `notify` with the name of each call that takes over a second.
    pub fn on_slow_call(mut self, notify: fn(&str)) -> Self {
        self.supervision.on_slow_call = Some(notify);
        self
    }
}
