//! A file that holds the output of many commands, each under a framed heading:
//!
//! ```text
//! ####################
//! # idle :: any title
//! # $ nvidia-smi -q
//! ####################
//! ```

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

/// The sections whose command worked.
#[derive(Default)]
pub(crate) struct Sections(Vec<Section>);

#[derive(Default)]
struct Section {
    state: String,
    title: String,
    /// Those of nvidia-smi; empty for any other command.
    arguments: String,
    output: String,
}

/// A MIG device's line of `-L`.
pub(crate) struct ListedSlice<'a> {
    pub(crate) profile: &'a str,
    pub(crate) uuid: &'a str,
}

/// A GPU's last cells in `topo -m`.
pub(crate) struct Affinity<'a> {
    pub(crate) cpu_list: &'a str,
    pub(crate) cpus: Vec<u16>,
    pub(crate) node: Option<u16>,
}

impl Sections {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut sections = Vec::new();
        let mut section = Section::default();
        let mut in_heading = false;
        for line in text.lines() {
            if line.starts_with("########") {
                in_heading = !in_heading;
                sections.extend(in_heading.then(|| std::mem::take(&mut section)));
            } else if !in_heading {
                section.output.extend([line, "\n"]);
            } else if let Some(arguments) = line.strip_prefix("# $ nvidia-smi") {
                section.arguments = arguments.trim().to_owned();
            } else if let Some((state, title)) = line.trim_start_matches("# ").split_once(" :: ") {
                (section.state, section.title) = (state.to_owned(), title.to_owned());
            }
        }
        ensure!(!in_heading && text.ends_with('\n'), "it is cut off");
        sections.push(section);
        // Each state that was begun must have got as far as its `-q`.
        let states = |keep: fn(&Section) -> bool| {
            BTreeSet::from_iter(sections.iter().filter(|s| keep(s)).map(|s| s.state.as_str()))
        };
        let (begun, queried) =
            (states(|s| s.title.starts_with("nvidia-smi")), states(|s| s.arguments == "-q"));
        ensure!(begun.is_subset(&queried), "it ends before a `-q`");
        sections.retain(|s| s.arguments == "-q" || !s.output.contains("# (exit code: "));
        Ok(Self(sections))
    }

    /// The state and the output of each run with these arguments.
    pub(crate) fn each(&self, arguments: &str) -> impl Iterator<Item = (&str, &str)> {
        let sections = self.0.iter().filter(move |section| section.arguments == arguments);
        sections.map(|section| (section.state.as_str(), section.output.as_str()))
    }

    pub(crate) fn output(&self, arguments: &str) -> Option<&str> {
        self.each(arguments).next().map(|(_, output)| output)
    }

    /// The fields and the output of `FLAG=FIELDS --format=csv`.
    pub(crate) fn query(&self, state: &str, flag: &str) -> Option<(&str, &str)> {
        self.0.iter().filter(|section| section.state == state).find_map(|section| {
            let fields = section.arguments.strip_prefix(flag)?.strip_prefix('=')?;
            Some((fields.strip_suffix(" --format=csv")?, section.output.as_str()))
        })
    }

    /// The functions that the machine's NVML exports.
    pub(crate) fn symbols(&self) -> Option<BTreeSet<&str>> {
        let section = self.0.iter().find(|section| section.title == "nvml-symbols")?;
        Some(section.output.lines().collect())
    }

    /// The lines that a command prints under `GPU index: ...`.
    fn under_gpu(&self, arguments: &str, index: usize) -> Option<Vec<&str>> {
        let start = format!("GPU {index}:");
        let lines = self.output(arguments)?.lines().skip_while(|line| !line.starts_with(&start));
        Some(lines.skip(1).take_while(|line| !line.starts_with("GPU ")).map(str::trim).collect())
    }

    pub(crate) fn slices(&self, gpu: usize) -> Vec<ListedSlice<'_>> {
        let lines = self.under_gpu("-L", gpu).into_iter().flatten();
        Vec::from_iter(lines.filter_map(|line| {
            let profile = line.strip_prefix("MIG ")?.split(' ').next()?;
            Some(ListedSlice { profile, uuid: line.split_once("(UUID: ")?.1.strip_suffix(')')? })
        }))
    }

    /// How many NVLinks have a speed in `nvlink -s`, if any does.
    pub(crate) fn active_links(&self, gpu: usize) -> Option<usize> {
        let lines = self.under_gpu("nvlink -s", gpu)?;
        Some(lines.iter().filter(|line| line.ends_with("GB/s")).count()).filter(|&count| count > 0)
    }

    pub(crate) fn affinity(&self, gpu: usize) -> Result<Option<Affinity<'_>>> {
        let Some(matrix) = self.output("topo -m") else { return Ok(None) };
        let start = format!("GPU{gpu}\t");
        let row = matrix.lines().find_map(|line| line.strip_prefix(&start));
        let row = row.with_context(|| format!("topo -m has no row for GPU {gpu}"))?;
        // The links come first, and each starts with a letter.
        let mut cells =
            row.split_whitespace().skip_while(|cell| cell.starts_with(char::is_alphabetic));
        let Some(cpu_list) = cells.next() else { return Ok(None) };
        let mut cpus = Vec::new();
        for range in cpu_list.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let ends = first.parse::<u16>().ok().zip(last.parse().ok());
            let (first, last) = ends.with_context(|| format!("{cpu_list:?} is no list of CPUs"))?;
            cpus.extend(first..=last);
        }
        Ok(Some(Affinity { cpu_list, cpus, node: cells.next().and_then(|id| id.parse().ok()) }))
    }
}
