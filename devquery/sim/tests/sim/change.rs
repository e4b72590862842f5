//! A host that changes under loaded libraries.

use std::{ffi::CString, ptr, thread, time::Duration};

use devquery_sim::{CallCount, Fault, Host};
use nvml_sys::*;

use crate::{handle, load_nvml, mig::slice, processes::run, start_cuda, start_nvml};

const LOST: u32 = nvmlReturn_t::NVML_ERROR_GPU_IS_LOST.0;

/// `h100x4`, in which minors equal positions, with these of its GPUs in this order.
pub(super) fn with_gpus(minors: &[usize]) -> Host {
    let mut host = Host::named("h100x4");
    host.gpus = minors.iter().map(|&minor| host.gpus[minor].clone()).collect();
    host
}

fn minor(nvml: &Nvml, gpu: nvmlDevice_t) -> Result<u32, u32> {
    let mut minor = 0;
    match call!(nvml.nvmlDeviceGetMinorNumber(gpu, &mut minor)) {
        0 => Ok(minor),
        code => Err(code),
    }
}

/// The minor of the GPU at each index, or the code that its handle gives.
fn listing(nvml: &Nvml) -> Vec<Result<u32, u32>> {
    let (mut count, mut gpu) = (0, ptr::null_mut());
    assert_eq!(call!(nvml.nvmlDeviceGetCount_v2(&mut count)), 0);
    let entry = |index| match call!(nvml.nvmlDeviceGetHandleByIndex_v2(index, &mut gpu)) {
        0 => minor(nvml, gpu),
        code => Err(code),
    };
    (0..count).map(entry).collect()
}

fn by_uuid(nvml: &Nvml, uuid: &str) -> u32 {
    let uuid = CString::new(uuid).unwrap();
    call!(nvml.nvmlDeviceGetHandleByUUID(uuid.as_ptr(), &mut ptr::null_mut()))
}

fn restart(nvml: &Nvml) {
    assert_eq!([call!(nvml.nvmlShutdown()), call!(nvml.nvmlInit_v2())], [0, 0]);
}

#[test]
fn nvml_lists_its_gpus_again_only_after_the_last_shutdown() {
    let sim = with_gpus(&[0, 1]).stage();
    let nvml = start_nvml(&sim);
    let (first, mut index) = (handle(&nvml, 0), 9);
    let host = with_gpus(&[3, 1, 0]);
    sim.change(&host);
    assert_eq!([call!(nvml.nvmlInit_v2()), call!(nvml.nvmlShutdown())], [0, 0]);
    assert_eq!(listing(&nvml), [Ok(0), Ok(1)]);
    assert_eq!(by_uuid(&nvml, &host.gpus[0].uuid), 6);
    assert_eq!((call!(nvml.nvmlDeviceGetIndex(first, &mut index)), index), (0, 0));

    restart(&nvml);
    assert_eq!(listing(&nvml), [Ok(3), Ok(1), Ok(0)]);
    assert_eq!((call!(nvml.nvmlDeviceGetIndex(first, &mut index)), index), (0, 2));
    assert_eq!(sim.host().gpus.len(), 2);
}

#[test]
fn a_gpu_that_has_gone_is_lost_until_a_restart_even_if_it_returns() {
    let sim = with_gpus(&[0, 1, 2]).stage();
    let nvml = start_nvml(&sim);
    let handles = [0, 1, 2].map(|index| handle(&nvml, index));
    for minors in [&[0, 2][..], &[0, 1, 2]] {
        sim.change(&with_gpus(minors));
        assert_eq!(handles.map(|gpu| minor(&nvml, gpu)), [Ok(0), Err(LOST), Ok(2)]);
        assert_eq!(listing(&nvml), [Ok(0), Err(LOST), Ok(2)]);
        assert_eq!(by_uuid(&nvml, &sim.host().gpus[1].uuid), LOST);
    }
    restart(&nvml);
    assert_eq!(listing(&nvml), [Ok(0), Ok(1), Ok(2)]);
}

#[test]
fn mig_changes_within_a_session() {
    let split = Host::named("h100-mig");
    let (mut whole, mut fewer) = (split.clone(), split.clone());
    whole.gpus[0].mig = None;
    fewer.gpus[0].mig.as_mut().unwrap().slices.remove(0);
    let sim = whole.stage();
    let nvml = start_nvml(&sim);
    let (parent, mut mode) = (handle(&nvml, 0), 9);
    let memory = |device| call!(nvml.nvmlDeviceGetMemoryInfo(device, &mut Default::default()));
    assert_eq!(slice(&nvml, 0).0, 3);

    sim.change(&split);
    assert_eq!((call!(nvml.nvmlDeviceGetMigMode(parent, &mut mode, &mut 0)), mode), (0, 1));
    let slices = [0, 1].map(|index| slice(&nvml, index).1);
    assert_eq!(slices.map(memory), [0, 0]);
    sim.change(&fewer);
    assert_eq!(slices.map(memory), [2, 0]);
    assert_eq!([slice(&nvml, 0).0, slice(&nvml, 1).0], [6, 0]);
    sim.change(&split);
    assert_eq!([slices[0], slice(&nvml, 0).1].map(memory), [2, 0]);
    sim.change(&whole);
    assert_eq!([slices[1], parent].map(memory), [2, 0]);
}

#[test]
fn readings_change_at_once_and_energy_does_not_fall_with_the_power() {
    let mut host = Host::named("busy");
    let sim = host.stage();
    let nvml = start_nvml(&sim);
    let (gpu, mut memory) = (handle(&nvml, 0), nvmlMemory_t::default());
    let energy = || {
        let mut energy = 0;
        assert_eq!(call!(nvml.nvmlDeviceGetTotalEnergyConsumption(gpu, &mut energy)), 0);
        energy
    };
    thread::sleep(Duration::from_millis(20));
    let before = energy();
    let power = host.gpus[0].power.as_mut().unwrap();
    assert!(before > power.energy_mj.unwrap());
    (power.average_mw, power.instant_mw) = (Some(0), Some(0));
    host.gpus[0].memory.as_mut().unwrap().total_bytes = 1 << 40;
    sim.change(&host);
    assert_eq!((call!(nvml.nvmlDeviceGetMemoryInfo(gpu, &mut memory)), memory.total), (0, 1 << 40));
    let after = energy();
    assert!(after >= before);
    sim.change(&host);
    assert_eq!(energy(), after);

    host.gpus[0].power.as_mut().unwrap().energy_mj = Some(5);
    sim.change(&host);
    assert_eq!(energy(), 5);
}

#[test]
fn cuda_keeps_its_list_and_a_new_process_gets_the_new_one() {
    let sim = with_gpus(&[0, 1]).stage();
    let cuda = start_cuda(&sim);
    sim.change(&with_gpus(&[1, 2, 3]));
    let (mut count, mut ordinal, mut bus_id) = (0, 9, [0; 16]);
    assert_eq!(call!(cuda.cuInit(0)), 0);
    assert_eq!((call!(cuda.cuDeviceGetCount(&mut count)), count), (0, 2));
    assert_eq!(call!(cuda.cuDeviceGetPCIBusId(bus_id.as_mut_ptr(), 16, 0)), 0);
    assert_eq!(crate::text(&bus_id), "0000:18:00.0");
    assert_eq!(call!(cuda.cuDeviceGetByPCIBusId(&mut ordinal, c"0000:2a:00.0".as_ptr())), 0);
    assert_eq!(ordinal, 1);
    assert_eq!(run(&sim, |client| client), "0: 2a 3a 5d");
}

#[test]
fn counts_faults_and_injections_carry_on() {
    let function = "nvmlDeviceGetMinorNumber";
    let once = Fault::on(function).code(999).times(1);
    let sim = with_gpus(&[0]).fault(once.clone()).stage();
    let nvml = start_nvml(&sim);
    assert_eq!(listing(&nvml), [Err(999)]);
    sim.change(&with_gpus(&[0, 1, 2]).fault(Fault::on(function).gpu(2).code(4)).fault(once));
    restart(&nvml);
    sim.inject(CallCount { function, gpu: Some(1), count: 0 }, 3);
    assert_eq!(listing(&nvml), [Ok(0), Err(3), Err(4)]);
    sim.heal();
    sim.change(&with_gpus(&[0, 1, 2]).fault(Fault::on(function).gpu(0).code(7)));
    assert_eq!(listing(&nvml), [Ok(0), Ok(1), Ok(2)]);
    sim.relapse();
    assert_eq!(listing(&nvml), [Err(7), Err(3), Ok(2)]);
    let log = sim.call_log().into_iter().filter(|calls| calls.function == function);
    let counts = Vec::from_iter(log.map(|calls| (calls.gpu, calls.count)));
    assert_eq!(counts, [(Some(0), 4), (Some(1), 3), (Some(2), 3)]);
    assert_eq!(sim.calls(function), 10);
}

#[test]
fn a_removed_driver_does_not_start() {
    let sim = Host::named("h100x4").stage();
    let nvml = load_nvml(&sim);
    sim.change(&Host::named("no-driver"));
    assert_eq!(call!(nvml.nvmlInit_v2()), 9);
    sim.change(sim.host());
    assert_eq!(call!(nvml.nvmlInit_v2()), 0);
}

#[test]
fn a_refused_host_changes_nothing() {
    let sim = with_gpus(&[0, 1]).stage();
    let nvml = start_nvml(&sim);
    for (host, cause) in [
        (with_gpus(&[2, 2]), "is used twice"),
        (with_gpus(&[2]).runtime(13000), "not change from 12040 to 13000"),
        (with_gpus(&[2]).file("proc/meminfo/total", ""), "\"meminfo\" is not a folder"),
        (with_gpus(&[2]).file("proc", ""), "\"proc\" is a folder"),
    ] {
        let error = format!("{:#}", sim.try_change(&host).unwrap_err());
        assert!(error.contains(cause), "{error}");
        assert_eq!(listing(&nvml), [Ok(0), Ok(1)]);
        assert!(sim.sysroot().join("dev/nvidia1").exists());
    }
}

#[test]
fn a_handle_of_another_staged_host_is_refused() {
    let sims = [(); 2].map(|()| with_gpus(&[0]).stage());
    let [ours, theirs] = sims.each_ref().map(start_nvml);
    assert_eq!(minor(&ours, handle(&theirs, 0)), Err(2));
}
