//! The core: what runs behind the staged libraries, in the client's process.

#![allow(non_snake_case, reason = "functions have NVIDIA's names")]

#[macro_use]
mod export;
#[macro_use]
mod names;

mod change;
mod client;
mod cuda;
mod device;
mod fork;
mod garble;
mod latest;
mod machine;
mod misbehave;
mod nvml;
mod overlap;
mod pointer;
mod runtime;
mod stub;
mod symbol;

pub(crate) use nvml::generic::check_answer;
pub(crate) use symbol::{Library, SYMBOLS, check_pattern, matches};

/// What every file of exported functions needs.
mod prelude {
    pub(super) use std::ffi::{CStr, c_int, c_uint};

    pub(super) use super::{
        device::Device,
        export::{Argument, Refusal, Status},
        garble,
        machine::{BusId, Machine},
        names::{Names, name_of},
        pointer::{Array, Buffer, Count, In, Out, Text, Versioned, chars},
    };
}
