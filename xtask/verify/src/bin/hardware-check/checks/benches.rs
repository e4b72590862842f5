//! A short set of the workspace's benchmarks, from their own executable.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use devquery::Inventory;

use crate::outcome::{Attempt, Outcome, Status, Stop, row};
use crate::probe::Probe;
use crate::questions::timings::NvmlStart;
use crate::runner::{self, Turn};

/// Names the executable, where it is not `latency` beside this one.
const VARIABLE: &str = "HARDWARE_CHECK_BENCHES";

const CALLS: &str = "usual five|all properties through the driver|cudaGetDeviceProperties";
/// These start NVML some 70 times, so they run only where that is quick.
const STARTS: &str = "cold load and init of NVML|full inventory";
const QUICK_START: Duration = Duration::from_millis(250);

pub(crate) fn run(turn: Turn<'_>, host: &Inventory) -> Attempt<Outcome> {
    // Without either, the executable would measure the simulator.
    super::require("NVML", host.driver.nvml.as_ref())?;
    super::require("libcuda", host.driver.cuda.as_ref())?;
    let start: NvmlStart = turn.ask(Probe::NvmlStart)?;
    let is_quick = start.init + start.handles < QUICK_START;
    let filter = if is_quick { format!("^({STARTS}|{CALLS}),") } else { format!("^({CALLS}),") };

    let folder = turn.scratch().join("criterion");
    let program = env::var_os(VARIABLE).map_or_else(|| turn.beside("latency"), PathBuf::from);
    let mut command = runner::command(program);
    command.args(["--bench", "--noplot", "--output-format", "bencher", &filter]);
    command.env("CRITERION_HOME", &folder).env_remove("BENCH_SETTING");
    let mut child = turn.start(&mut command)?;
    let ended = turn.patient().wait(&mut child).and_then(|status| match status.success() {
        true => Ok(()),
        false => Err(child.failure(status)),
    });

    let rows = Vec::from_iter(child.stdout().lines().filter_map(median));
    if rows.is_empty() {
        return Err(ended
            .err()
            .unwrap_or_else(|| Stop::failed("nothing was measured on the driver")));
    }
    let mut summary = format!("{} timings", rows.len());
    if !is_quick {
        summary += "; those that start NVML not run, since it starts too slowly";
    }
    if let Err(stop) = ended {
        summary += &format!("; the rest {stop}");
    }
    let notes = fs::read_to_string(folder.join("notes.txt")).unwrap_or_default();
    Ok(Outcome::new(Status::Observed, summary)
        .table(&["Work", "By", "Median, ns"], rows)
        .table(&["Note"], notes.lines().map(|line| row![line]).collect()))
}

/// Reads `test WORK, real driver/CONTENDER ... bench: 1,234 ns/iter (+/- 5)`.
fn median(line: &str) -> Option<Vec<String>> {
    let (name, figures) = line.rsplit_once("test ")?.1.split_once(" ... bench:")?;
    let (work, contender) = name.split_once(", real driver/")?;
    Some(row![work, contender, figures.split_whitespace().next()?])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_timings_on_the_real_driver_are_read() {
        let line = "test usual five, 1 GPU, real driver/C floor ... bench:  1,234 ns/iter (+/- 5)";
        assert_eq!(median(line), Some(row!["usual five, 1 GPU", "C floor", "1,234"]));
        assert_eq!(median(&line.replace("real driver", "simulated with free calls")), None);
    }
}
