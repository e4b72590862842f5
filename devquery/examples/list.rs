//! Lists the GPUs under CUDA's numbering and NVML's, without starting CUDA.

use devquery::{Metric, Query};

fn main() {
    let inventory = Query::new().run();
    println!("{} GPUs", inventory.gpus.len());
    for gpu in inventory.devices() {
        let free_mib = gpu.metrics.integer(Metric::MemoryFree).map(|bytes| bytes >> 20);
        println!("{} is cuda:{}: {}, {free_mib} MiB free", gpu.label(), gpu.cuda_ordinal, gpu.name);
    }
    for problem in &inventory.problems {
        eprintln!("{problem}");
    }
}
