use std::{iter, mem::MaybeUninit, process::Stdio, ptr, thread, time::Duration};

use devquery_sim::{Event, Host, Sim};
use nvml_sys::{Nvml, nvmlEventData_t, nvmlEventSet_t};

use crate::{handle, processes::CLIENT, start_nvml};

#[test]
fn registered_events_arrive_once_and_in_order() {
    let mut host = Host::named("busy");
    host.gpus[2].events =
        vec![Event::xid(79).after(Duration::from_millis(20)), Event::new(1), Event::xid(13)];
    let sim = host.stage();
    let nvml = start_nvml(&sim);
    let (gpu, mut set, mut data) = (handle(&nvml, 2), ptr::null_mut(), nvmlEventData_t::default());
    assert_eq!(call!(nvml.nvmlEventSetCreate(&mut set)), 0);
    assert_eq!(call!(nvml.nvmlDeviceRegisterEvents(gpu, 0x88, set)), 3);
    assert_eq!(call!(nvml.nvmlEventSetWait_v2(set, &mut data, 0)), 10);
    assert_eq!(call!(nvml.nvmlDeviceRegisterEvents(gpu, 0x8, set)), 0);
    for xid in [13, 79] {
        assert_eq!(call!(nvml.nvmlEventSetWait_v2(set, &mut data, 5000)), 0);
        assert_eq!((data.device, data.eventData, data.gpuInstanceId), (gpu, xid, u32::MAX));
    }
    assert_eq!(call!(nvml.nvmlEventSetWait_v2(set, &mut data, 10)), 10);
    assert_eq!([(); 2].map(|()| call!(nvml.nvmlEventSetFree(set))), [0, 2]);
}

const XID: u64 = nvml_sys::nvmlEventTypeXidCriticalError;
const DOUBLE_BIT: u64 = nvml_sys::nvmlEventTypeDoubleBitEccError;
/// Longer than any test, so that only a wake-up can end the wait.
const FOREVER: u32 = u32::MAX;

fn register(nvml: &Nvml, index: u32, mask: u64) -> nvmlEventSet_t {
    let mut set = ptr::null_mut();
    assert_eq!(call!(nvml.nvmlEventSetCreate(&mut set)), 0);
    assert_eq!(call!(nvml.nvmlDeviceRegisterEvents(handle(nvml, index), mask, set)), 0);
    set
}

/// The data of the next event, or the code.
fn wait(nvml: &Nvml, set: nvmlEventSet_t, ms: u32) -> Result<u64, u32> {
    let mut data = nvmlEventData_t::default();
    match call!(nvml.nvmlEventSetWait_v2(set, &mut data, ms)) {
        0 => Ok(data.eventData),
        code => Err(code),
    }
}

fn drain(nvml: &Nvml, set: nvmlEventSet_t) -> Vec<u64> {
    iter::from_fn(|| wait(nvml, set, 0).ok()).collect()
}

/// Returns once a wait has begun, and has had time to fall asleep.
fn let_wait_begin(sim: &Sim) {
    while sim.calls("nvmlEventSetWait_v2") == 0 {
        thread::yield_now();
    }
    thread::sleep(Duration::from_millis(10));
}

#[test]
fn a_raised_event_reaches_the_sets_that_are_registered_for_it_then() {
    let sim = Host::named("busy").stage();
    let nvml = start_nvml(&sim);
    let early = register(&nvml, 1, XID);
    let (other_gpu, other_kind) = (register(&nvml, 2, XID), register(&nvml, 1, DOUBLE_BIT));
    sim.raise(1, Event::xid(13));
    let late = register(&nvml, 1, XID);
    assert_eq!(call!(nvml.nvmlDeviceRegisterEvents(handle(&nvml, 1), XID, other_kind)), 0);
    sim.raise(1, Event::xid(79));
    let events = [early, late, other_kind, other_gpu].map(|set| drain(&nvml, set));
    assert_eq!(events, [vec![13, 79], vec![79], vec![79], vec![]]);
}

#[test]
fn thousands_of_events_keep_their_order_among_scripted_ones() {
    let mut host = Host::named("busy");
    let never = Event::xid(1).after(Duration::from_secs(3600));
    host.gpus[0].events = vec![never, Event::xid(0)];
    let sim = host.stage();
    let nvml = start_nvml(&sim);
    let set = register(&nvml, 0, XID);
    (1..5000).for_each(|xid| sim.raise(0, Event::xid(xid)));
    assert_eq!(drain(&nvml, set), Vec::from_iter(0..5000));
}

#[test]
fn an_event_names_its_gpu_and_instance_after_a_renumbering() {
    let mut host = Host::named("busy");
    let sim = host.stage();
    let nvml = start_nvml(&sim);
    let (set, mut data) = (register(&nvml, 0, XID), nvmlEventData_t::default());
    host.gpus.reverse();
    sim.change(&host);
    let mut event = Event::xid(31);
    event.instance = Some((5, 1));
    sim.raise(0, Event::xid(13));
    sim.raise(3, event);
    assert_eq!(call!(nvml.nvmlEventSetWait_v2(set, &mut data, 0)), 0);
    assert_eq!((data.device, data.eventType, data.eventData), (handle(&nvml, 0), XID, 31));
    assert_eq!((data.gpuInstanceId, data.computeInstanceId), (5, 1));

    sim.raise(3, Event::xid(79));
    sim.change(&host.replicated(3));
    assert_eq!([(); 2].map(|()| wait(&nvml, set, 0)), [Ok(79), Err(15)]);
}

#[test]
fn a_blocked_wait_wakes_for_what_concerns_it() {
    type Action = fn(&Sim, &Nvml, nvmlEventSet_t);
    let cases: [(Action, _); 5] = [
        (|sim, _, _| sim.raise(3, Event::xid(48)), Ok(48)),
        (|sim, _, _| sim.change(&sim.host().clone().replicated(3)), Err(15)),
        (|_, nvml, set| assert_eq!(call!(nvml.nvmlEventSetFree(set)), 0), Err(2)),
        (|_, nvml, _| assert_eq!(call!(nvml.nvmlShutdown()), 0), Err(1)),
        (
            |_, nvml, set| {
                assert_eq!(call!(nvml.nvmlDeviceRegisterEvents(handle(nvml, 0), XID, set)), 0);
            },
            Ok(63),
        ),
    ];
    let mut host = Host::named("busy");
    host.gpus[0].events = vec![Event::xid(63).after(Duration::from_millis(20))];
    for (act, expected) in cases {
        let sim = host.stage();
        let nvml = start_nvml(&sim);
        let set = register(&nvml, 3, XID).addr();
        thread::scope(|scope| {
            let waiter = scope.spawn(|| wait(&nvml, ptr::without_provenance_mut(set), FOREVER));
            let_wait_begin(&sim);
            act(&sim, &nvml, ptr::without_provenance_mut(set));
            assert_eq!(waiter.join().unwrap(), expected);
        });
    }
}

#[test]
fn a_quiet_wait_does_not_poll() {
    let sleeps = || {
        let mut usage = MaybeUninit::zeroed();
        // SAFETY: the pointer has room for a `rusage`, for which zeros are valid too.
        unsafe {
            assert_eq!(libc::getrusage(libc::RUSAGE_THREAD, usage.as_mut_ptr()), 0);
            usage.assume_init().ru_nvcsw
        }
    };
    let sim = Host::named("busy").stage();
    let nvml = start_nvml(&sim);
    let set = register(&nvml, 0, XID);
    let before = sleeps();
    assert_eq!(wait(&nvml, set, 300), Err(10));
    // One is the wait. Page faults can add a few, while a poll every 5 ms would make 60.
    assert!(sleeps() - before < 15);
}

#[test]
fn other_processes_get_events_and_changes() {
    let mut host = Host::named("busy");
    let sim = host.stage();
    let start = |()| sim.command(&*CLIENT).arg("wait").stdout(Stdio::piped()).spawn().unwrap();
    let clients = [(); 2].map(start);
    while sim.calls("nvmlEventSetWait_v2") < 2 {
        thread::yield_now();
    }
    host.gpus[0].temperature_celsius = Some(91);
    sim.change(&host);
    sim.raise(0, Event::xid(79));
    for client in clients {
        assert_eq!(client.wait_with_output().unwrap().stdout, b"79 91");
    }
}

#[test]
#[should_panic = "the host has no GPU 4"]
fn an_event_needs_a_gpu() {
    Host::named("busy").stage().raise(4, Event::xid(79));
}
