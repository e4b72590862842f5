//! Where the list of devices comes from.

use std::fmt;
use std::path::PathBuf;

use super::{PlanError, Worker};
use crate::os::env;
use crate::{Inventory, ParseError, Selector};

/// Chooses the workers' devices from the first source that names any: the caller,
/// `DEVQUERY_DEVICES`, or the host's entry in a config. Failing those, it takes every usable one.
///
/// ```
/// use devquery::Query;
/// use devquery::workers::Request;
///
/// let host = Query::new().health().topology().run();
/// match Request::new().plan(&host) {
///     Ok(plan) => println!("{} workers, from {}", plan.workers.len(), plan.source),
///     Err(error) => eprintln!("{error}"),
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Request {
    devices: Vec<Selector>,
    variable: Option<Result<Vec<Selector>, ParseError>>,
    #[cfg(feature = "config")]
    lookup: super::lookup::Lookup,
}

/// The workers of one host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan<'a> {
    /// What chose their devices.
    pub source: Source,
    /// At least one, in the order that the source gave.
    pub workers: Vec<Worker<'a>>,
}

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

impl Request {
    /// Starts from `DEVQUERY_DEVICES` and `DEVQUERY_CONFIG`, which a setuid process ignores.
    pub fn new() -> Self {
        let list = env::var("DEVQUERY_DEVICES");
        Self {
            devices: Vec::new(),
            variable: list.map(|list| Selector::parse_list(&list.to_string_lossy())),
            #[cfg(feature = "config")]
            lookup: super::lookup::Lookup::from_env(),
        }
    }

    /// Names the devices, ahead of every other source. An empty list leaves it to the others.
    pub fn devices(self, devices: impl IntoIterator<Item = Selector>) -> Self {
        Self { devices: devices.into_iter().collect(), ..self }
    }

    /// Pays no heed to `DEVQUERY_DEVICES`.
    pub fn ignore_devices_variable(self) -> Self {
        Self { variable: None, ..self }
    }

    /// Reads this config, which has to exist, as `DEVQUERY_CONFIG` does.
    #[cfg(feature = "config")]
    pub fn config(self, path: impl Into<PathBuf>) -> Self {
        Self { lookup: super::lookup::Lookup::Exactly(path.into()), ..self }
    }

    /// Reads the first of these configs that exists, in place of `DEVQUERY_CONFIG` and the usual
    /// places. With an empty list it reads none.
    #[cfg(feature = "config")]
    pub fn config_search(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { lookup: super::lookup::Lookup::FirstOf(paths.into_iter().collect()), ..self }
    }

    /// The source that applies to the host of this name, and the devices that it names. The list
    /// is empty only for [`Source::All`].
    pub fn resolve(
        &self,
        #[cfg_attr(not(feature = "config"), expect(unused_variables))] host: Option<&str>,
    ) -> Result<(Source, Vec<Selector>), PlanError> {
        if !self.devices.is_empty() {
            return Ok((Source::Arguments, self.devices.clone()));
        }
        if let Some(devices) = self.variable.clone() {
            return Ok((Source::Environment, devices.map_err(PlanError::Variable)?));
        }
        #[cfg(feature = "config")]
        if let Some(config) = self.lookup.load()? {
            let path = config.path.clone();
            let Some(entry) = host.map(|host| config.entry(host)).transpose()?.flatten() else {
                return Ok((Source::All { config: Some(path) }, Vec::new()));
            };
            let source = Source::Config { path, line: entry.line };
            if entry.devices.is_empty() {
                return Err(PlanError::NoneListed(source));
            }
            return Ok((source, entry.devices.clone()));
        }
        Ok((Source::All { config: None }, Vec::new()))
    }

    /// [Resolves](Self::resolve) the devices for the inventory's host, and gives them
    /// [workers](Inventory::workers).
    pub fn plan<'a>(&self, inventory: &'a Inventory) -> Result<Plan<'a>, PlanError> {
        let (source, devices) = self.resolve(inventory.host.name.as_deref())?;
        Ok(Plan { source, workers: inventory.workers(&devices)? })
    }
}

impl Default for Request {
    fn default() -> Self {
        Self::new()
    }
}
