//! A helper as the operating system knows it, however it was started.

use std::io;
use std::process::{self, ExitStatus};

#[derive(Debug)]
pub(super) enum Child {
    Spawned(process::Child),
    #[cfg(target_os = "linux")]
    Forked(super::fork::Forked),
}

impl Child {
    pub(super) fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        match self {
            Self::Spawned(child) => child.try_wait(),
            #[cfg(target_os = "linux")]
            Self::Forked(child) => child.try_wait(),
        }
    }

    /// It may have ended by itself, so a failure means nothing.
    pub(super) fn kill(&mut self) {
        match self {
            Self::Spawned(child) => drop(child.kill()),
            #[cfg(target_os = "linux")]
            Self::Forked(child) => child.kill(),
        }
    }
}
