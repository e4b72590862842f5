//! The output of `--query-gpu` and `--query-compute-apps`.

use anyhow::{Context, Result, ensure};

pub(crate) struct Csv {
    /// The fields as they were asked for.
    pub(crate) names: Vec<String>,
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
}

impl Csv {
    pub(crate) fn parse(names: &str, text: &str) -> Result<Self> {
        let names = Vec::from_iter(names.split(',').map(str::to_owned));
        let mut lines = text.lines().filter(|line| !line.is_empty()).map(|line| {
            let cells = Vec::from_iter(line.split(", ").map(str::to_owned));
            let (found, asked) = (cells.len(), names.len());
            ensure!(found == asked, "a line has {found} cells for {asked} fields");
            Ok(cells)
        });
        let header = lines.next().context("it has no header")??;
        let rows = lines.collect::<Result<_>>()?;
        Ok(Self { names, header, rows })
    }

    pub(crate) fn column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    pub(crate) fn cell(&self, row: usize, name: &str) -> Option<&str> {
        Some(&self.rows.get(row)?[self.column(name)?])
    }
}
