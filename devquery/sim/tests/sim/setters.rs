//! Setters, which change the host.

use std::{fs, os::unix::fs::PermissionsExt, thread};

use devquery_sim::Host;
use nvml_sys::*;
use rustix::{
    process::geteuid,
    thread::{Uid, set_thread_uid},
};

use crate::{handle, start_nvml};

const ON: nvmlEnableState_t = nvmlEnableState_t::NVML_FEATURE_ENABLED;
const OFF: nvmlEnableState_t = nvmlEnableState_t::NVML_FEATURE_DISABLED;

#[test]
fn modes_are_checked_and_read_back() {
    let sim = Host::named("mixed").stage();
    let nvml = start_nvml(&sim);
    let (geforce, l40s) = (handle(&nvml, 0), handle(&nvml, 1));
    let (mut now, mut pending, mut mode) = (OFF, ON, nvmlComputeMode_enum(0));

    let set = |state| call!(nvml.nvmlDeviceSetPersistenceMode(geforce, state));
    assert_eq!([ON, nvmlEnableState_enum(2)].map(set), [0, 2]);
    assert_eq!((call!(nvml.nvmlDeviceGetPersistenceMode(geforce, &mut now)), now), (0, ON));

    let set = |mode| call!(nvml.nvmlDeviceSetComputeMode(l40s, nvmlComputeMode_enum(mode)));
    assert_eq!([3, 1, 4].map(set), [0, 3, 2]);
    assert_eq!((call!(nvml.nvmlDeviceGetComputeMode(l40s, &mut mode)), mode.0), (0, 3));

    assert_eq!([l40s, geforce].map(|gpu| call!(nvml.nvmlDeviceSetEccMode(gpu, OFF))), [0, 3]);
    assert_eq!(call!(nvml.nvmlDeviceGetEccMode(l40s, &mut now, &mut pending)), 0);
    assert_eq!((now, pending), (ON, OFF));
}

#[test]
fn no_change_is_lost_among_concurrent_setters() {
    let sim = Host::named("h100x8").stage();
    let nvml = &start_nvml(&sim);
    let limits = Vec::from_iter((0..8).map(|index| 300_000 + index));
    thread::scope(|scope| {
        for (index, &mw) in (0..).zip(&limits) {
            scope.spawn(move || {
                assert_eq!(
                    call!(nvml.nvmlDeviceSetPowerManagementLimit(handle(nvml, index), mw)),
                    0
                );
            });
        }
    });
    let found = sim.current_host().gpus.into_iter().filter_map(|gpu| gpu.power?.limit_mw);
    assert_eq!(Vec::from_iter(found), limits);
}

#[test]
fn setters_and_changes_build_on_each_other() {
    let sim = Host::named("mixed").stage();
    let nvml = start_nvml(&sim);
    let (gpu, mut mw) = (handle(&nvml, 0), 0);
    assert_eq!(call!(nvml.nvmlDeviceSetPowerManagementLimit(gpu, 150_000)), 0);

    // A new draw moves the start of the energy counter, which must not show in the host.
    let mut host = sim.current_host();
    host.gpus[0].power.as_mut().unwrap().average_mw = Some(140_000);
    sim.change(&host);
    assert_eq!((call!(nvml.nvmlDeviceGetPowerUsage(gpu, &mut mw)), mw), (0, 140_000));
    assert_eq!((call!(nvml.nvmlDeviceGetEnforcedPowerLimit(gpu, &mut mw)), mw), (0, 150_000));

    assert_eq!(call!(nvml.nvmlDeviceSetPersistenceMode(gpu, ON)), 0);
    host.gpus[0].persistence = Some(true);
    assert_eq!(sim.current_host(), host);
}

#[test]
fn a_user_who_may_not_write_the_host_has_no_permission() {
    let sim = Host::named("mixed").stage();
    let (nvml, sysroot, before) = (start_nvml(&sim), sim.sysroot(), sim.current_host());
    let set_mode = |mode| {
        fs::set_permissions(sysroot.parent().unwrap(), fs::Permissions::from_mode(mode)).unwrap();
    };
    let set_limit = || {
        // No mode keeps root out.
        if geteuid().is_root() {
            set_thread_uid(Uid::from_raw(65534)).unwrap();
        }
        call!(nvml.nvmlDeviceSetPowerManagementLimit(handle(&nvml, 0), 150_000))
    };
    set_mode(0o555);
    let code = thread::scope(|scope| scope.spawn(set_limit).join().unwrap());
    set_mode(0o755);
    assert_eq!((code, sim.current_host()), (4, before));
}
