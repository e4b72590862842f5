//! Other people's Rust clients read the same values from the simulator as devquery does.

#![cfg(target_os = "linux")]

mod tour;
mod with_cudarc;
mod with_nvml_wrapper;

use std::{env, thread};

use devquery::{Detail, Metric, Mode, Query};
use devquery_sim::Host;
use serde_json::Value;

/// Names the simulated host that this process runs on.
const VARIABLE: &str = "PEERS_HOST";
const COUNT: &str = "values compared: ";

/// The values compared so far. One that neither side can read is checked, but not counted.
#[derive(Default)]
struct Comparison {
    values: usize,
    differences: Vec<String>,
}

impl Comparison {
    /// Compares what devquery's JSON has at `key` with the peer's value, or null if it has none.
    fn check(&mut self, ours: &Value, key: &str, theirs: impl Into<Value>) {
        let theirs = theirs.into();
        let holders = [ours, &ours["metrics"], &ours["cuda"]];
        let value = holders.iter().find_map(|holder| holder.get(key));
        self.values += usize::from(!theirs.is_null());
        if value != Some(&theirs) {
            let uuid = &ours["uuid"];
            self.differences.push(format!("{uuid} {key}: devquery {value:?}, the peer {theirs}"));
        }
    }
}

/// Runs the calling test again on each host, since a peer finds its library through the system's
/// loader and keeps it. Each host comes with the number of values that must be compared there.
fn on_each(hosts: &[(&str, usize)], compare: fn(&mut Comparison, &Value)) {
    if env::var_os(VARIABLE).is_some() {
        let query = Query::new().mode(Mode::InProcess).properties(Detail::All).processes();
        let inventory = query.metrics(Metric::ALL.iter().copied()).run();
        let mut comparison = Comparison::default();
        compare(&mut comparison, &serde_json::to_value(inventory).unwrap());
        assert!(comparison.differences.is_empty(), "{}", comparison.differences.join("\n"));
        return eprintln!("{COUNT}{}", comparison.values);
    }
    let test = thread::current().name().expect("the harness names its threads").to_owned();
    let counts = hosts.iter().map(|&(host, _)| {
        let sim = Host::named(host).stage();
        let mut command = sim.command(env::current_exe().unwrap());
        let output = command.args([&test, "--exact", "--nocapture"]).env(VARIABLE, host).output();
        let output = output.unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        let count = stderr.lines().find_map(|line| line.strip_prefix(COUNT)?.parse().ok());
        assert!(output.status.success(), "on {host}: {stderr}");
        (host, count.unwrap_or(0))
    });
    assert_eq!(Vec::from_iter(counts), hosts);
}
