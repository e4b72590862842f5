//! Where the list of devices came from.

use std::fmt;
use std::path::PathBuf;

/// What chose the workers' devices.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// The caller.
    Arguments,
    /// `DEVQUERY_DEVICES`.
    Environment,
    /// The host's entry in a config.
    Config {
        /// The file.
        path: PathBuf,
        /// The entry's line, from 1.
        line: usize,
    },
    /// Nothing did, so every usable device was taken.
    All {
        /// The config that was read, and has no entry for the host.
        config: Option<PathBuf>,
    },
}

impl Source {
    /// `arguments`, `environment`, `config` or `all`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Arguments => "arguments",
            Self::Environment => "environment",
            Self::Config { .. } => "config",
            Self::All { .. } => "all",
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Arguments => f.write_str("the arguments"),
            Self::Environment => f.write_str("DEVQUERY_DEVICES"),
            Self::Config { path, line } => write!(f, "the config at {}:{line}", path.display()),
            Self::All { .. } => f.write_str("all usable GPUs"),
        }
    }
}
