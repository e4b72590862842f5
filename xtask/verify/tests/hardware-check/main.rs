//! Rehearses the hardware check on the simulator.

mod differences;
mod harness;
mod limits;
mod listings;
mod passes;
mod smi;
