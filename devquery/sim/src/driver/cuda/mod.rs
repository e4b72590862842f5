//! `libcuda`.

mod atomics;
mod context;
mod device;
mod init;
mod peer;
mod system;
mod visibility;

pub(super) use init::{Ordinal, State};

pub(super) const TOPICS: &[&[super::symbol::Symbol]] = &[
    atomics::SYMBOLS,
    context::SYMBOLS,
    device::SYMBOLS,
    init::SYMBOLS,
    peer::SYMBOLS,
    system::SYMBOLS,
];

mod prelude {
    pub(super) use cuda_sys::driver::*;

    pub(super) use super::Ordinal;
    pub(super) use crate::driver::prelude::*;
}
