//! A host on which no thread or process can be started.

use devquery_sim::{Fault, Host};

use crate::background::{Server, children, eventually, status};
use crate::harness::{DEVQUERY, Run, command};
use crate::serve::values;

/// No thread can have a stack this large.
const NO_THREADS: (&str, &str) = ("RUST_MIN_STACK", "1000000000000000000");

#[test]
fn serve_says_that_it_has_no_thread() {
    let sim = Host::named("mixed").stage();
    Run::of(command(&sim, "serve --listen 127.0.0.1:0").envs([NO_THREADS]))
        .exits(1)
        .says("cannot start a thread to sample in");
}

#[test]
fn watch_tries_a_failed_gpu_again_without_a_thread() {
    let crash = Fault::on("nvmlDeviceGetTemperature*").gpu(1).crash().times(1);
    let sim = Host::named("mixed").fault(crash).stage();
    let watch = "watch nvml:1 --metrics temperature --interval 100ms --count 10";
    let output = Run::of(command(&sim, watch).envs([NO_THREADS])).exits(1);
    assert!(output.stdout.ends_with(",ok\n"), "{output:?}");
}

#[test]
fn with_no_descriptor_for_a_helper_each_command_says_so() {
    let sim = Host::named("mixed").stage();
    for (arguments, exit) in
        [("list", 1), ("count", 1), ("watch --count 1", 1), ("run -- true", 125)]
    {
        let script = format!("ulimit -n 4; exec \"$0\" {arguments}");
        Run::of(sim.command("sh").args(["-c", &script, DEVQUERY]))
            .exits(exit)
            .says("Too many open files");
    }
}

#[test]
fn a_helper_that_is_killed_between_samples_is_replaced_without_a_failure() {
    let sim = Host::named("h100x4").stage();
    let server = Server::devquery(&sim, "--metrics temperature");
    server.scrape();
    let [helper] = children(server.process.0.id())[..] else { panic!() };
    let pid = rustix::process::Pid::from_raw(helper as i32).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
    let threads = || std::fs::read_dir(format!("/proc/{helper}/task")).map_or(0, Iterator::count);
    eventually(|| (status(helper, "State")? == "Z" && threads() == 1).then_some(()));
    assert_eq!(values(&server.scrape(), "device_up"), [1.0; 4]);
}
