//! Why there is no plan.

#[cfg(feature = "config")]
use std::path::PathBuf;

use super::Source;
use crate::base::ParseError;
use crate::judge::SelectError;
use crate::model::{Problem, Selector};

/// Why no workers can be started.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// `DEVQUERY_DEVICES` is not a list of devices.
    #[error("DEVQUERY_DEVICES: {0}")]
    Variable(ParseError),
    /// The config cannot be read, or has a mistake.
    #[cfg(feature = "config")]
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The host's devices cannot be read.
    #[error("cannot read the devices: {0}")]
    Driver(Problem),
    /// A device that was named does not exist.
    #[error(transparent)]
    NoMatch(#[from] SelectError),
    /// A device that was named cannot be used, for this reason.
    #[error("{0} cannot be used: {1}")]
    Unusable(Selector, String),
    /// No device is usable. There is a line on each that exists.
    #[error("no GPU is usable")]
    NoneUsable(Vec<String>),
    /// The host's entry in the config is an empty list.
    #[error("{0} gives this host no devices")]
    NoneListed(Source),
}

/// A config that cannot be read, or a mistake in one.
#[cfg(feature = "config")]
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[error("{}{}: {message}", .path.display(), .line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct ConfigError {
    /// The file.
    pub path: PathBuf,
    /// The line, from 1, unless the whole file is at fault.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

#[cfg(feature = "config")]
impl ConfigError {
    /// A mistake in the file at `path`, or on one of its lines.
    pub fn new(path: impl Into<PathBuf>, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { path: path.into(), line, message: message.into() }
    }
}
