//! The output of `--query-gpu` and `--query-compute-apps`.

use anyhow::{Context, Result, ensure};

/// A table whose every line has a cell for each field.
pub struct Csv {
    /// The fields as they were asked for.
    pub names: Vec<String>,
    /// The first line.
    pub header: Vec<String>,
    /// The other lines.
    pub rows: Vec<Vec<String>>,
}

impl Csv {
    /// Reads the answer to `names`, which has commas between the fields.
    pub fn parse(names: &str, text: &str) -> Result<Self> {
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

    /// The position of a field.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// A field of one row.
    pub fn cell(&self, row: usize, name: &str) -> Option<&str> {
        Some(&self.rows.get(row)?[self.column(name)?])
    }
}
