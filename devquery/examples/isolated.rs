//! Has CUDA itself list its devices in a helper process, so that this one can still fork, and
//! outlives a driver that hangs.

use devquery::{Detail, Mode, Problem, Query};

fn main() -> Result<(), Problem> {
    devquery::run_helper_if_asked();
    let inventory = Query::new().mode(Mode::Isolated).properties(Detail::Summary).run();
    println!("{} devices", inventory.count()?);
    for gpu in inventory.visible() {
        println!("cuda:{}: {}, {} SMs", gpu.cuda_ordinal, gpu.name, gpu.cuda.multiprocessor_count);
    }
    Ok(())
}
