//! Checks devquery against the NVIDIA GPUs of this host, and writes one report.
//!
//! This process loads no driver. Each call to one is made by a [probe](probe::Probe): this same
//! executable, started afresh under a deadline.

mod checks;
mod outcome;
mod probe;
mod questions;
mod report;
mod runner;
mod scrub;
mod session;
mod unix;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;

use crate::runner::Runner;

/// Checks devquery against this host's NVIDIA GPUs, read-only, and writes one redacted report
#[derive(Parser)]
#[command(name = "hardware-check", after_help = EXIT_CODES)]
struct Arguments {
    /// Where to write the report
    #[arg(long, value_name = "FILE", default_value = "hardware-report.md")]
    report: PathBuf,
    /// The most time to take. What does not fit is reported as not run
    #[arg(long, value_name = "SECONDS", default_value_t = 285)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    budget: u64,
    /// Leave the benchmarks out
    #[arg(long)]
    no_benches: bool,
}

const EXIT_CODES: &str = "Exit codes: 0 passed, 1 a difference, 2 bad usage or no report, 3 no GPU, \
    4 incomplete";

fn main() -> ExitCode {
    devquery::run_helper_if_asked();
    probe::run_if_asked();
    ExitCode::from(run(&Arguments::parse()).unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: {error:#}");
        2
    }))
}

fn run(arguments: &Arguments) -> Result<u8> {
    let path = &arguments.report;
    let cannot_write = || format!("cannot write {}", path.display());
    // Better known now than in five minutes.
    match File::create_new(path) {
        Ok(_) => fs::remove_file(path),
        Err(_) => File::options().create(true).append(true).open(path).map(drop),
    }
    .with_context(cannot_write)?;

    let runner = Runner::new(Duration::from_secs(arguments.budget))?;
    let report = session::run(&runner, !arguments.no_benches);
    fs::write(path, report.markdown()).with_context(cannot_write)?;
    let verdict = report.verdict();
    let _ = writeln!(io::stdout(), "\n{verdict}\nThe report is in {}", path.display());
    Ok(verdict as u8)
}
