//! Hosts on which the check cannot finish.

use devquery_sim::{Fault, Host};

use crate::harness::Rehearsal;

#[test]
fn no_gpu_fails_and_passes_nothing() {
    let run = Rehearsal::on(&Host::named("no-driver")).run();
    run.assert(3, &["NO GPU", "| Masks | not run | no GPU was found |"]);
    assert!(run.terminal.contains("NO GPU") && !run.report.contains("passed"));
}

#[test]
fn a_driver_that_hangs_leaves_a_report() {
    let host = Host::named("mixed").fault(Fault::on("nvmlInit*").hang());
    let mut rehearsal = Rehearsal::on(&host.fault(Fault::on("cuInit").hang()));
    rehearsal.command.args(["--budget", "2"]);
    rehearsal.run().assert(4, &["INCOMPLETE", "| Masks | not run |"]);
}

#[test]
fn a_crash_fails_only_its_own_check() {
    let host = Host::named("mixed").fault(Fault::on("cudaGetDeviceProperties").crash());
    let parts = ["| Properties | FAILED | it ended with signal: 11", "| Masks | passed |"];
    Rehearsal::on(&host).run().assert(4, &parts);
}

#[test]
fn unreadable_output_of_nvidia_smi_is_a_failure() {
    let mut rehearsal = Rehearsal::on(&Host::named("nvml-only")).with_smi("<nvidia_smi_log>");
    rehearsal.run().assert(4, &["| nvidia-smi | FAILED | cannot read nvidia-smi's output"]);
}

#[test]
fn a_report_that_cannot_be_written_is_known_at_once() {
    let mut rehearsal = Rehearsal::on(&Host::named("mixed"));
    rehearsal.command.args(["--report", "missing/report.md"]);
    let run = rehearsal.run();
    assert!(run.terminal.contains("cannot write missing/report.md"), "{}", run.terminal);
    assert_eq!((run.code, rehearsal.sim.calls("nvmlInit*")), (2, 0));
}
