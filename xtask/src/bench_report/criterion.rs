//! The medians that `cargo bench` left behind.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::table::{Row, Unit};

/// Seconds, by work and then by contender.
type Medians = BTreeMap<String, BTreeMap<String, f64>>;

/// Runs the benchmarks into an empty folder, so that no older result joins them.
pub(super) fn run() -> Result<PathBuf> {
    let folder = super::target().join("criterion");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    let mut cargo = super::cargo(crate::root());
    super::show(cargo.args(["bench", "--manifest-path", "benches/Cargo.toml"]))?;
    Ok(folder)
}

pub(super) fn notes(folder: &Path) -> Vec<String> {
    let text = fs::read_to_string(folder.join("notes.txt")).unwrap_or_default();
    text.lines().map(str::to_owned).collect()
}

pub(super) fn rows(folder: &Path) -> Result<Vec<Row>> {
    let mut medians = Medians::new();
    gather(folder, &mut medians)?;
    ensure!(!medians.is_empty(), "{} holds no results; run `cargo bench`", folder.display());
    let mut rows = Vec::new();
    for (work, mut peers) in medians {
        let ours = peers.remove("devquery").ok_or_else(|| "no result".to_owned());
        let row = |peer| Row { work: work.clone(), unit: Unit::Seconds, ours: ours.clone(), peer };
        if peers.is_empty() {
            rows.push(row(None));
        }
        rows.extend(peers.into_iter().map(|(peer, seconds)| row(Some((peer, Ok(seconds))))));
    }
    Ok(rows)
}

fn gather(folder: &Path, medians: &mut Medians) -> Result<()> {
    let cannot_read = || format!("cannot read {}", folder.display());
    if folder.ends_with("new") && folder.join("benchmark.json").exists() {
        return read(folder, medians).with_context(cannot_read);
    }
    for entry in fs::read_dir(folder).with_context(cannot_read)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            gather(&entry.path(), medians)?;
        }
    }
    Ok(())
}

fn read(folder: &Path, medians: &mut Medians) -> Result<()> {
    let json = |name: &'static str| -> Result<Value> {
        serde_json::from_slice(&fs::read(folder.join(name)).context(name)?).context(name)
    };
    let (id, estimates) = (json("benchmark.json")?, json("estimates.json")?);
    let group = id["group_id"].as_str().context("no group id")?;
    let work = id["value_str"].as_str().map_or(group.into(), |value| format!("{group}, {value}"));
    let contender = id["function_id"].as_str().unwrap_or("devquery");
    let nanoseconds = estimates["median"]["point_estimate"].as_f64().context("no median")?;
    medians.entry(work).or_default().insert(contender.into(), nanoseconds / 1e9);
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_peer_is_paired_with_the_newest_result_of_the_same_work() -> Result<()> {
        let root = tempfile::tempdir()?;
        assert!(rows(root.path()).is_err());
        for (group, function, run, nanoseconds) in [
            ("count", "devquery", "new", 30),
            ("count", "devquery", "base", 999),
            ("count", "C floor", "new", 20),
            ("count", "cudarc", "new", 60),
            ("lookup", "devquery", "new", 5),
        ] {
            let folder = root.path().join(group).join(function).join(run);
            fs::create_dir_all(&folder)?;
            let id = json!({ "group_id": group, "function_id": function, "value_str": null });
            fs::write(folder.join("benchmark.json"), id.to_string())?;
            let estimates = json!({ "median": { "point_estimate": nanoseconds } });
            fs::write(folder.join("estimates.json"), estimates.to_string())?;
        }
        let text = crate::bench_report::table::render(&[], &rows(root.path())?);
        assert_eq!(
            text.lines().skip(5).collect::<Vec<_>>(),
            [
                "| count | 30.0 ns | C floor | 20.0 ns | 1.50 |",
                "| count | 30.0 ns | cudarc | 60.0 ns | 0.500 |",
                "| lookup | 5.00 ns |  |  |  |",
            ]
        );
        Ok(())
    }
}
