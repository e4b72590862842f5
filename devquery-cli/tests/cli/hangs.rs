//! One GPU whose calls hang or crash, and drivers that are slow or noisy.

use std::thread;
use std::time::Duration;

use devquery_sim::{Fault, Host, Sim};

use crate::harness::{DEVQUERY, Run, command, run};
use crate::watch_terminal;

const SICK: usize = 1;

/// Each command, what it prints of the last GPU, and its exit code for a partial answer.
const COMMANDS: [(&str, &str, i32); 7] = [
    ("list", "0000:5d:00.0", 1),
    ("show", "0000:5d:00.0", 1),
    ("count", "4\n", 1),
    ("topo", "0000:5d:00.0", 1),
    ("ps --json", "0000:5d:00.0", 1),
    ("watch --count 1", "GPU-c3d60464", 1),
    ("smi --query-gpu=pci.bus_id,memory.total --format=csv", "5D:00.0, 81559 MiB", 255),
];

/// Runs every command at once, each on its own copy of a host with this fault.
fn each_command(fault: Fault, check: impl Fn(&Sim, &str, Run) + Sync) {
    let host = Host::named("h100x4").fault(fault.gpu(SICK));
    thread::scope(|scope| {
        for (arguments, healthy, exit) in COMMANDS {
            let (host, check) = (&host, &check);
            let test = move || {
                let sim = host.stage();
                let output = run(&sim, &format!("--timeout 2s {arguments}"));
                check(&sim, arguments, output.exits(exit).prints(healthy).says("nvml:1"));
            };
            thread::Builder::new().name(arguments.into()).spawn_scoped(scope, test).unwrap();
        }
    });
}

/// The calls about the sick GPU whose names start with `prefix`.
fn entered(sim: &Sim, prefix: &str) -> u64 {
    let calls = sim.call_log().into_iter().filter(|call| call.gpu == Some(SICK));
    calls.filter(|call| call.function.starts_with(prefix)).map(|call| call.count).sum()
}

fn one_call(fault: fn(Fault) -> Fault, what: &str) {
    const CALL: &str = "nvmlDeviceGetName";
    each_command(fault(Fault::on(CALL)), |sim, arguments, output| {
        output.says(&format!("{CALL} {what}"));
        assert_eq!(entered(sim, CALL), 1);
        // `watch` also trades the helper that started CUDA for a lighter one.
        assert_eq!(sim.calls("nvmlInit*"), 2 + u64::from(arguments.starts_with("watch")));
    });
}

fn every_call(fault: fn(Fault) -> Fault, what: &str) {
    each_command(fault(Fault::on("*")), |sim, _, output| {
        output.says(&format!("nvmlDeviceGetHandleByIndex_v2 {what}"));
        assert_eq!(entered(sim, "nvml"), 1);
        // CUDA numbers the GPUs its own way, so it cannot be kept from that one.
        assert_eq!(entered(sim, "cu"), sim.calls("cuInit").min(1));
    });
}

#[test]
fn a_call_that_hangs_costs_one_timeout_and_no_other_gpu() {
    one_call(Fault::hang, "did not return within 2s");
}

#[test]
fn a_call_that_crashes_costs_one_restart_and_no_other_gpu() {
    one_call(Fault::crash, "crashed");
}

#[test]
fn a_gpu_that_hangs_in_every_call_is_asked_once_by_each_library() {
    every_call(Fault::hang, "did not return within 2s");
}

#[test]
fn a_gpu_that_crashes_in_every_call_is_asked_once_by_each_library() {
    every_call(Fault::crash, "crashed");
}

#[test]
fn a_shell_gets_its_substitution_back() {
    let sim = Host::named("h100x4").fault(Fault::on("*").gpu(SICK).hang()).stage();
    let script = r#"all=$("$0" count --timeout 2s 2>&1); echo "$? $all""#;
    Run::of(sim.command("sh").args(["-c", script, DEVQUERY])).exits(0).prints("1 4\n");
}

#[test]
fn nothing_that_a_driver_prints_is_passed_on() {
    let sim = Host::named("h100x4").fault(Fault::on("*").print("noise")).stage();
    for (arguments, healthy, _) in COMMANDS {
        let output = run(&sim, arguments).exits(0).prints(healthy);
        assert!(!(output.stdout + &output.stderr).contains("noise"), "{arguments}");
    }
}

#[test]
fn a_slow_start_is_no_hang_and_a_terminal_is_told() {
    // Longer than any other call may take.
    let slow = Fault::on("nvmlInit*").delay(Duration::from_millis(5200));
    let sim = Host::named("h100x4").fault(slow).stage();
    let (code, shown) = watch_terminal::finish(watch_terminal::start(command(&sim, "list")));
    assert_eq!(code, Some(0), "{shown}");
    assert!(shown.contains("waiting for nvmlInit") && shown.contains("0000:5d:00.0"), "{shown}");
}

/// Such a limit rules out the memory in which the helper's messages otherwise wait.
#[test]
fn a_crash_is_traced_to_its_call_where_no_file_may_grow() {
    let sim = Host::named("h100x4").fault(Fault::on("nvmlDeviceGetName").gpu(SICK).crash()).stage();
    Run::of(sim.command("sh").args(["-c", "ulimit -f 0; exec \"$0\" list", DEVQUERY]))
        .exits(1)
        .prints("0000:5d:00.0")
        .says("nvml:1: nvmlDeviceGetName crashed");
}

#[test]
fn a_sample_keeps_what_was_read_before_a_crash() {
    let fault = Fault::on("nvmlDeviceGetPowerUsage").gpu(SICK).crash();
    let sim = Host::named("h100x4").fault(fault).stage();
    let watch = "watch nvml:1 --count 1 --format jsonl --metrics memory_total,power";
    let line = run(&sim, watch).exits(1).json();
    assert_eq!(line["metrics"]["memory_total_bytes"], 85_520_809_984_u64);
    assert_eq!(line["unavailable"]["power_watts"], "error");
}
