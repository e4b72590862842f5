use std::{ffi::CString, ptr};

use cuda_sys::driver::CUuuid;
use devquery_sim::Host;
use nvml_sys::*;

use crate::{handle, start_cuda, start_nvml, text};

pub(super) fn slice(nvml: &Nvml, index: u32) -> (u32, nvmlDevice_t) {
    let (parent, mut slice) = (handle(nvml, 0), ptr::null_mut());
    (call!(nvml.nvmlDeviceGetMigDeviceHandleByIndex(parent, index, &mut slice)), slice)
}

#[test]
fn a_slice_answers_for_itself_and_its_parent_refuses() {
    let sim = Host::named("h100-mig").stage();
    let nvml = start_nvml(&sim);
    let (parent, slice) = (handle(&nvml, 0), slice(&nvml, 1).1);
    let (mut id, mut name, mut found) = (0, [0; 96], ptr::null_mut());
    let (mut memory, mut attributes) = (nvmlMemory_t::default(), nvmlDeviceAttributes_t::default());
    assert_eq!((call!(nvml.nvmlDeviceGetMigMode(parent, &mut id, &mut 0)), id), (0, 1));
    assert_eq!((call!(nvml.nvmlDeviceGetGpuInstanceId(slice, &mut id)), id), (0, 3));
    assert_eq!((call!(nvml.nvmlDeviceGetIndex(slice, &mut id)), id), (0, 1));
    assert_eq!(call!(nvml.nvmlDeviceGetName(slice, name.as_mut_ptr(), 96)), 0);
    assert_eq!(text(&name), "NVIDIA H100 80GB HBM3 MIG 2g.20gb");
    assert_eq!(call!(nvml.nvmlDeviceGetMemoryInfo(slice, &mut memory)), 0);
    assert_eq!((memory.total >> 20, memory.used >> 20), (20096, 17));
    assert_eq!(call!(nvml.nvmlDeviceGetAttributes_v2(slice, &mut attributes)), 0);
    assert_eq!((attributes.multiprocessorCount, attributes.gpuInstanceSliceCount), (32, 2));
    assert_eq!(call!(nvml.nvmlDeviceGetDeviceHandleFromMigDeviceHandle(slice, &mut found)), 0);
    assert_eq!(found, parent);
    assert_eq!(call!(nvml.nvmlDeviceGetMinorNumber(slice, &mut id)), 2);
    assert_eq!(call!(nvml.nvmlDeviceGetAttributes_v2(parent, &mut attributes)), 3);
    assert_eq!(call!(nvml.nvmlDeviceGetMemoryInfo(parent, &mut memory)), 4);
    assert_eq!(call!(nvml.nvmlDeviceGetUtilizationRates(parent, &mut Default::default())), 3);
}

#[test]
fn indices_have_holes() {
    let sim = Host::named("a100-mig-old").stage();
    let nvml = start_nvml(&sim);
    assert_eq!(Vec::from_iter((0..8).map(|index| slice(&nvml, index).0)), [0, 6, 0, 6, 6, 6, 0, 2]);
}

#[test]
fn the_printed_uuid_follows_the_driver_and_both_forms_are_found() {
    for (host, instance, prints_old) in [("a100-mig-old", 7, true), ("h100-mig", 2, false)] {
        let sim = Host::named(host).stage();
        let nvml = start_nvml(&sim);
        let (slice, mut uuid) = (slice(&nvml, 0).1, [0; 96]);
        let old = format!("MIG-{}/{instance}/0", sim.host().gpus[0].uuid);
        assert_eq!(call!(nvml.nvmlDeviceGetUUID(slice, uuid.as_mut_ptr(), 96)), 0);
        assert_eq!(text(&uuid) == old, prints_old);
        for form in [old, text(&uuid)] {
            let (form, mut found) = (CString::new(form).unwrap(), ptr::null_mut());
            assert_eq!(call!(nvml.nvmlDeviceGetHandleByUUID(form.as_ptr(), &mut found)), 0);
            assert_eq!(found, slice);
        }
    }
}

#[test]
fn only_cudas_second_uuid_call_names_the_slice() {
    let sim = Host::named("h100-mig").stage();
    let (cuda, gpu) = (start_cuda(&sim), &sim.host().gpus[0]);
    let hex = |uuid: CUuuid| uuid.bytes.map(|byte| format!("{byte:02x}")).concat();
    let digits = |uuid: &str| uuid[4..].replace('-', "");
    let (mut uuid, mut bytes) = (CUuuid::default(), 0);
    assert_eq!(call!(cuda.cuDeviceGetUuid(&mut uuid, 3)), 0);
    assert_eq!(hex(uuid), digits(&gpu.uuid));
    assert_eq!(call!(cuda.cuDeviceGetUuid_v2(&mut uuid, 3)), 0);
    assert_eq!(hex(uuid), digits(gpu.mig.as_ref().unwrap().slices[3].uuid.as_ref().unwrap()));
    assert_eq!((call!(cuda.cuDeviceTotalMem_v2(&mut bytes, 3)), bytes >> 20), (0, 9984));
}
