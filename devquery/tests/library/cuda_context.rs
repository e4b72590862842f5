//! The primary context, and the guard that creates it.

#![allow(unsafe_code)]

use std::{ptr, thread};

use devquery::cuda::{Cuda, Device, sys};
use devquery::{CudaOrdinal, Error, ErrorKind};
use devquery_sim::{Fault, Host};

use crate::start_cuda;

fn is_active(device: &Device) -> bool {
    device.primary_context_state().unwrap().is_active
}

fn current(cuda: &Cuda) -> sys::CUcontext {
    let mut context = ptr::null_mut();
    // SAFETY: the call writes one handle.
    let code = unsafe { cuda.driver().raw().cuCtxGetCurrent(&mut context) };
    Error::check("cuCtxGetCurrent", code.unwrap()).unwrap();
    context
}

#[test]
fn the_state_is_read_without_creating_a_context() {
    let sim = Host::named("mixed").stage();
    let cuda = start_cuda(&sim);
    let devices = cuda.devices().unwrap();
    // SAFETY: the call takes only integers.
    let code = unsafe { cuda.driver().raw().cuDevicePrimaryCtxSetFlags_v2(devices[1].raw(), 4) };
    assert_eq!(code, Ok(sys::CUresult::CUDA_SUCCESS));
    let states = devices.iter().map(|device| device.primary_context_state().unwrap());
    let states: Vec<_> = states.map(|state| (state.is_active, state.flags)).collect();
    assert_eq!(states, [(false, 0), (false, 4)]);
    assert_eq!(sim.calls("cuCtxCreate*") + sim.calls("cuDevicePrimaryCtxRetain"), 0);
}

#[test]
fn the_context_lives_until_its_last_guard_is_dropped() {
    let sim = Host::named("mixed").stage();
    let devices = start_cuda(&sim).devices().unwrap();
    let [first, second] = [(); 2].map(|()| devices[1].create_primary_context().unwrap());
    assert_eq!((first.raw(), first.device().ordinal()), (second.raw(), CudaOrdinal(1)));
    drop(first);
    assert_eq!((is_active(&devices[0]), is_active(&devices[1])), (false, true));
    drop(second);
    assert!(!is_active(&devices[1]));
}

#[test]
fn each_guard_reads_its_own_devices_memory_on_any_thread() {
    let mut host = Host::named("mixed");
    host.gpus[0].memory.as_mut().unwrap().used_bytes = 1_000_000_000;
    let sim = host.stage();
    let devices = start_cuda(&sim).devices().unwrap();
    let guards = [0, 1].map(|ordinal| devices[ordinal].create_primary_context().unwrap());
    let memory = thread::spawn(|| guards.map(|guard| guard.memory().unwrap())).join().unwrap();
    assert_eq!(
        memory.map(|memory| (memory.free_bytes, memory.total_bytes)),
        [(47_803_006_976, 47_803_596_800), (7_351_318_016, 8_351_318_016)]
    );
    assert!(!devices.iter().any(is_active));
}

#[test]
fn the_thread_keeps_its_current_context_even_if_the_read_fails() {
    let sim = Host::named("mixed").fault(Fault::on("cuMemGetInfo_v2").code(999).after(2)).stage();
    let cuda = start_cuda(&sim);
    let guard = cuda.device(CudaOrdinal(0)).unwrap().create_primary_context().unwrap();
    guard.memory().unwrap();
    assert!(current(&cuda).is_null());

    let mut own = ptr::null_mut();
    // SAFETY: the call writes one handle.
    let code = unsafe { cuda.driver().raw().cuCtxCreate_v2(&mut own, 0, 1) };
    assert_eq!(code, Ok(sys::CUresult::CUDA_SUCCESS));
    assert_eq!(guard.memory().unwrap().total_bytes, 47_803_596_800);
    assert_eq!(current(&cuda), own);
    assert_eq!(guard.memory().unwrap_err().function(), Some("cuMemGetInfo_v2"));
    drop(guard);
    assert_eq!(current(&cuda), own);
}

#[test]
fn a_context_that_was_refused_is_not_released() {
    let mut host = Host::named("mixed");
    host.gpus[1].attributes.insert("COMPUTE_MODE".to_owned(), 2);
    let sim = host.stage();
    let device = start_cuda(&sim).device(CudaOrdinal(0)).unwrap();
    assert_eq!(device.create_primary_context().unwrap_err().code(), Some(999));
    assert_eq!(sim.calls("cuDevicePrimaryCtxRelease_v2"), 0);
}

#[test]
fn a_context_that_could_not_be_released_is_not_created() {
    let sim = Host::named("mixed").without_symbol("cuDevicePrimaryCtxRelease_v2").stage();
    let device = start_cuda(&sim).device(CudaOrdinal(0)).unwrap();
    assert_eq!(device.create_primary_context().unwrap_err().kind(), ErrorKind::MissingSymbol);
    assert!(!is_active(&device));
}
