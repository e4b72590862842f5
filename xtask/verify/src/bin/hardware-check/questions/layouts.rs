//! How many bytes each symbol for `cudaGetDeviceProperties` writes.

#![allow(unsafe_code)]

use std::env::consts::ARCH;
use std::ffi::{c_int, c_uint, c_void};
use std::mem;

use devquery::cudart::{Runtime, Table, runtime_11, runtime_12, runtime_13};

use super::Facts;
use crate::outcome::{Attempt, Stop};

type GetProperties = unsafe extern "C" fn(*mut c_void, c_int) -> c_uint;

/// Eight times the room that any known layout needs.
#[repr(align(16))]
struct Room([u8; 8192]);

pub(crate) fn probe() -> Attempt<Facts> {
    let runtime = Runtime::load()?;
    let (library, declared) = match runtime.raw() {
        Table::V11(table) => (table.library(), size_of::<runtime_11::cudaDeviceProp>()),
        Table::V12(table) => (table.library(), size_of::<runtime_12::cudaDeviceProp>()),
        Table::V13(table) => (table.library(), size_of::<runtime_13::cudaDeviceProp>()),
        _ => return Err(Stop::absent("this runtime's layout is not known")),
    };
    let major = runtime.major();
    let mut facts =
        vec![format!("The bindings of runtime {major} have {declared} bytes on {ARCH}")];
    for name in ["cudaGetDeviceProperties", "cudaGetDeviceProperties_v2"] {
        let Some(symbol) = library.symbol(name) else { continue };
        // SAFETY: each runtime that exports either name gives it this signature.
        let function = unsafe { mem::transmute::<*mut c_void, GetProperties>(symbol.as_ptr()) };
        // Two fillings, in case the last byte that is written equals one of them.
        facts.push(match written(function, 0xaa).max(written(function, 0x55)) {
            Ok(bytes) => format!("{name} writes up to byte {bytes}"),
            Err(code) => format!("{name} gives {code}"),
        });
    }
    if major != 12 {
        facts.push(
            "The plain symbol of runtime 12 was not tried: that runtime is not loaded".into(),
        );
    }
    Ok(facts)
}

fn written(function: GetProperties, filling: u8) -> Result<usize, c_uint> {
    let mut room = Room([filling; 8192]);
    // SAFETY: the room is larger than the struct and aligned for it, and the call checks the ordinal.
    match unsafe { function(room.0.as_mut_ptr().cast(), 0) } {
        0 => Ok(room.0.iter().rposition(|&byte| byte != filling).map_or(0, |last| last + 1)),
        code => Err(code),
    }
}
