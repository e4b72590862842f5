//! Where the list of devices comes from.

#[cfg(feature = "config")]
use std::path::PathBuf;

use super::{PlanError, Source, Worker};
use crate::base::ParseError;
use crate::locate::env;
use crate::model::{Inventory, Selector};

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
