//! The simulator, tested through the system's loader and the sys crates.

#![allow(unsafe_code)]

/// Calls a driver function and gives its result code as a number.
macro_rules! call {
    ($($call:tt)*) => {{
        // SAFETY: tests pass what the header asks for, or a null pointer that it says is refused.
        unsafe { $($call)* }.unwrap().0
    }};
}

mod binary;
mod change;
mod change_files;
mod cuda;
mod events;
mod faults;
mod generic;
mod hosts;
mod lists;
mod mig;
mod nvml;
mod platforms;
mod processes;
mod readings;
mod released;
mod runtime;
mod setters;
mod staging;
mod topology;
mod visibility;

use std::{ffi::c_char, path::Path, ptr};

use cuda_sys::driver::Driver;
use devquery_sim::Sim;
use nvml_sys::{Nvml, nvmlDevice_t};

fn open(path: &Path) -> cuda_sys::Library {
    // SAFETY: the library is a staged shim.
    unsafe { cuda_sys::Library::open(path) }.unwrap()
}

fn load_nvml(sim: &Sim) -> Nvml {
    // SAFETY: the library is a staged shim.
    Nvml::new(unsafe { nvml_sys::Library::open(sim.nvml_path()) }.unwrap())
}

fn start_nvml(sim: &Sim) -> Nvml {
    let nvml = load_nvml(sim);
    assert_eq!(call!(nvml.nvmlInit_v2()), 0);
    nvml
}

fn start_cuda(sim: &Sim) -> Driver {
    let cuda = Driver::new(open(&sim.cuda_path()));
    assert_eq!(call!(cuda.cuInit(0)), 0);
    cuda
}

fn handle(nvml: &Nvml, index: u32) -> nvmlDevice_t {
    let mut handle = ptr::null_mut();
    assert_eq!(call!(nvml.nvmlDeviceGetHandleByIndex_v2(index, &mut handle)), 0);
    handle
}

fn text(chars: &[c_char]) -> String {
    let bytes = chars.iter().map(|c| c.to_ne_bytes()[0]);
    bytes.take_while(|&byte| byte != 0).map(char::from).collect()
}

/// A file of the sysroot, without its last newline.
fn read(sim: &Sim, path: &str) -> String {
    std::fs::read_to_string(sim.sysroot().join(path)).expect(path).trim_end().to_owned()
}
