use std::ptr;

use cuda_sys::driver::{CUdevice_attribute as Attribute, *};
use devquery_sim::Host;

use crate::{open, start_cuda, text};

#[test]
fn only_versions_and_names_work_before_init() {
    let sim = Host::named("h100x8").stage();
    let cuda = Driver::new(open(&sim.cuda_path()));
    let (mut number, mut name) = (0, ptr::null());
    assert_eq!((call!(cuda.cuDriverGetVersion(&mut number)), number), (0, 12070));
    assert_eq!(call!(cuda.cuGetErrorName(CUresult(100), &mut name)), 0);
    assert!(!name.is_null());
    assert_eq!(call!(cuda.cuGetErrorName(CUresult(12345), &mut name)), 1);
    assert!(name.is_null());
    assert_eq!(call!(cuda.cuInit(1)), 1);
    assert_eq!(call!(cuda.cuDeviceGetCount(&mut number)), 3);
}

#[test]
fn the_faster_model_is_device_zero() {
    let sim = Host::named("mixed").stage();
    let cuda = start_cuda(&sim);
    let (mut buffer, mut device, mut bytes) = ([0; 32], -1, 0);
    assert_eq!(call!(cuda.cuDeviceGetName(buffer.as_mut_ptr(), 32, 0)), 0);
    assert_eq!(text(&buffer), "NVIDIA L40S");
    assert_eq!(call!(cuda.cuDeviceGetPCIBusId(buffer.as_mut_ptr(), 13, 0)), 0);
    assert_eq!(text(&buffer), "0000:A1:00.0");
    assert_eq!((call!(cuda.cuDeviceTotalMem_v2(&mut bytes, 0)), bytes), (0, 47_803_596_800));
    assert_eq!(call!(cuda.cuDeviceGetByPCIBusId(&mut device, c"08:00.0".as_ptr())), 0);
    assert_eq!(device, 1);
    assert_eq!(call!(cuda.cuDeviceGet(&mut device, 2)), 101);
    assert_eq!(call!(cuda.cuDeviceGet(&mut device, -1)), 101);
}

#[test]
fn attributes_end_where_the_drivers_header_does() {
    for (version, last) in [(11080, 124), (12040, 134), (12090, 143), (13050, 161)] {
        let sim = Host::named("h100x8").driver("565.57.01", version).stage();
        let cuda = start_cuda(&sim);
        for id in 0..200 {
            let code = call!(cuda.cuDeviceGetAttribute(&mut 0, Attribute(id), 0));
            assert_eq!(code, u32::from(id == 0 || id > last), "{version}: {id}");
        }
    }
}

#[test]
fn peer_access_follows_the_host() {
    for (host, peer, expected) in [("h100x8", 1, 1), ("h100x8", 0, 0), ("mixed", 1, 0)] {
        let sim = Host::named(host).stage();
        let mut answer = -1;
        assert_eq!(call!(start_cuda(&sim).cuDeviceCanAccessPeer(&mut answer, 0, peer)), 0);
        assert_eq!(answer, expected);
    }
}

#[test]
fn contexts_are_counted() {
    let sim = Host::named("h100x8").stage();
    let cuda = start_cuda(&sim);
    assert_eq!(call!(cuda.cuCtxCreate_v2(&mut ptr::null_mut(), 0, 1)), 0);
    assert_eq!(call!(cuda.cuCtxCreate_v4(&mut ptr::null_mut(), ptr::null_mut(), 0, 1)), 0);
    assert_eq!(sim.calls("cuCtxCreate*"), 2);
}

#[test]
fn memory_needs_a_live_context_that_is_current_on_this_thread() {
    let sim = Host::named("h100x8").stage();
    let cuda = start_cuda(&sim);
    let read = || call!(cuda.cuMemGetInfo_v2(&mut 0, &mut 0));
    let mut context = ptr::null_mut();
    assert_eq!(call!(cuda.cuDevicePrimaryCtxRelease_v2(0)), 201);
    assert_eq!(call!(cuda.cuDevicePrimaryCtxRetain(&mut context, 0)), 0);
    assert_eq!((read(), call!(cuda.cuCtxPopCurrent_v2(&mut ptr::null_mut()))), (201, 201));
    assert_eq!((call!(cuda.cuCtxPushCurrent_v2(context)), read()), (0, 0));
    assert_eq!(std::thread::scope(|scope| scope.spawn(read).join().unwrap()), 201);
    assert_eq!((call!(cuda.cuDevicePrimaryCtxRelease_v2(0)), read()), (0, 201));
    assert_eq!(call!(cuda.cuCtxPushCurrent_v2(context)), 201);
}
