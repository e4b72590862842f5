//! Single calls and CUDA's properties, on libraries that have already started.

#![allow(unsafe_code)]

use std::ffi::CString;
use std::hint::black_box;
use std::mem;
use std::os::unix::ffi::OsStringExt;

use cudarc::driver::result::device as cudarc_device;
use cudarc::driver::sys as cudarc_sys;
use devquery::cuda::{self, Attribute};
use devquery::{CudaOrdinal, cudart, nvml};
use nvml_wrapper_sys::bindings::NvmlLib;

use crate::floor::{self, check};
use crate::notes::{self, Contender};
use crate::suite::{CUDARC, DEVQUERY, FLOOR, Suite, WRAPPER_SYS};

/// One of the cheapest calls of each library, through the raw bindings.
pub(crate) fn trivial(suite: &mut Suite) {
    let (nvml, driver) = (nvml::Nvml::init().unwrap(), cuda::Driver::load().unwrap());
    // SAFETY: the library is NVML.
    let peer = unsafe { NvmlLib::new("libnvidia-ml.so.1") }.unwrap();
    let (nvml, driver) = (nvml.raw(), driver.raw());
    // SAFETY: in each of these calls, the pointer is to a live integer.
    let (our_nvml, their_nvml, our_cuda, their_cuda) = unsafe {
        (
            || nvml.nvmlDeviceGetCount_v2(&mut 0).unwrap(),
            || peer.nvmlDeviceGetCount_v2(&mut 0),
            || driver.cuDriverGetVersion(&mut 0).unwrap(),
            || cudarc_sys::cuDriverGetVersion(&mut 0),
        )
    };
    let c_nvml = |times| check(floor::floor_nvml_counts(times));
    compare(suite, "trivial NVML call", our_nvml, c_nvml, (WRAPPER_SYS, their_nvml));
    let c_cuda = |times| check(floor::floor_cuda_versions(times));
    compare(suite, "trivial CUDA call", our_cuda, c_cuda, (CUDARC, their_cuda));
}

fn compare<A, B>(
    suite: &mut Suite,
    work: &str,
    ours: impl Fn() -> A,
    mut c_loop: impl Fn(u64),
    (peer, theirs): (&str, impl Fn() -> B),
) {
    suite.work(work).time(DEVQUERY, &ours).time_loop(FLOOR, &c_loop).time(peer, &theirs);
    let (mut ours, mut theirs) = (notes::repeat(ours), notes::repeat(theirs));
    let contenders: &mut [Contender<'_>] =
        &mut [(DEVQUERY, &mut ours), (FLOOR, &mut c_loop), (peer, &mut theirs)];
    notes::in_turn(work, suite.setting, 10_000, contenders);
}

pub(crate) fn properties(suite: &mut Suite) {
    let device = cuda::Driver::load().unwrap().init().unwrap().device(CudaOrdinal(0)).unwrap();
    let raw = device.raw();
    // SAFETY: the device is one that CUDA gave.
    let peer_attribute = |id| unsafe { cudarc_device::get_attribute(raw, id) }.unwrap();

    let one = Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
    let peer_one = for_cudarc(one.0).unwrap();
    suite
        .work("one attribute")
        .time(DEVQUERY, || device.attribute(one).unwrap())
        .time(FLOOR, || check(floor::floor_attribute(raw, one.0)))
        .time(CUDARC, || peer_attribute(peer_one));

    let ids = property_attributes(&device);
    let peer_ids = Vec::from_iter(ids.iter().copied().filter_map(for_cudarc));
    suite
        .work("all properties through the driver")
        .time(DEVQUERY, || device.properties())
        .time(FLOOR, || floor::properties(raw, &ids))
        .time(CUDARC, || {
            for &id in &peer_ids {
                black_box(peer_attribute(id));
            }
            // SAFETY: the device is one that CUDA gave.
            let bytes = unsafe { cudarc_device::total_mem(raw) }.unwrap();
            (cudarc_device::get_name(raw).unwrap(), cudarc_device::get_uuid(raw).unwrap(), bytes)
        });

    match cudart::Runtime::load().and_then(|runtime| runtime.device_count().map(|_| runtime)) {
        Ok(runtime) => {
            let path = CString::new(runtime.path().unwrap().into_os_string().into_vec()).unwrap();
            suite
                .work("cudaGetDeviceProperties")
                .time(DEVQUERY, || runtime.properties(CudaOrdinal(0)).unwrap())
                .time(FLOOR, || floor::runtime_properties(&path));
        }
        Err(error) => eprintln!("skipped cudaGetDeviceProperties: {error}"),
    }
}

/// The attributes in devquery's own table of properties that this driver has.
fn property_attributes(device: &cuda::Device) -> Vec<u32> {
    let table = include_str!("../../devquery/src/cuda/members.rs");
    let words = Vec::from_iter(table.split(|c: char| c != '_' && !c.is_alphanumeric()));
    let is_property = |name: &str| name.contains("COMPUTE_CAPABILITY") || words.contains(&name);
    (device.attributes())
        .filter(|(attribute, value)| value.is_ok() && attribute.name().is_some_and(is_property))
        .map(|(attribute, _)| attribute.0)
        .collect()
}

fn for_cudarc(id: u32) -> Option<cudarc_sys::CUdevice_attribute> {
    let known = 1..cudarc_sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX as u32;
    // SAFETY: the enum is a `u32`, and has a variant for every number in that range.
    known.contains(&id).then(|| unsafe { mem::transmute(id) })
}
