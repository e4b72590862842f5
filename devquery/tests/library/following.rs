//! A poller in this process, on a host that changes.

use std::thread;
use std::time::{Duration, Instant};

use devquery::{ErrorKind, Inventory, Metric, Poller};
use devquery_sim::{Fault, Host, Sim};

use crate::query;

fn poller(sim: &Sim) -> Poller {
    query(sim).metrics([Metric::Temperature]).poller().unwrap()
}

#[track_caller]
fn sample_until(poller: &mut Poller, is_it: impl Fn(&Inventory) -> bool) -> &Inventory {
    let began = Instant::now();
    while !is_it(poller.sample()) {
        assert!(began.elapsed() < Duration::from_secs(60), "{:#?}", poller.inventory());
        thread::sleep(Duration::from_millis(50));
    }
    poller.inventory()
}

fn uuids(sample: &Inventory) -> Vec<String> {
    sample.gpus.iter().map(|gpu| gpu.uuid.to_string()).collect()
}

fn without_first_gpu(host: &Host) -> Host {
    let mut smaller = host.clone();
    smaller.gpus.remove(0);
    smaller
}

#[test]
fn gpus_that_go_and_come_are_renumbered() {
    let whole = Host::named("h100x4");
    let sim = whole.stage();
    let mut poller = poller(&sim);
    let all = uuids(poller.sample());
    for (host, expected) in [(without_first_gpu(&whole), &all[1..]), (whole.clone(), &all)] {
        sim.change(&host);
        let sample = sample_until(&mut poller, |sample| uuids(sample) == expected);
        assert_eq!(sample.problems, []);
        assert_eq!(sample.count(), Ok(expected.len() as u32));
        for (index, gpu) in sample.gpus.iter().enumerate() {
            assert_eq!(gpu.label(), format!("nvml:{index}"));
            assert!(gpu.metrics.get(Metric::Temperature).get().is_some());
        }
    }
}

#[test]
fn a_named_gpu_is_followed_to_its_new_number_and_missed_when_it_goes() {
    let whole = Host::named("h100x4");
    let sim = whole.stage();
    let named = query(&sim).metrics([Metric::Temperature]).devices(["nvml:1".parse().unwrap()]);
    let mut poller = named.poller().unwrap();

    let smaller = without_first_gpu(&whole);
    sim.change(&smaller);
    let sample = sample_until(&mut poller, |sample| sample.gpus[0].label() == "nvml:0");
    assert_eq!(uuids(sample), [whole.gpus[1].uuid.as_str()]);

    sim.change(&without_first_gpu(&smaller));
    let sample = sample_until(&mut poller, |sample| sample.gpus.is_empty());
    assert_eq!(sample.problems[0].kind, ErrorKind::NotFound);
    assert!(sample.problems[0].message.contains(&whole.gpus[1].uuid));
}

#[test]
fn slices_that_go_and_come_need_no_new_start_of_nvml() {
    let whole = Host::named("h100-mig");
    let mut fewer = whole.clone();
    fewer.gpus[0].processes.clear();
    fewer.gpus[0].mig.as_mut().unwrap().slices.truncate(1);
    let sim = whole.stage();
    let mut poller = query(&sim).metrics([Metric::MemoryTotal]).poller().unwrap();
    for (host, count) in [(fewer, 1), (whole, 4)] {
        sim.change(&host);
        let slices =
            &sample_until(&mut poller, |sample| sample.gpus[0].mig.len() == count).gpus[0].mig;
        assert!(slices.iter().all(|slice| slice.metrics.get(Metric::MemoryTotal).get().is_some()));
    }
    assert_eq!(sim.calls("nvmlInit*"), 1);
}

#[test]
fn a_look_at_a_host_that_has_not_changed_takes_three_calls_a_gpu() {
    let sim = Host::named("h100x4").stage();
    let mut poller = query(&sim).metrics([]).poller().unwrap();
    let (before, counts) = (sim.calls("nvml*"), sim.calls("nvmlDeviceGetCount*"));
    sample_until(&mut poller, |_| sim.calls("nvmlDeviceGetCount*") > counts);
    assert_eq!(sim.calls("nvml*") - before, 1 + 3 * 4);
    assert_eq!(sim.calls("nvmlInit*"), 1);
}

#[test]
fn a_gpu_that_stays_lost_is_no_change() {
    let sim = Host::named("mixed").fault(Fault::on("nvmlDevice*").gpu(0).code(15)).stage();
    let mut poller = poller(&sim);
    sample_until(&mut poller, |_| sim.calls("nvmlDeviceGetCount*") > 1);
    assert_eq!((sim.calls("nvmlInit*"), sim.calls("nvmlSystemGetDriverVersion")), (1, 1));
}

#[test]
fn a_driver_that_comes_later_is_found() {
    let sim = Host::named("h100x4").fault(Fault::on("nvmlInit*").code(9)).stage();
    let mut poller = poller(&sim);
    assert_eq!(poller.sample().gpus, []);
    sim.heal();
    assert_eq!(sample_until(&mut poller, |sample| sample.gpus.len() == 4).problems, []);
}

#[test]
fn slices_that_are_made_again_between_two_looks_are_read_again() {
    let whole = Host::named("h100-mig");
    let mut empty = whole.clone();
    empty.gpus[0].processes.clear();
    empty.gpus[0].mig.as_mut().unwrap().slices.clear();
    let sim = whole.stage();
    let mut poller = query(&sim).metrics([Metric::MemoryUsed]).poller().unwrap();
    let read_slices = |sample: &Inventory| {
        let readings = sample.gpus[0].mig.iter().map(|it| it.metrics.get(Metric::MemoryUsed));
        readings.filter(|reading| reading.get().is_some()).count()
    };
    assert_eq!(read_slices(poller.sample()), 4);
    sim.change(&empty);
    sim.change(&whole);
    let sample = sample_until(&mut poller, |sample| read_slices(sample) == 4);
    assert!(sample.problems.iter().all(|problem| problem.device.is_none()));
}

#[test]
fn mig_is_seen_to_come_on_where_its_slices_are_denied() {
    let denied = Fault::on("nvmlDeviceGetMigDeviceHandleByIndex").code(4);
    let sliced = Host::named("h100-mig").fault(denied);
    let mut whole = sliced.clone();
    whole.gpus[0].processes.clear();
    whole.gpus[0].mig = None;
    let sim = whole.stage();
    let mut poller = poller(&sim);
    sim.change(&sliced);
    sample_until(&mut poller, |sample| sample.gpus[0].mig_enabled.value() == Some(true));
}
