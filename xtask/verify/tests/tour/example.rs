//! The harness itself.

use devquery_sim::Host;
use devquery_verify::visit;

#[test]
fn a_visit_shows_its_source_its_calls_and_its_result() {
    let host = Host::patterned().answer("nvmlDeviceGetMemoryInfo_v2.reserved", 4096);
    crate::snapshot("example", host, |tour, gpu| {
        visit!(tour, gpu.name());
        visit!(tour, gpu.memory());
        visit!(tour, gpu.power_watts());
    });
}
