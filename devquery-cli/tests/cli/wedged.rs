//! A driver that hangs on every GPU.

use std::thread;

use devquery_sim::{Fault, Host, Sim};
use serde_json::json;

use crate::background::{Server, children, eventually};
use crate::harness::{column, run};
use crate::serve::values;

const MEMORY: &str = "nvmlDeviceGetMemoryInfo*";

/// Runs each command at once, each on its own copy of `host`.
fn each(host: &Host, commands: &[&str], check: impl Fn(&Sim, &str) + Sync) {
    thread::scope(|scope| {
        for &command in commands {
            let check = &check;
            let test = move || check(&host.stage(), &format!("--timeout 2s {command}"));
            thread::Builder::new().name(command.into()).spawn_scoped(scope, test).unwrap();
        }
    });
}

#[test]
fn every_command_stops_after_two_gpus_whichever_call_hangs() {
    let all = ["list", "show -v", "snapshot", "watch --count 1", "pick", "doctor"];
    for (call, commands) in [
        ("nvmlDeviceGetHandleByIndex*", &["count", "topo", "ps", "list", "doctor"][..]),
        (MEMORY, &all),
        ("nvmlDeviceGetFieldValues", &["snapshot", "doctor", "workers"]),
        ("nvmlDeviceGetComputeRunningProcesses*", &["ps"]),
    ] {
        let host = Host::named("h100x8").fault(Fault::on(call).hang());
        each(&host, commands, |sim, command| {
            let output = run(sim, command).exits(3);
            assert!((output.stdout + &output.stderr).contains("the driver does not answer"));
            assert_eq!((sim.calls(call), sim.calls("nvmlInit*") <= 3), (2, true), "{call}");
        });
    }
}

#[test]
fn no_library_is_started_twice_when_neither_starts() {
    let host = Host::named("h100x4")
        .fault(Fault::on("nvmlInit*").hang())
        .fault(Fault::on("cuInit").hang());
    each(&host, &["list", "doctor", "snapshot --mask 1"], |sim, command| {
        let output = run(sim, command).exits(3);
        // CUDA is given a part of the timeout, in case only NVML is at fault.
        let text = output.stdout + &output.stderr;
        assert!(
            text.contains("within 2s") && text.contains("cuInit did not return within 500ms"),
            "{text}"
        );
        assert_eq!((sim.calls("nvmlInit*"), sim.calls("cuInit")), (1, 1));
    });
}

#[test]
fn two_neighbours_that_hang_cost_only_their_own_readings() {
    let hang = |gpu| Fault::on(MEMORY).gpu(gpu).hang();
    let sim = Host::named("h100x4").fault(hang(0)).fault(hang(1)).stage();
    let json = run(&sim, "--timeout 2s --json").exits(1).json();
    let reasons = column(&column(&json["gpus"], "unavailable"), "memory_used_bytes");
    assert_eq!(reasons, json!(["timed_out", "timed_out", null, null]));
}

#[test]
fn serve_says_so_with_two_helpers_at_most_and_recovers() {
    let sim = Host::named("h100x8").fault(Fault::on("nvml*").hang()).stage();
    sim.heal();
    let server = Server::devquery(&sim, "--timeout 1s");
    let scrape = || {
        let page = server.scrape();
        assert!(children(server.process.0.id()).len() <= 2);
        page
    };
    assert_eq!(values(&scrape(), "driver_up"), [1.0]);

    sim.relapse();
    assert_eq!(values(&scrape(), "driver_up"), [0.0]);
    // Only the trials ask now, and the samples do not wait for them.
    let starts = sim.calls("nvmlErrorString");
    let page = eventually(|| Some(scrape()).filter(|_| sim.calls("nvmlErrorString") > starts + 1));
    assert_eq!((values(&page, "driver_up"), values(&page, "device_up")), (vec![0.0], vec![0.0; 8]));

    sim.heal();
    let page = eventually(|| Some(scrape()).filter(|page| values(page, "device_up") == [1.0; 8]));
    assert_eq!(values(&page, "driver_up"), [1.0]);
}

#[test]
fn serve_answers_while_the_driver_is_still_starting() {
    let sim = Host::named("mixed").fault(Fault::on("nvmlInit*").hang()).stage();
    let server = Server::devquery(&sim, "");
    assert_eq!(values(&server.scrape(), "driver_up"), [0.0]);
    assert_eq!(sim.calls("cu*"), 0, "the page came before the start had timed out");
}

#[test]
fn a_later_sample_does_not_wait_out_a_whole_start_after_the_only_gpu_has_hung() {
    let mut host = Host::named("h100x4")
        .fault(Fault::on(MEMORY).hang())
        .fault(Fault::on("nvmlInit*").hang().after(1));
    host.gpus.truncate(1);
    let stderr = run(&host.stage(), "watch --count 2").exits(3).stderr;
    assert!(stderr.contains("the driver does not answer: nvmlInit_v2"), "{stderr}");
    assert!(!stderr.contains("within 60s"), "{stderr}");
}
