//! What MIG's wrappers send and are given.

use devquery::nvml::{MigEngines, MigPlacement};
use devquery_sim::Host;
use devquery_verify::{tour, visit};

use crate::{open, snapshot};

/// The patterned host with its GPU in MIG mode first.
fn host() -> Host {
    let mut host = Host::patterned();
    host.gpus.swap(0, 2);
    host
}

#[test]
fn getters() {
    snapshot("mig", host(), tour::mig::getters);
}

#[test]
fn setters() {
    let mut host = host();
    host.gpus[0].mig = None;
    snapshot("mig_setters", host, |tour, gpu| {
        let control = gpu.control();
        let _ = visit!(tour, control.set_mig_mode(true));
        let place = MigPlacement { start: 2, size: 2 };
        let placed = visit!(tour, control.create_gpu_instance_at(14, place)).unwrap().keep();
        let owned = visit!(tour, control.create_gpu_instance(9)).unwrap();
        let inner = owned.control();
        let place = MigPlacement { start: 2, size: 1 };
        let part = visit!(tour, inner.create_compute_instance_at(0, place)).unwrap().keep();
        visit!(tour, inner.create_compute_instance(1).map(|owner| owner.keep()));
        visit!(tour, inner.destroy_compute_instance(part));
        visit!(tour, control.destroy_gpu_instance(placed));
    });
}

#[test]
fn the_first_drivers_are_asked_in_the_first_ways() {
    let host = host().driver("450.80.02", 11000);
    snapshot("mig_oldest", host, |tour, gpu| {
        visit!(tour, gpu.gpu_instance_profile(14));
        visit!(tour, gpu.gpu_instance_placements(9));
        let instance = visit!(tour, gpu.gpu_instance(2)).unwrap();
        visit!(tour, instance.compute_instance_profiles());
        visit!(tour, instance.compute_instance(1).and_then(|it| it.info()));
        visit!(tour, gpu.mig_device(0).and_then(|slice| slice.mig_attributes()));
    });
}

#[test]
fn every_version_of_a_profile_says_the_same() {
    let profiles = |driver| {
        let (_sim, gpu) = open(&host().driver(driver, 12020));
        (gpu.gpu_instance_profiles(), gpu.gpu_instance(2).unwrap().compute_instance_profiles())
    };
    let (newest, second) = (profiles("620.10.01"), profiles("535.183.01"));
    assert_eq!(newest.0.as_ref().map(Vec::len), Ok(7));
    assert_eq!(newest, second);
}

#[test]
fn each_engine_and_capability_has_its_own_field() {
    let counts = |it: MigEngines| [it.copy, it.decoders, it.encoders, it.jpeg, it.optical_flow];
    let (whole, part) = (
        "nvmlDeviceGetGpuInstanceProfileInfoByIdV",
        "nvmlGpuInstanceGetComputeInstanceProfileInfoV",
    );
    let mut host =
        host().answer(format!("{whole}.capabilities"), 2).answer(format!("{part}.capabilities"), 1);
    for (engine, count) in ["CopyEngine", "Decoder", "Encoder", "Jpeg", "Ofa"].into_iter().zip(1..)
    {
        let plain = engine[..1].to_lowercase() + &engine[1..];
        host = host
            .answer(format!("{whole}.{plain}Count"), count)
            .answer(format!("{part}.shared{engine}Count"), count)
            .answer(format!("nvmlDeviceGetAttributes_v2.shared{engine}Count"), count);
    }
    let (_sim, gpu) = open(&host);
    let whole = gpu.gpu_instance_profile(9).unwrap();
    let part = gpu.gpu_instance(2).unwrap().compute_instance_profiles().unwrap().remove(0);
    let slice = gpu.mig_device(0).unwrap().mig_attributes().unwrap();
    assert_eq!(
        [whole.engines, part.shared_engines, slice.shared_engines].map(counts),
        [[1, 2, 3, 4, 5]; 3]
    );
    assert_eq!(
        (whole.supports_peer_access, whole.supports_graphics, part.supports_graphics),
        (false, true, true)
    );
}
