//! Lists the GPUs under CUDA's numbering and NVML's, without starting CUDA.

use devquery::{Metric, Query};

fn main() {
    let inventory = Query::new().run();
    println!("{} GPUs", inventory.gpus.len());
    for gpu in inventory.devices() {
        let free_mib = gpu.metrics.integer(Metric::MemoryFree).map(|bytes| bytes >> 20);
        // The ordinal is missing if the GPU is hidden, or if only starting CUDA could tell it.
        let cuda = gpu.cuda_ordinal.value().map_or(gpu.visibility.to_string(), |n| n.to_string());
        println!("{}, cuda:{cuda}: {}, {free_mib} MiB free", gpu.label(), gpu.name);
    }
    for problem in &inventory.problems {
        eprintln!("{problem}");
    }
}
