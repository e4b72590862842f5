//! Compares a snapshot with `nvidia-smi -q`.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::field::Form;
use crate::{Comparison, Drift, Field, GPU_FIELDS, HOST_FIELDS, Log, Node, Printed, SLICE_FIELDS};

/// The fields that devquery estimates for a GPU that shares the host's memory.
const ESTIMATED: [&str; 3] = ["memory_total_bytes", "memory_used_bytes", "memory_free_bytes"];

/// When devquery took its snapshot, as against nvidia-smi.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment<'a> {
    /// The host stood still, so every field must agree.
    Same,
    /// Seconds later, and this other snapshot seconds earlier. Each field must lie between the two,
    /// or within its [`Drift`] of one.
    After(&'a Value),
}

/// Compares the output of `nvidia-smi -q -x` (or `-q`) with that of `devquery snapshot`, taken
/// within seconds on a host at rest. It fails only if one of them cannot be read.
pub fn compare_live(smi: &str, snapshot: &str) -> Result<Comparison> {
    let log = Log::parse(smi).context("cannot read nvidia-smi's output")?;
    let snapshot = serde_json::from_str(snapshot).context("cannot read the snapshot")?;
    compare(&log, &snapshot, Moment::After(&snapshot))
}

/// Compares every field of the tables that nvidia-smi printed.
pub fn compare(log: &Log, snapshot: &Value, moment: Moment<'_>) -> Result<Comparison> {
    let (earlier, is_live) = match moment {
        Moment::Same => (snapshot, false),
        Moment::After(earlier) => (earlier, true),
    };
    let branch = log.branch().unwrap_or(0);
    let mut walk = Walk { result: Comparison::default(), is_live, branch };
    walk.fields("host", HOST_FIELDS, &log.root, [earlier, snapshot])?;

    let (earlier, gpus) = (listed_gpus(earlier), listed_gpus(snapshot));
    walk.result.equal("host", "gpu_count", log.gpus().len(), gpus.len());
    for (index, (theirs, ours)) in log.gpus().into_iter().zip(gpus).enumerate() {
        let (device, earlier) = (format!("GPU {index}"), *earlier.get(index).unwrap_or(&ours));
        walk.fields(&device, GPU_FIELDS, theirs, [earlier, ours])?;
        let slices = list(&ours["mig"]);
        walk.result.equal(&device, "mig_count", theirs.slices().len(), slices.len());
        for (index, (theirs, ours)) in theirs.slices().into_iter().zip(slices).enumerate() {
            let both = [earlier["mig"].get(index).unwrap_or(ours), ours];
            walk.fields(&format!("{device} MIG {index}"), SLICE_FIELDS, theirs, both)?;
        }
    }
    Ok(walk.result)
}

/// A snapshot's GPUs as nvidia-smi numbers them. It leaves out those that a cgroup denies.
pub fn listed_gpus(snapshot: &Value) -> Vec<&Value> {
    let mut gpus = list(&snapshot["gpus"]);
    gpus.retain(|gpu| gpu["unavailable"]["uuid"] != "no_permission");
    gpus
}

fn list(array: &Value) -> Vec<&Value> {
    array.as_array().into_iter().flatten().collect()
}

struct Walk {
    result: Comparison,
    is_live: bool,
    branch: u32,
}

impl Walk {
    fn fields(
        &mut self,
        device: &str,
        table: &[Field],
        theirs: &Node,
        ours: [&Value; 2],
    ) -> Result<()> {
        for field in table {
            if let Some(printed) = field.read(theirs).with_context(|| device.to_owned())? {
                self.field(device, field, &printed, ours);
            }
        }
        Ok(())
    }

    fn drift(&self, field: &Field, theirs: &Value) -> Drift {
        match (self.is_live, field.form) {
            (true, _) => field.drift,
            // devquery times a counter for this, so it never comes out the same.
            (false, Form::KilobytesPerSecond) => Drift::By(theirs.as_f64().unwrap_or(0.0) / 2.0),
            (false, _) => Drift::Fixed,
        }
    }

    fn field(&mut self, device: &str, field: &Field, printed: &Printed, both: [&Value; 2]) {
        let [earlier, value] =
            both.map(|ours| field.name.split('/').fold(ours, |object, key| &object[key]));
        let ours = both[1];
        let owner = if field.name.starts_with("driver/") { &ours["driver"] } else { ours };
        let reason = owner["unavailable"][field.key()].as_str().unwrap_or("nothing");
        let is_estimate =
            ours["memory_source"] == "shared_estimate" && ESTIMATED.contains(&field.key());
        let agree = match printed {
            Printed::Value(_) if self.branch < field.since && reason == "not_supported" => {
                *self.result.beyond_nvml.entry(field.name.to_owned()).or_default() += 1;
                return;
            }
            Printed::Value(_) if is_estimate => false,
            Printed::Value(theirs) => {
                let drift = self.drift(field, theirs);
                let agree = [earlier, value].iter().any(|ours| field.agrees(theirs, ours, drift))
                    || drift != Drift::Fixed && is_between(earlier, theirs, value);
                let moved = earlier.is_number() && value.is_number() && earlier != value;
                if !agree && moved && matches!(drift, Drift::AtRest(_)) {
                    return self.result.leave_unsettled(field.name);
                }
                agree
            }
            _ => {
                self.result.unavailable += 1;
                match is_estimate {
                    true => *printed == Printed::Unsupported && value.is_u64(),
                    false => value.is_null() && reason == printed.to_string(),
                }
            }
        };
        let actual = match value {
            Value::Null => reason.to_owned(),
            _ if is_estimate => format!("the estimate {value}"),
            _ => value.to_string(),
        };
        self.result.record(device, field.name, agree, printed, actual);
    }
}

fn is_between(first: &Value, middle: &Value, last: &Value) -> bool {
    let [Some(a), Some(b), Some(c)] = [first, middle, last].map(Value::as_f64) else {
        return false;
    };
    (a.min(c)..=a.max(c)).contains(&b)
}
