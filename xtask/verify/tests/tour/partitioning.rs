//! Creating and destroying MIG instances on ordinary hosts.

use devquery::{
    ErrorKind, NvmlIndex, Result, cuda,
    nvml::{Device, MigActivation, MigPlacement, Nvml},
};
use devquery_sim::{Host, Sim};

use crate::open;

#[allow(dead_code, reason = "the example's `main` is not run here")]
#[path = "../../../../devquery/examples/partition.rs"]
mod example;

/// The ids of GPU instance profiles, which the A100 and the H100 share.
const ONE: u32 = 19;
const ONE_WITH_MEDIA: u32 = 20;
const TWO: u32 = 14;
const THREE: u32 = 9;
const FOUR: u32 = 5;

/// An H100 with MIG on and no instance, on a driver whose CUDA shows every GPU instance.
fn empty() -> (Sim, Device) {
    let (sim, gpu) = open(&Host::named("h100x4").replicated(1).driver("580.105.08", 13000));
    assert_eq!(gpu.control().set_mig_mode(true), Ok(MigActivation::Active));
    (sim, gpu)
}

fn slices(gpu: &Device) -> Vec<String> {
    gpu.mig_devices().unwrap().map(|(_, slice)| slice.unwrap().mig_profile().unwrap()).collect()
}

fn code<T>(result: Result<T>) -> Option<u32> {
    result.err()?.code()
}

#[test]
fn profiles_and_placements_are_those_that_nvidia_smi_prints() {
    let places = |starts: &[u32], size| {
        Vec::from_iter(starts.iter().map(|&start| MigPlacement { start, size }))
    };
    let expected = [
        (19, 7, places(&[0, 1, 2, 3, 4, 5, 6], 1)),
        (14, 3, places(&[0, 2, 4], 2)),
        (9, 2, places(&[0, 4], 4)),
        (5, 1, places(&[0], 4)),
        (0, 1, places(&[0], 8)),
        (20, 1, places(&[0, 1, 2, 3, 4, 5, 6], 1)),
        (15, 4, places(&[0, 2, 4, 6], 2)),
    ];
    let (_sim, gpu) = empty();
    let found = gpu.gpu_instance_profiles().unwrap().into_iter().map(|it| {
        (
            it.id,
            gpu.gpu_instance_capacity(it.id).unwrap(),
            gpu.gpu_instance_placements(it.id).unwrap(),
        )
    });
    assert_eq!(Vec::from_iter(found), expected);

    let (_sim, a100) = open(&Host::named("a100-mig-old").driver("550.127.05", 12040));
    let three = a100.gpu_instance_profile(THREE).unwrap();
    assert_eq!((three.name.as_deref(), three.multiprocessors), (Some("3g.20gb"), 42));
    assert_eq!(a100.gpu_instance_capacity(ONE), Ok(4));
}

#[test]
fn profiles_are_known_with_mig_off_and_a_gpu_without_mig_says_so() {
    let (_sim, off) = open(&Host::named("h100x4"));
    assert_eq!(off.gpu_instance_profiles().map(|all| all.len()), Ok(7));
    assert_eq!(code(off.gpu_instances()), Some(3));
    assert_eq!(code(off.control().create_gpu_instance(ONE)), Some(3));
    let (_sim, without) = open(&Host::named("mixed"));
    assert_eq!(code(without.gpu_instance_profiles()), Some(3));
    assert_eq!(code(without.control().set_mig_mode(true)), Some(3));
}

#[test]
fn new_slices_are_seen_by_nvml_and_cuda() {
    let (sim, gpu) = empty();
    for (outer, inner) in [(THREE, 2), (TWO, 0), (ONE, 0)] {
        let instance = gpu.control().create_gpu_instance(outer).unwrap().keep();
        instance.control().create_compute_instance(inner).unwrap().keep();
    }
    assert_eq!(slices(&gpu), ["3g.40gb", "1c.2g.20gb", "1g.10gb"]);
    let cuda = cuda::Driver::load_from(sim.cuda_path()).unwrap().init().unwrap();
    let in_cuda = cuda.devices().unwrap().into_iter().map(|it| *it.uuid().unwrap().as_bytes());
    let in_nvml = gpu.mig_devices().unwrap().map(|it| *it.1.unwrap().uuid().unwrap().as_bytes());
    assert_eq!(Vec::from_iter(in_cuda), Vec::from_iter(in_nvml));
}

#[test]
fn an_instance_needs_a_free_place_of_its_profile() {
    let (_sim, gpu) = empty();
    let control = gpu.control();
    let at = |profile, start, size| {
        control.create_gpu_instance_at(profile, MigPlacement { start, size })
    };
    let two = at(TWO, 2, 2).unwrap();
    let _media = at(ONE_WITH_MEDIA, 6, 1).unwrap();
    assert_eq!(
        [code(at(ONE, 3, 1)), code(at(ONE, 7, 1)), code(at(TWO, 1, 2))],
        [Some(23), Some(2), Some(2)]
    );
    for (profile, expected) in [(FOUR, 23), (THREE, 23), (ONE_WITH_MEDIA, 23), (99, 2)] {
        assert_eq!(code(control.create_gpu_instance(profile)), Some(expected), "{profile}");
    }
    assert_eq!([ONE, TWO, THREE].map(|it| gpu.gpu_instance_capacity(it).unwrap()), [4, 2, 0]);

    let (inner, place) = (two.control(), MigPlacement { start: 1, size: 1 });
    let part = inner.create_compute_instance_at(0, place).unwrap();
    assert_eq!(part.info().unwrap().placement, Some(place));
    assert_eq!(code(inner.create_compute_instance_at(0, place)), Some(23));
    assert_eq!([1, 2].map(|it| code(inner.create_compute_instance(it))), [Some(23), Some(3)]);
    assert_eq!(two.compute_instance_capacity(0), Ok(1));
}

#[test]
fn an_owner_destroys_its_instance_once_no_handle_is_left() {
    let (sim, gpu) = empty();
    let owner = gpu.control().create_gpu_instance(THREE).unwrap();
    owner.control().create_compute_instance(1).unwrap().keep();
    let part = owner.control().create_compute_instance(0).unwrap();
    // Even another start of NVML is given the same handles.
    let again = Nvml::init_from(sim.nvml_path()).unwrap().device(NvmlIndex(0)).unwrap();
    let other = again.gpu_instances().unwrap().remove(0);

    drop(owner);
    assert_eq!(slices(&gpu), ["2c.3g.40gb", "1c.3g.40gb"]);
    drop(part);
    assert_eq!(slices(&gpu), ["2c.3g.40gb"]);
    assert_eq!(other.info().unwrap().profile_id, THREE);
    drop(other);
    assert_eq!((slices(&gpu).len(), gpu.gpu_instances().unwrap().len()), (0, 0));

    // The next instance has the same handle, and not its fate.
    drop(gpu.control().create_gpu_instance(THREE).unwrap().keep());
    assert_eq!(gpu.gpu_instances().unwrap().len(), 1);
}

#[test]
fn nothing_ends_an_instance_while_the_program_holds_its_handle() {
    let (sim, gpu) = open(&Host::named("mig-shared"));
    let (control, find) = (gpu.control(), || gpu.gpu_instance(2).unwrap());
    let held = find().compute_instance(0).unwrap();
    let other_gpu = gpu.nvml().device(NvmlIndex(1)).unwrap().control();
    let errors = [
        control.destroy_gpu_instance(find()).err(),
        find().control().destroy_compute_instance(held.clone()).err(),
        control.set_mig_mode(false).err(),
        other_gpu.destroy_gpu_instance(find()).err(),
        gpu.gpu_instance(3).unwrap().control().destroy_compute_instance(held.clone()).err(),
    ];
    let (busy, invalid) = (ErrorKind::Busy, ErrorKind::InvalidArgument);
    assert_eq!(errors.map(|error| error.unwrap().kind()), [busy, busy, busy, invalid, invalid]);
    assert_eq!(sim.calls("nvmlGpuInstanceDestroy") + sim.calls("nvmlComputeInstanceDestroy"), 0);
    assert_eq!(other_gpu.set_mig_mode(true), Ok(MigActivation::Active));

    drop(held);
    assert_eq!(control.destroy_gpu_instance(find()), Ok(()));
    assert_eq!(slices(&gpu), ["2g.20gb"]);
    assert_eq!(code(gpu.gpu_instance(2)), Some(6));
}

#[test]
fn a_handle_is_refused_once_someone_else_destroys_its_instance() {
    let mut host = Host::named("mig-shared");
    let (sim, gpu) = open(&host);
    let part = gpu.gpu_instance(3).unwrap().compute_instance(0).unwrap();
    host.gpus[0].mig.as_mut().unwrap().slices.pop();
    sim.change(&host);
    assert_eq!([code(part.info()), code(part.gpu_instance().info())], [Some(2); 2]);
}

#[test]
fn the_owner_of_an_instance_that_is_gone_spares_the_next_with_its_handle() {
    let (sim, gpu) = empty();
    let (control, cleared) = (gpu.control(), sim.current_host());
    let create = || {
        let instance = control.create_gpu_instance(THREE).unwrap();
        (instance.control().create_compute_instance(2).unwrap(), instance)
    };
    for is_dropped_first in [false, true] {
        let (part, owner) = create();
        let (stale_part, stale) = (part.clone(), owner.clone());
        let owners = Some((part, owner)).filter(|_| !is_dropped_first);
        sim.change(&cleared);

        let (part, owner) = create();
        assert_eq!((part.raw(), owner.raw()), (stale_part.raw(), stale.raw()));
        drop((part.keep(), owner.keep(), owners, stale_part));
        assert_eq!(slices(&gpu), ["3g.40gb"]);
        assert_eq!(control.destroy_gpu_instance(stale).unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(slices(&gpu), ["3g.40gb"]);
        sim.change(&cleared);
    }
}

#[test]
fn what_is_in_use_stays() {
    let (_sim, gpu) = open(&Host::named("h100-mig"));
    assert_eq!(code(gpu.control().destroy_gpu_instance(gpu.gpu_instance(2).unwrap())), Some(19));
    let Ok(MigActivation::Pending(why)) = gpu.control().set_mig_mode(false) else { panic!() };
    let mode = gpu.mig_mode().unwrap();
    assert_eq!((why.code(), mode.current, mode.pending), (Some(19), true, false));
    assert_eq!(slices(&gpu), ["3g.40gb", "2g.20gb", "1g.10gb", "1g.10gb"]);
}

#[test]
fn the_example_takes_back_only_its_own_pending_mode() {
    for pending in [false, true] {
        let mut host = Host::named("busy");
        host.gpus[0].mig_pending = Some(pending);
        let (_sim, gpu) = open(&host);
        assert!(example::partition(&gpu, &["1g.10gb".into()]).is_err());
        assert_eq!(gpu.mig_mode().map(|mode| (mode.current, mode.pending)), Ok((false, pending)));
    }
}

#[test]
fn the_example_says_when_profiles_have_no_names() {
    let (_sim, gpu) = open(&Host::named("a100-mig-old"));
    let error = example::partition(&gpu, &["1g.5gb".into()]).unwrap_err();
    assert!(error.to_string().ends_with("only by id"), "{error}");
    example::partition(&gpu, &[ONE.to_string()]).unwrap();
    assert_eq!(slices(&gpu), ["1g.5gb"; 4]);
}

#[test]
fn only_root_manages_instances() {
    let mut host = Host::named("mig-shared");
    host.unprivileged = true;
    let (_sim, gpu) = open(&host);
    let codes = [
        code(gpu.gpu_instances()),
        code(gpu.gpu_instance_capacity(ONE)),
        code(gpu.control().create_gpu_instance(ONE)),
        code(gpu.control().set_mig_mode(false)),
    ];
    assert_eq!(codes, [Some(4); 4]);
    assert_eq!(gpu.gpu_instance_profiles().map(|all| all.len()), Ok(7));
}
