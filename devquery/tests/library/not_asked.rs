//! What a query could not ask is not called unsupported, and what it could not find is reported.

use devquery::cuda::Properties;
use devquery::{
    Detail, ErrorKind, Inventory, Metric, Mode, Query, Reading, Reason, Selector, Severity,
};
use devquery_sim::{Fault, Host};

use crate::query;

fn selectors(text: &str) -> Vec<Selector> {
    Selector::parse_list(text).unwrap()
}

fn not_found(inventory: &Inventory) -> Vec<&str> {
    let problems = inventory.problems.iter().filter(|problem| problem.kind == ErrorKind::NotFound);
    problems.map(|problem| problem.message.as_str()).collect()
}

fn was_read(inventory: &Inventory) -> Vec<bool> {
    inventory.gpus.iter().map(|gpu| gpu.metrics.get(Metric::MemoryTotal).is_asked()).collect()
}

#[test]
fn properties_are_not_asked_where_cuda_is_not_started() {
    let sim = Host::named("h100x4").stage();
    for query in [query(&sim), query(&sim).mode(Mode::InProcess).skip_cuda()] {
        let inventory = query.properties(Detail::All).run();
        assert_eq!(inventory.gpus[0].cuda, Properties::default());
        assert_eq!(inventory.problems, []);
    }
    assert_eq!(sim.calls("cuInit"), 0);
}

#[test]
fn properties_are_unsupported_where_there_is_no_cuda() {
    let sim = Host::named("nvml-only").stage();
    let inventory = query(&sim).mode(Mode::InProcess).properties(Detail::All).run();
    assert_eq!(inventory.gpus[0].cuda.warp_size.reason(), Some(Reason::NotSupported));
}

#[test]
fn a_metric_that_a_snapshot_never_held_is_not_asked() {
    let mut saved = Query::new().metrics([Metric::MemoryTotal]).replay(&Inventory::demo());
    saved.gpus[0].metrics.set(Metric::FanSpeed, Reading::Unavailable(Reason::NotSupported));
    let asked = [Metric::MemoryTotal, Metric::FanSpeed, Metric::Temperature];
    let inventory = Query::new().metrics(asked).replay(&saved);
    assert_eq!(
        asked.map(|metric| inventory.gpus[0].metrics.integer(metric)),
        [Reading::Value(8 << 30), Reading::Unavailable(Reason::NotSupported), Reading::NotAsked]
    );
}

#[test]
fn a_selector_that_matches_nothing_is_a_problem_once() {
    let sim = Host::named("h100x4").stage();
    let named = query(&sim).devices(selectors("nvml:1,cuda:7,GPU-ffff,7"));
    for inventory in [named.run(), named.replay(&query(&sim).run())] {
        let expected = ["cuda:7 matches no device", "GPU-ffff matches no device"];
        assert_eq!(not_found(&inventory), expected);
        assert_eq!((inventory.severity(), inventory.count()), (Some(Severity::Partial), Ok(4)));
        assert_eq!(was_read(&inventory), [false, true, false, false]);
    }
    assert_eq!(query(&sim).devices(selectors("nvml:1")).run().problems, []);
}

#[test]
fn an_ambiguous_selector_is_a_problem() {
    let mut saved = Inventory::demo();
    saved.gpus.push(saved.gpus[0].clone());
    let inventory = Query::new().devices(selectors("GPU-7")).replay(&saved);
    assert_eq!(not_found(&inventory), ["GPU-7 matches more than one device"]);
}

#[test]
fn a_host_with_no_gpu_lacks_the_device_and_a_broken_driver_does_not_say() {
    let broken = Host::named("h100x4").without_cuda().fault(Fault::on("nvmlInit*").code(18));
    for (host, reports) in [(Host::named("no-driver"), 1), (broken, 0)] {
        let sim = host.stage();
        assert_eq!(not_found(&query(&sim).devices(selectors("0")).run()).len(), reports);
    }
}

#[test]
fn an_ordinal_counts_under_the_querys_mask_in_every_mode() {
    let sim = Host::named("h100x4").stage();
    for mode in [Mode::Default, Mode::InProcess] {
        let inventory = query(&sim).mode(mode).mask(Some("2")).devices(selectors("0,1")).run();
        assert_eq!(was_read(&inventory), [false, false, true, false], "{mode:?}");
        assert_eq!(not_found(&inventory), ["cuda:1 matches no device"]);
    }
}
