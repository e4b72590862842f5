//! Tasks that are programs of their own, since they need the bindings and `xtask` must not.

use std::convert::Infallible;
use std::env;
use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    forwarded: Vec<OsString>,
}

/// Builds a binary of the workspace, and hands over to it.
pub(crate) fn run(package: &str, binary: &str) -> Result<Infallible> {
    let mut cargo = crate::cargo();
    cargo
        .args(["run", "-q", "-p", package, "--bin", binary, "--manifest-path"])
        .arg(crate::root().join("Cargo.toml"))
        .arg("--")
        // Verbatim, because clap drops a leading `--`.
        .args(env::args_os().skip(2));
    hand_over(cargo).context("cannot run cargo")
}

/// Replaces this process, so that signals and the exit status pass through.
#[cfg(unix)]
pub(crate) fn hand_over(mut command: Command) -> std::io::Result<Infallible> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
pub(crate) fn hand_over(mut command: Command) -> std::io::Result<Infallible> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}
