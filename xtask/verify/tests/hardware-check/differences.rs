//! Planted differences.

use devquery_sim::{Fault, Host};

use crate::harness::Rehearsal;
use crate::smi;

#[test]
fn a_wrong_field_of_nvidia_smi_is_caught_and_a_serial_withheld() {
    let host = Host::named("h100x4").without_cuda();
    let mut other = host.clone();
    other.gpus[1].memory.as_mut().unwrap().total_bytes = 40 << 30;
    other.gpus[2].serial = Some("1659999999999".into());
    let run = Rehearsal::on(&host).with_smi(&smi::xml(&other)).run();
    run.assert(
        1,
        &[
            "N/A: 2 differ",
            "| GPU 1 | metrics/memory_total_bytes | 42949672960 |",
            "| GPU 2 | metrics/serial | withheld |",
        ],
    );
    assert!(!run.report.contains("1659999999999"));
}

#[test]
fn a_wrong_property_of_the_runtime_is_caught() {
    let host = Host::named("mixed");
    let mut other = host.clone();
    other.gpus[0].attributes.insert("WARP_SIZE".into(), 64);
    let (other, mut rehearsal) = (other.stage(), Rehearsal::on(&host));
    rehearsal.command.env("DEVQUERY_CUDART_LIBRARY", other.cudart_path());
    let parts = [": 1 differ", "| cuda:1 | warp_size | 32 | 64 |", "| Masks | passed |"];
    rehearsal.run().assert(1, &parts);
}

#[test]
fn a_driver_that_orders_equal_gpus_otherwise_is_caught_under_masks() {
    let mut host = Host::named("h100x4");
    host.gpus[2].speed_rank += 1;
    Rehearsal::on(&host).run().assert(
        1,
        &[
            r#"| "2,1" | nvml:2, nvml:1 | none | nvml:1, nvml:0 | 0 | DIFFERS |"#,
            r#"| "U2,U0" | nvml:1, nvml:2 | none | nvml:1, nvml:2 | 0 | passed |"#,
            "GPUs of one model do NOT keep PCI order",
        ],
    );
}

#[test]
fn one_refusal_among_the_masks_is_caught() {
    // The checks before the masks start CUDA fewer times than this.
    let refusal = Fault::on("cuInit").code(999).after(25).times(1);
    let run = Rehearsal::on(&Host::named("mixed").fault(refusal)).run();
    run.assert(1, &["41 masks: 39 agree, 1 differ", "| none | 999 | DIFFERS |"]);
}
