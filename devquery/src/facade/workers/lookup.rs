//! Finding the config.

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::PathBuf;

use super::ConfigError;
use super::config::Config;
use crate::locate::env;

const FILE: &str = "devquery.toml";

#[derive(Clone, Debug)]
pub(super) enum Lookup {
    /// A file that has to exist.
    Exactly(PathBuf),
    FirstOf(Vec<PathBuf>),
}

impl Lookup {
    pub(super) fn from_env() -> Self {
        if let Some(path) = env::path("DEVQUERY_CONFIG") {
            return Self::Exactly(path);
        }
        // The working directory is the caller's choice, as a variable is.
        let here = (!env::is_privileged()).then(|| PathBuf::from(".").join(FILE));
        let user = user_folder().map(|folder| folder.join("devquery").join(FILE));
        Self::FirstOf(here.into_iter().chain(user).collect())
    }

    pub(super) fn load(&self) -> Result<Option<Config>, ConfigError> {
        // A dangling link is a config that cannot be read, and not an absent one.
        let present = |path: &&PathBuf| {
            !path.symlink_metadata().is_err_and(|e| matches!(e.kind(), NotFound | NotADirectory))
        };
        let path = match self {
            Self::Exactly(path) => Some(path),
            Self::FirstOf(paths) => paths.iter().find(present),
        };
        path.map(|path| Config::load(path)).transpose()
    }
}

fn user_folder() -> Option<PathBuf> {
    let absolute = |name| env::path(name).filter(|path| path.is_absolute());
    if cfg!(windows) {
        return absolute("APPDATA");
    }
    absolute("XDG_CONFIG_HOME").or_else(|| Some(absolute("HOME")?.join(".config")))
}
