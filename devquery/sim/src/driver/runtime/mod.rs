//! `libcudart`. Its result codes have the numbers of libcuda's, which it passes on.

mod device;
mod landmarks;
mod layouts;
mod properties;
mod system;

pub(super) const TOPICS: &[&[super::symbol::Symbol]] =
    &[device::SYMBOLS, landmarks::SYMBOLS, properties::SYMBOLS, system::SYMBOLS];

mod prelude {
    pub(super) use cuda_sys::{runtime_11, runtime_12, runtime_13, runtime_13::cudaError};

    pub(super) use super::device::RuntimeOrdinal;
    pub(super) use crate::driver::prelude::*;

    /// The version of the staged runtime.
    pub(super) fn runtime_version(sim: &Machine) -> u32 {
        sim.version(crate::driver::Library::Runtime)
    }
}
