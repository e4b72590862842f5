//! The matrix of `topo -m`. Its columns are the GPUs, then any NICs, then the affinities.

use anyhow::{Context, Result};

/// Its text.
#[derive(Clone, Copy, Debug)]
pub struct Topology<'a>(pub &'a str);

/// A GPU's last cells.
#[derive(Clone, Debug)]
pub struct Affinity<'a> {
    /// As printed.
    pub cpu_list: &'a str,
    /// The CPUs of that list.
    pub cpus: Vec<u16>,
    /// The NUMA node, if it names just one.
    pub node: Option<u16>,
}

impl<'a> Topology<'a> {
    /// How two GPUs are joined, such as `NV4` or `SYS`.
    pub fn link(self, from: usize, to: usize) -> Result<&'a str> {
        let cell = self.cells(from, &format!("GPU{to}"))?.next();
        cell.with_context(|| format!("topo -m has no cell for GPUs {from} and {to}"))
    }

    /// What is near a GPU, unless it says `N/A`.
    pub fn affinity(self, gpu: usize) -> Result<Option<Affinity<'a>>> {
        let mut cells = self.cells(gpu, "CPU Affinity")?;
        let cpu_list = cells.next().filter(|cell| !matches!(*cell, "" | "N/A"));
        let Some(cpu_list) = cpu_list else { return Ok(None) };
        let mut cpus = Vec::new();
        for range in cpu_list.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let ends = first.parse::<u16>().ok().zip(last.parse().ok());
            let (first, last) = ends.with_context(|| format!("{cpu_list:?} is no list of CPUs"))?;
            cpus.extend(first..=last);
        }
        // A short list is padded with a second tab.
        let node = cells.find(|cell| !cell.is_empty()).and_then(|id| id.parse().ok());
        Ok(Some(Affinity { cpu_list, cpus, node }))
    }

    /// A GPU's cells from a column on, or none if there is no such column.
    fn cells(self, gpu: usize, title: &str) -> Result<impl Iterator<Item = &'a str> + use<'a>> {
        let header = self.0.lines().find(|line| line.starts_with('\t'));
        let header = header.context("topo -m has no header")?;
        let header = header.replace("\x1b[4m", "").replace("\x1b[0m", "");
        let column = header.split('\t').position(|cell| cell.trim() == title);
        let start = format!("GPU{gpu}\t");
        let row = self.0.lines().find(|line| line.starts_with(&start));
        let row = row.with_context(|| format!("topo -m has no row for GPU {gpu}"))?;
        Ok(row.split('\t').skip(column.unwrap_or(usize::MAX)).map(str::trim))
    }
}
