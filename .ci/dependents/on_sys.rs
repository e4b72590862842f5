//! A user's program on the packaged sys crates alone: it counts the GPUs through each.

use cuda_sys::driver::{CUresult, Driver};
use nvml_sys::{Nvml, nvmlReturn_t};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut by_cuda, mut by_nvml) = (0, 0);
    // SAFETY: the libraries have NVIDIA's interface, and each pointer is to a live integer.
    unsafe {
        let (cuda, nvml) = (Driver::load()?, Nvml::load()?);
        assert_eq!(cuda.cuInit(0)?, CUresult::CUDA_SUCCESS);
        assert_eq!(cuda.cuDeviceGetCount(&mut by_cuda)?, CUresult::CUDA_SUCCESS);
        assert_eq!(nvml.nvmlInit_v2()?, nvmlReturn_t::NVML_SUCCESS);
        assert_eq!(nvml.nvmlDeviceGetCount_v2(&mut by_nvml)?, nvmlReturn_t::NVML_SUCCESS);
    }
    println!("CUDA {by_cuda}, NVML {by_nvml}");
    Ok(())
}
