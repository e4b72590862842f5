//! What nvidia-smi prints only outside `-q`, against devquery's.

use anyhow::{Result, ensure};
use devquery_verify::{Comparison, Csv, Listing, Topology, listed_gpus};
use serde_json::{Value, json};

use crate::outcome::{Attempt, Status, Stop, row};
use crate::runner::{self, Turn};

/// Compares one command's output with the GPUs of a snapshot.
type Compare = fn(&str, &[&Value], &mut Comparison) -> Result<()>;

/// `compute_cap` is asked for alone, since an old driver refuses a whole query that has it.
const COMMANDS: [(&str, Compare); 5] = [
    ("-L", devices),
    ("topo -m", topology),
    ("nvlink -s", nvlinks),
    ("--query-gpu=compute_cap --format=csv", |text, gpus, to| query("compute_cap", text, gpus, to)),
    (
        "--query-gpu=name,uuid,pci.bus_id,pci.device_id,pci.sub_device_id,vbios_version --format=csv",
        |text, gpus, to| {
            query(
                "name,uuid,pci.bus_id,pci.device_id,pci.sub_device_id,vbios_version",
                text,
                gpus,
                to,
            )
        },
    ),
];

/// Adds to `all`, and gives a row for each command.
pub(super) fn compare(
    turn: Turn<'_>,
    ours: &Value,
    all: &mut Comparison,
) -> Vec<(Status, Vec<String>)> {
    let gpus = listed_gpus(ours);
    Vec::from(COMMANDS.map(|(arguments, compare)| match run(turn, arguments, compare, &gpus) {
        Ok(part) => {
            let (count, differ) = (part.count(), part.mismatches.len());
            let status = if differ == 0 { Status::Passed } else { Status::Differs };
            all.merge(part);
            (status, row![arguments, format!("{count} values: {differ} differ")])
        }
        Err(stop) => (stop.status(), row![arguments, stop]),
    }))
}

fn run(turn: Turn<'_>, arguments: &str, compare: Compare, gpus: &[&Value]) -> Attempt<Comparison> {
    let mut child = turn.start(runner::command("nvidia-smi").args(arguments.split(' ')))?;
    let status = turn.wait(&mut child)?;
    match status.code() {
        // 14 only warns of a corrupt infoROM.
        Some(0 | 14) => {}
        Some(_) => return Err(Stop::absent(child.failure(status).reason())),
        None => return Err(child.failure(status)),
    }
    let mut result = Comparison::default();
    compare(&child.stdout(), gpus, &mut result)
        .map_err(|error| Stop::Failed(format!("cannot read its output: {error:#}")))?;
    match result.count() {
        0 => Err(Stop::absent("it printed nothing to compare with")),
        _ => Ok(result),
    }
}

fn devices(text: &str, gpus: &[&Value], result: &mut Comparison) -> Result<()> {
    let uuids = Listing(text).uuids();
    ensure!(!uuids.is_empty(), "it lists no GPU");
    result.equal("host", "-L GPUs", uuids.len(), gpus.len());
    for (index, (uuid, gpu)) in uuids.into_iter().zip(gpus).enumerate() {
        let device = format!("GPU {index}");
        result.equal(&device, "-L UUID", &json!(uuid), &gpu["uuid"]);
        let (theirs, ours) = (Listing(text).slices(index), gpu["mig"].as_array());
        result.equal(&device, "-L MIG devices", theirs.len(), ours.map_or(0, Vec::len));
        for (index, (theirs, ours)) in theirs.iter().zip(ours.into_iter().flatten()).enumerate() {
            let device = format!("{device} MIG {index}");
            result.equal(&device, "-L UUID", &json!(theirs.uuid), &ours["uuid"]);
            result.equal(&device, "mig_profile", &json!(theirs.profile), &ours["mig_profile"]);
        }
    }
    Ok(())
}

fn topology(text: &str, gpus: &[&Value], result: &mut Comparison) -> Result<()> {
    // WSL2's nvidia-smi has no matrix.
    if !text.contains("GPU0") {
        return Ok(());
    }
    for (index, gpu) in gpus.iter().enumerate() {
        for (other, peer) in gpus.iter().enumerate().filter(|&(other, _)| other != index) {
            let ours = &gpu["links"][peer["pci_address"].as_str().unwrap_or("")];
            let theirs = json!(Topology(text).link(index, other)?);
            result.equal(&format!("GPU {index} to GPU {other}"), "links", &theirs, ours);
        }
        let Some(near) = Topology(text).affinity(index)? else { continue };
        let (device, cpus) = (format!("GPU {index}"), json!(near.cpus));
        // The driver may leave out the CPUs that this process is not allowed.
        let agree = cpus == gpu["cpus"] || cpus == gpu["allowed_cpus"];
        result.record(&device, "cpus", agree, cpus, &gpu["cpus"]);
        match near.node {
            // devquery follows the kernel, which may give a device no node on a host that has one.
            Some(0) if gpu["numa_node"].is_null() => result.leave_unsettled("numa_node"),
            Some(node) => result.equal(&device, "numa_node", &json!(node), &gpu["numa_node"]),
            None => {}
        }
    }
    Ok(())
}

fn nvlinks(text: &str, gpus: &[&Value], result: &mut Comparison) -> Result<()> {
    for (index, gpu) in gpus.iter().enumerate() {
        let Some(theirs) = Listing(text).active_links(index) else { continue };
        let ours = &gpu["metrics"]["nvlink_active_links"];
        let has_none = gpu["unavailable"]["nvlink_active_links"] == "not_supported";
        let agree = *ours == theirs || theirs == 0 && has_none;
        result.record(&format!("GPU {index}"), "metrics/nvlink_active_links", agree, theirs, ours);
    }
    Ok(())
}

fn query(names: &str, text: &str, gpus: &[&Value], result: &mut Comparison) -> Result<()> {
    let csv = Csv::parse(names, text)?;
    result.equal("host", "--query-gpu rows", csv.rows.len(), gpus.len());
    for (index, (row, gpu)) in csv.rows.iter().zip(gpus).enumerate() {
        // A cell in brackets is no value.
        for (name, theirs) in csv.names.iter().zip(row).filter(|(_, cell)| !cell.starts_with('[')) {
            let ours = match name.as_str() {
                "compute_cap" => gpu["compute_capability"].clone(),
                "pci.bus_id" => {
                    json!(gpu["pci_address"].as_str().map(|id| format!("{id:0>16}").to_uppercase()))
                }
                "pci.device_id" => gpu["metrics"]["product_id"].clone(),
                "pci.sub_device_id" => gpu["metrics"]["subsystem_id"].clone(),
                "vbios_version" => gpu["metrics"][name].clone(),
                _ => gpu[name].clone(),
            };
            let field = match name.as_str() {
                "compute_cap" => "compute_capability".to_owned(),
                _ => format!("--query-gpu={name}"),
            };
            result.equal(&format!("GPU {index}"), &field, json!(theirs), ours);
        }
    }
    Ok(())
}
