//! Compares devquery with `-L`, `topo -m`, `nvlink -s` and the list of NVML's functions.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Devquery, Tally};
use crate::records::Sections;

pub(super) fn compare(
    sections: &Sections,
    devquery: &Devquery<'_>,
    snapshot: &Value,
    tally: &mut Tally,
) -> Result<()> {
    if let Some(theirs) = sections.output("-L") {
        let ours = devquery.run(&["smi", "-L"])?;
        let (theirs, mut ours) = (theirs.trim_end().lines(), ours.lines());
        tally.independent.equal("host", "-L lines", theirs.clone().count(), ours.clone().count());
        for line in theirs {
            // Only `-L` has the profiles and UUIDs of slices, so the simulator was given those.
            let (result, field) = match line.starts_with("GPU") {
                true => (&mut tally.independent, "-L GPU"),
                false => (&mut tally.round_trip, "-L MIG"),
            };
            result.equal("host", field, line, ours.next().unwrap_or("no line"));
        }
    }

    for index in 0..tally.gpus {
        let (device, gpu) = (format!("GPU {index}"), &snapshot["gpus"][index]);
        if let Some(near) = sections.affinity(index)? {
            tally.round_trip.equal(&device, "cpus", &json!(near.cpus), &gpu["cpus"]);
            tally.round_trip.equal(&device, "numa_node", &json!(near.node), &gpu["numa_node"]);
        }
        if let Some(count) = sections.active_links(index) {
            let ours = &gpu["metrics"]["nvlink_active_links"];
            tally.round_trip.equal(&device, "metrics/nvlink_active_links", &json!(count), ours);
        }
    }

    // A function that only the simulator has would make everything read through it an illusion.
    if let Some(exported) = sections.symbols() {
        let called = BTreeSet::from_iter(devquery.sim.call_log().iter().map(|call| call.function));
        for function in called.into_iter().filter(|function| function.starts_with("nvml")) {
            let (agree, actual) = (exported.contains(function), format!("a call of {function}"));
            tally.independent.record("host", "NVML function", agree, "an exported one", actual);
        }
    }
    Ok(())
}
