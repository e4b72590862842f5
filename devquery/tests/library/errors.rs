//! The sys crates' errors and codes, as this crate's errors.

#![allow(unsafe_code)]

use cuda_sys::driver::CUresult;
use cuda_sys::runtime_13::cudaError_t;
use devquery::{Api, Error, ErrorKind};
use devquery_sim::Host;
use nvml_sys::nvmlReturn_t;

use crate::{start_cuda, start_nvml};

#[test]
fn a_code_keeps_its_library_kind_and_name() {
    for (error, api, kind, text) in [
        (
            Error::from(CUresult::CUDA_ERROR_INVALID_DEVICE),
            Api::Cuda,
            ErrorKind::NotFound,
            "a call returned CUDA_ERROR_INVALID_DEVICE (101)",
        ),
        (
            cudaError_t::cudaErrorInvalidValue.into(),
            Api::Cudart,
            ErrorKind::InvalidArgument,
            "a call returned cudaErrorInvalidValue (1)",
        ),
        (
            nvmlReturn_t(4242).into(),
            Api::Nvml,
            ErrorKind::Unknown,
            "a call returned the unknown code 4242",
        ),
    ] {
        assert_eq!((error.api(), error.kind(), &*error.to_string()), (Some(api), kind, text));
    }
}

#[test]
fn check_passes_success_and_names_the_function_that_failed() {
    assert_eq!(Error::check("cuInit", CUresult::CUDA_SUCCESS), Ok(()));
    assert_eq!(
        Error::check("nvmlInit_v2", nvmlReturn_t::NVML_ERROR_DRIVER_NOT_LOADED).err(),
        Error::from_code(Api::Nvml, "nvmlInit_v2", 9)
    );
}

#[test]
fn a_missing_symbol_converts_to_what_its_wrapper_gives() {
    let host = Host::named("mixed").without_symbol("cuDeviceGetCount");
    let sim = host.without_symbol("nvmlSystemGetDriverVersion").stage();
    let (cuda, nvml) = (start_cuda(&sim), start_nvml(&sim));
    // SAFETY: the call would write one integer.
    let missing = unsafe { cuda.driver().raw().cuDeviceGetCount(&mut 0) }.unwrap_err();
    assert_eq!(Error::from(missing), cuda.device_count().unwrap_err());
    // SAFETY: the call would write at most 80 bytes.
    let missing = unsafe { nvml.raw().nvmlSystemGetDriverVersion([0; 80].as_mut_ptr(), 80) };
    assert_eq!(Error::from(missing.unwrap_err()), nvml.driver_version().unwrap_err());
}

#[test]
fn a_load_error_tells_an_absent_library_from_a_broken_one() {
    let folder = tempfile::tempdir().unwrap();
    let broken = folder.path().join("libcudart.so.13");
    std::fs::write(&broken, "not a library").unwrap();
    for (path, api, kind) in [
        (broken, Api::Cudart, ErrorKind::LoadFailed),
        (folder.path().join("libcuda.so.1"), Api::Cuda, ErrorKind::LibraryNotFound),
        ("libdevquery-absent.so.1".into(), Api::Cuda, ErrorKind::LibraryNotFound),
    ] {
        // SAFETY: none of these loads, so no initialiser runs.
        let (cuda, nvml) =
            unsafe { (cuda_sys::Library::open(&path), nvml_sys::Library::open(&path)) };
        let cause = cuda.unwrap_err();
        let error = Error::from(cause.clone());
        assert_eq!((error.api(), error.kind()), (Some(api), kind));
        assert_eq!(error.to_string(), cause.to_string());
        let error = Error::from(nvml.unwrap_err());
        assert_eq!((error.api(), error.kind()), (Some(Api::Nvml), kind));
    }
}
