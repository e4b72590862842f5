//! Which devices CUDA gives a process, and in what order, as a pure function of an inventory.

mod apply;
mod mask;
mod predict;

pub(crate) use apply::{explain, settle};
pub use predict::{Doubt, Prediction};
