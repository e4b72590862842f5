//! What release 0.1.0 stored still gives the answers that it gave. See README.md.

mod answers;
mod compare;
mod config;
mod corrections;

use std::path::{Path, PathBuf};
use std::process::Command;

use devquery_sim::Sim;

use crate::harness::command;

fn recordings() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/frozen/0.1.0")
}

fn snapshot(host: &str) -> PathBuf {
    recordings().join(format!("{host}.json"))
}

/// `devquery` on a recorded host. It looks for a config only in the sysroot of `sim`.
fn replay(sim: &Sim, host: &str, arguments: &str) -> Command {
    let mut command = command(sim, arguments);
    command.arg("--from").arg(snapshot(host));
    command.current_dir(sim.sysroot()).env("HOME", sim.sysroot()).env_remove("XDG_CONFIG_HOME");
    command
}
