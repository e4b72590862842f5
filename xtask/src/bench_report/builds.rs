//! The clean release build of a program that lists GPUs.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use super::table::{Row, Unit};
use super::{cargo, scratch, show};

const PEERS: &str = r#"nvml-wrapper = "=0.13.0"
[dependencies.cudarc]
version = "=0.19.10"
default-features = false
features = ["std", "driver", "dynamic-loading", "cuda-12040"]"#;

pub(super) fn rows() -> Result<Vec<Row>> {
    let theirs = project("on-peers", PEERS, include_str!("programs/on_peers.rs")).and_then(build);
    let theirs = theirs.map_err(|error| format!("{error:#}"));
    let row = |(features, defaults): (&str, bool)| {
        let own = format!(
            r#"devquery = {{ path = "../../../devquery", default-features = {defaults} }}"#
        );
        let ours = build(project("on-devquery", &own, include_str!("programs/on_devquery.rs"))?)?;
        Ok(Row {
            work: format!("Clean release build of a program that lists GPUs, with {features}"),
            unit: Unit::Seconds,
            ours: Ok(ours),
            peer: Some(("nvml-wrapper and cudarc".into(), theirs.clone())),
        })
    };
    [("every feature", true), ("no feature", false)].into_iter().map(row).collect()
}

/// Writes a package outside the workspace, and fetches its dependencies.
fn project(name: &str, dependencies: &str, main: &str) -> Result<PathBuf> {
    let folder = scratch()?.join(name);
    fs::create_dir_all(folder.join("src"))?;
    let package = format!("[workspace]\n[package]\nname = \"{name}\"\nedition = \"2024\"");
    fs::write(folder.join("Cargo.toml"), format!("{package}\n[dependencies]\n{dependencies}\n"))?;
    fs::write(folder.join("src/main.rs"), main)?;
    show(cargo(&folder).arg("fetch"))?;
    Ok(folder)
}

fn build(folder: PathBuf) -> Result<f64> {
    let empty = tempfile::tempdir_in(&folder)?;
    let mut cargo = cargo(&folder);
    // A compiler cache would make the build less than clean.
    cargo.env("RUSTC_WRAPPER", "").env("CARGO_TARGET_DIR", empty.path());
    let start = Instant::now();
    show(cargo.args(["build", "--release", "--offline"]))?;
    Ok(start.elapsed().as_secs_f64())
}
