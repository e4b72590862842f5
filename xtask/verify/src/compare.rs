//! Compares a snapshot with `nvidia-smi -q`.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::field::Form;
use crate::{Comparison, Drift, Field, GPU_FIELDS, HOST_FIELDS, Log, Node, Printed, SLICE_FIELDS};

/// When devquery read the host, as against nvidia-smi.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// The host stood still, so every field must agree.
    Same,
    /// Seconds apart, so each field may move by its [`Drift`].
    Near,
}

/// Compares the output of `nvidia-smi -q -x` (or `-q`) with that of `devquery snapshot`, taken
/// within seconds on one host. It fails only if one of them cannot be read.
pub fn compare_live(smi: &str, snapshot: &str) -> Result<Comparison> {
    let log = Log::parse(smi).context("cannot read nvidia-smi's output")?;
    let snapshot = serde_json::from_str(snapshot).context("cannot read the snapshot")?;
    compare(&log, &snapshot, Moment::Near)
}

/// Compares every field of the tables that nvidia-smi printed.
pub fn compare(log: &Log, snapshot: &Value, moment: Moment) -> Result<Comparison> {
    let branch = log.branch().unwrap_or(0);
    let mut walk = Walk { result: Comparison::default(), moment, branch };
    walk.fields("host", HOST_FIELDS, &log.root, snapshot)?;

    // nvidia-smi leaves out a GPU that a cgroup denies, and numbers the rest.
    let mut gpus = list(&snapshot["gpus"]);
    gpus.retain(|gpu| gpu["unavailable"]["uuid"] != "no_permission");
    walk.result.equal("host", "gpu_count", log.gpus().len(), gpus.len());
    for (index, (theirs, ours)) in log.gpus().into_iter().zip(gpus).enumerate() {
        let device = format!("GPU {index}");
        walk.fields(&device, GPU_FIELDS, theirs, ours)?;
        let slices = list(&ours["mig"]);
        walk.result.equal(&device, "mig_count", theirs.slices().len(), slices.len());
        for (index, (theirs, ours)) in theirs.slices().into_iter().zip(slices).enumerate() {
            walk.fields(&format!("{device} MIG {index}"), SLICE_FIELDS, theirs, ours)?;
        }
    }
    Ok(walk.result)
}

fn list(array: &Value) -> Vec<&Value> {
    array.as_array().into_iter().flatten().collect()
}

struct Walk {
    result: Comparison,
    moment: Moment,
    branch: u32,
}

impl Walk {
    fn fields(&mut self, device: &str, table: &[Field], theirs: &Node, ours: &Value) -> Result<()> {
        for field in table {
            if let Some(printed) = field.read(theirs).with_context(|| device.to_owned())? {
                self.field(device, field, &printed, ours);
            }
        }
        Ok(())
    }

    fn field(&mut self, device: &str, field: &Field, printed: &Printed, ours: &Value) {
        let value = field.name.split('/').fold(ours, |object, key| &object[key]);
        let key = field.name.rsplit('/').next().unwrap_or(field.name);
        let reason = ours["unavailable"][key].as_str().unwrap_or("nothing");
        let drift = match (self.moment, field.form) {
            (Moment::Near, _) => field.drift,
            // devquery times a counter for this, so it never comes out the same.
            (Moment::Same, Form::KilobytesPerSecond) => Drift::Factor(2.0),
            (Moment::Same, _) => Drift::Fixed,
        };
        let agree = match printed {
            Printed::Value(_) if self.branch < field.since && reason == "not_supported" => {
                *self.result.beyond_nvml.entry(field.name.to_owned()).or_default() += 1;
                return;
            }
            Printed::Value(theirs) => field.agrees(theirs, value, drift),
            Printed::Unsupported | Printed::Denied => {
                self.result.unavailable += 1;
                value.is_null() && reason == printed.to_string()
            }
        };
        let actual = if value.is_null() { reason.to_owned() } else { value.to_string() };
        self.result.record(device, field.name, agree, printed, actual);
    }
}
