//! The processes that `nvidia-smi -q` lists under a GPU.

use anyhow::{Context, Result};

use super::Node;

/// A process on one GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    /// The driver's number for it.
    pub pid: u32,
    /// Its program.
    pub name: String,
    /// Any of `compute`, `graphics` and `mps`.
    pub kinds: Vec<&'static str>,
    /// The memory that it holds, except under WDDM.
    pub memory_bytes: Option<u64>,
    /// Under MIG, its GPU instance and its compute instance.
    pub instance: Option<(u32, u32)>,
}

impl Node {
    /// A GPU's processes.
    pub fn processes(&self) -> Result<Vec<Process>> {
        let mut processes = Vec::new();
        for entry in self.all("processes/process_info") {
            let id = |path| entry.text(path)?.parse().ok();
            let instance = id("gpu_instance_id").zip(id("compute_instance_id"));
            processes.push(read(entry, entry.text("pid").unwrap_or(""), instance)?);
        }
        // The text has no heading for a process: its instances come before its pid.
        let (mut gpu_instance, mut compute_instance) = (None, None);
        for line in self.all("processes/gpu_instance_id|compute_instance_id|process_id") {
            match line.name.as_str() {
                "gpu_instance_id" => gpu_instance = line.value.parse().ok(),
                "compute_instance_id" => compute_instance = line.value.parse().ok(),
                _ => processes.push(read(line, &line.value, gpu_instance.zip(compute_instance))?),
            }
        }
        Ok(processes)
    }
}

fn read(entry: &Node, pid: &str, instance: Option<(u32, u32)>) -> Result<Process> {
    let text = |path| entry.text(path).with_context(|| format!("process {pid:?} has no {path}"));
    let letters = text("type")?;
    let kinds = [('C', "compute"), ('G', "graphics"), ('M', "mps")];
    let mebibytes = text("used_gpu_memory|used_memory")?.strip_suffix(" MiB");
    let mebibytes = mebibytes.map(str::parse::<u32>).transpose();
    Ok(Process {
        pid: pid.parse().with_context(|| format!("{pid:?} is not a pid"))?,
        name: text("name|process_name")?.to_owned(),
        kinds: kinds.iter().filter(|kind| letters.contains(kind.0)).map(|kind| kind.1).collect(),
        memory_bytes: mebibytes
            .with_context(|| format!("the memory of process {pid:?} is garbled"))?
            .map(|mebibytes| u64::from(mebibytes) << 20),
        instance,
    })
}
