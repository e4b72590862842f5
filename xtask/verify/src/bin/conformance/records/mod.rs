//! The records of one machine.

mod csv;
mod device_query;
mod sections;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use devquery_verify::Log;

pub(crate) use csv::Csv;
pub(crate) use device_query::{Device, DeviceQuery};
pub(crate) use sections::Sections;

/// Everything that is known of a machine.
#[derive(Default)]
pub(crate) struct Capture {
    /// One for each `-q`.
    pub(crate) states: Vec<State>,
    pub(crate) sections: Sections,
    pub(crate) device_query: Option<DeviceQuery>,
}

/// The machine at one time, such as idle or under load.
pub(crate) struct State {
    pub(crate) name: String,
    pub(crate) log: Log,
    pub(crate) gpus: Option<Csv>,
    pub(crate) apps: Option<Csv>,
}

impl Capture {
    pub(crate) fn load(smi: Option<&Path>, device_query: Option<&Path>) -> Result<Self> {
        let mut capture = smi.map_or(Ok(Self::default()), |path| Self::parse(&read(path)?))?;
        let device_query = device_query.map(|path| DeviceQuery::parse(&read(path)?));
        capture.device_query = device_query.transpose().context("deviceQuery")?;
        Ok(capture)
    }

    fn parse(text: &str) -> Result<Self> {
        if !text.starts_with('#') {
            let state =
                State { name: String::new(), log: Log::parse(text)?, gpus: None, apps: None };
            return Ok(Self { states: vec![state], ..Self::default() });
        }
        let sections = Sections::parse(text)?;
        let mut states = Vec::new();
        for (name, output) in sections.each("-q") {
            let csv = |flag| {
                let csv = sections.query(name, flag).map(|(names, text)| Csv::parse(names, text));
                csv.transpose().with_context(|| format!("{name} {flag}"))
            };
            states.push(State {
                name: name.to_owned(),
                log: Log::parse(output).with_context(|| format!("{name} -q"))?,
                gpus: Some(csv("--query-gpu")?.context("it ends before --query-gpu")?),
                apps: csv("--query-compute-apps")?,
            });
        }
        ensure!(!states.is_empty(), "it has no section for `nvidia-smi -q`");
        Ok(Self { states, sections, device_query: None })
    }
}

fn read(path: &Path) -> Result<String> {
    let text = String::from_utf8(fs::read(path)?).context("it is not UTF-8 text")?;
    ensure!(!text.trim().is_empty(), "it is empty");
    Ok(text.replace("\r\n", "\n"))
}
