//! Prints each GPU's power and temperature five times, 100 ms apart.

use std::time::Duration;

use devquery::{Metric, Query, SelectError, Ticker};

fn main() -> Result<(), SelectError> {
    let mut poller = Query::new().metrics([Metric::Power, Metric::Temperature]).poller()?;
    println!("{} GPUs", poller.inventory().gpus.len());
    let mut ticker = Ticker::new(Duration::from_millis(100));
    for _ in 0..5 {
        ticker.wait();
        for gpu in &poller.sample().gpus {
            let (power, heat) =
                (gpu.metrics.get(Metric::Power), gpu.metrics.get(Metric::Temperature));
            println!("{}: {power} W, {heat} C", gpu.label());
        }
    }
    Ok(())
}
