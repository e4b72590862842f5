//! Long-running commands on a host that changes.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use devquery_sim::{Fault, Host};

use crate::background::{Running, Server, eventually};
use crate::harness::{command, run};
use crate::serve::values;

#[track_caller]
fn scrape_until(server: &Server, name: &str, is_it: impl Fn(&[f64]) -> bool) -> String {
    eventually(|| Some(server.scrape()).filter(|page| is_it(&values(page, name))))
}

#[test]
fn serve_shows_slices_that_are_made_and_drops_those_that_are_destroyed() {
    let sliced = Host::named("h100-mig");
    let mut empty = sliced.clone();
    empty.gpus[0].processes.clear();
    empty.gpus[0].mig.as_mut().unwrap().slices.clear();
    let sim = empty.stage();
    let server = Server::devquery(&sim, "--metrics memory_total");
    assert_eq!(values(&server.scrape(), "device_up"), [1.0]);
    sim.change(&sliced);
    scrape_until(&server, "device_up", |up| up == [1.0; 5]);
    sim.change(&empty);
    scrape_until(&server, "device_up", |up| up == [1.0]);
}

#[test]
fn watch_gives_a_gpu_its_new_number() {
    let mut host = Host::named("h100x4");
    let sim = host.stage();
    let mut watch = command(&sim, "watch --interval 100ms --metrics temperature");
    let mut watch = Running::start(watch.stdout(Stdio::piped()).stderr(Stdio::null()));
    let mut rows =
        BufReader::new(watch.0.stdout.take().unwrap()).lines().map(Result::unwrap).take(2400);
    assert!(rows.any(|row| row.contains(&format!("{},nvml:3,", host.gpus[3].uuid))));
    host.gpus.remove(0);
    sim.change(&host);
    assert!(
        rows.any(
            |row| row.contains(&format!("{},nvml:2,", host.gpus[2].uuid)) && row.ends_with(",ok")
        )
    );
}

#[test]
fn serve_tries_nvml_again_when_only_cuda_started() {
    let sim = Host::named("h100x4").fault(Fault::on("nvmlInit*").code(9).times(1)).stage();
    let server = Server::devquery(&sim, "--metrics temperature");
    scrape_until(&server, "temperature_celsius", |readings| readings.len() == 4);
}

#[test]
fn serve_tries_cuda_again_and_leaves_nvml_running_meanwhile() {
    let sim = Host::named("mixed").fault(Fault::on("cuInit").code(802)).stage();
    let server = Server::devquery(&sim, "--metrics temperature");
    let page = scrape_until(&server, "driver_up", |_| sim.calls("cuInit") > 3);
    assert_eq!((values(&page, "driver_up"), sim.calls("nvmlInit*")), (vec![0.0], 1));
    sim.heal();
    scrape_until(&server, "driver_up", |up| up == [1.0]);
}

#[test]
fn serve_finds_a_driver_that_is_installed_later() {
    let sim = Host::named("no-driver").stage();
    let server = Server::devquery(&sim, "--metrics temperature");
    assert_eq!(values(&server.scrape(), "gpus"), [0.0]);
    sim.change(&Host::named("h100x4"));
    scrape_until(&server, "device_up", |up| up == [1.0; 4]);
}

#[test]
fn serve_does_not_restart_nvml_on_a_host_that_stays_as_it_is() {
    let sim = Host::named("nvml-only").stage();
    let server = Server::devquery(&sim, "");
    scrape_until(&server, "driver_up", |_| sim.calls("nvmlDeviceGetCount*") > 2);
    assert_eq!(sim.calls("nvmlInit*"), 1);
}

#[test]
fn a_waiting_job_bears_one_slow_call() {
    let slow = Fault::on("nvmlDeviceGetMemoryInfo*")
        .gpu(1)
        .delay(Duration::from_secs(3))
        .after(2)
        .times(1);
    let mut host = Host::named("h100x4").replicated(2).fault(slow);
    host.gpus[0].utilization.as_mut().unwrap().gpu_percent = 100;
    let sim = host.stage();
    let mut job = command(&sim, "run --timeout 1s --wait -n 2 -- true");
    let mut job = Running::start(job.stderr(Stdio::null()));
    let about_it = || -> u64 {
        let calls = sim.call_log().into_iter().filter(|call| call.gpu == Some(1));
        calls.filter(|call| call.function.contains("MemoryInfo")).map(|call| call.count).sum()
    };
    eventually(|| (about_it() > 4 || job.0.try_wait().unwrap().is_some()).then_some(()));
    host.gpus[0].utilization.as_mut().unwrap().gpu_percent = 0;
    sim.change(&host);
    assert_eq!(eventually(|| job.0.try_wait().unwrap()).code(), Some(0));
}

#[test]
fn a_gpu_that_cannot_be_identified_is_reported_by_a_sample_of_no_metrics() {
    for (code, exit) in [(15, 15), (999, 255)] {
        let sim = Host::named("h100x4").fault(Fault::on("nvmlDevice*").gpu(1).code(code)).stage();
        for command in ["smi -L", "smi --query-gpu=index,name"] {
            let stderr = run(&sim, command).exits(exit).stderr;
            assert_eq!(stderr.matches("nvml:1: nvmlDeviceGetHandleByIndex").count(), 1);
        }
        run(&sim, "smi -L -i 0").exits(0);
    }
}

#[test]
fn a_gpu_that_hung_while_it_was_listed_gets_the_rest_of_its_identity() {
    let hang = Fault::on("nvmlDeviceGetName").gpu(1).hang().times(1);
    let sim = Host::named("h100x4").fault(hang).stage();
    let server = Server::devquery(&sim, "--timeout 1s --metrics temperature");
    eventually(|| server.scrape().contains(r#"nvml_index="1",minor="1""#).then_some(()));
}

#[test]
fn the_driver_is_down_while_nvml_does_not_start_in_a_new_helper() {
    let host = Host::named("h100x4");
    let sim = host.stage();
    let server = Server::devquery(&sim, "--metrics temperature");
    assert_eq!(values(&server.scrape(), "driver_up"), [1.0]);
    let crash = Fault::on("nvmlDeviceGetTemperature*").crash().times(1);
    sim.change(&host.clone().fault(crash).fault(Fault::on("nvmlInit*").code(18)));
    scrape_until(&server, "driver_up", |up| up == [0.0]);
    sim.change(&host);
    scrape_until(&server, "temperature_celsius", |readings| readings.len() == 4);
}

#[test]
fn a_loop_of_smi_stays_with_its_gpu_when_the_index_changes() {
    let mut host = Host::named("h100x4");
    let sim = host.stage();
    let mut smi = command(&sim, "smi -i 1 --query-gpu=index,uuid --format=csv,noheader -lms 100");
    let mut smi = Running::start(smi.stdout(Stdio::piped()).stderr(Stdio::null()));
    let mut rows =
        BufReader::new(smi.0.stdout.take().unwrap()).lines().map(Result::unwrap).take(600);
    let uuid = host.gpus[1].uuid.clone();
    let first = rows.next().unwrap();
    assert_eq!(first, format!("1, {uuid}"));
    host.gpus.remove(0);
    sim.change(&host);
    assert_eq!(rows.find(|row| *row != first), Some(format!("0, {uuid}")));
}
