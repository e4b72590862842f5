//! Masks, order, and when the driver is asked.

use devquery_sim::{Fault, Host};
use serde_json::json;

use crate::harness::{Run, column, command, run};

#[test]
fn like_gpus_are_predicted_until_verify_is_given() {
    let sim = Host::named("h100x4").stage();
    for (flag, source, inits) in [("", "predicted", 0), ("--verify", "driver", 1)] {
        let json =
            Run::of(command(&sim, &format!("--json {flag}")).env("CUDA_VISIBLE_DEVICES", "2,1"))
                .exits(0)
                .json();
        assert_eq!(column(&json["gpus"], "cuda_ordinal"), json!([null, 1, 0, null]));
        assert_eq!(
            column(&json["gpus"], "ordinal_source"),
            json!([source, source, source, source])
        );
        assert_eq!(json["gpus"][0]["hidden_reason"], "not_in_mask");
        assert_eq!(sim.calls("cuInit"), inits);
    }
}

#[test]
fn the_driver_is_asked_wherever_a_prediction_is_unsafe() {
    for (host, variable, value, count, inits) in [
        ("h100x4", "CUDA_VISIBLE_DEVICES", "0,2,-1,1", "2\n", 0),
        ("h100x4", "CUDA_VISIBLE_DEVICES", "", "0\n", 0),
        ("h100x4", "CUDA_VISIBLE_DEVICES", "0, 1", "2\n", 1),
        ("h100x4", "CUDA_VISIBLE_DEVICES", "0,0", "0\n", 1),
        ("h100x4", "CUDA_MPS_PIPE_DIRECTORY", "/tmp/mps", "4\n", 1),
        ("mixed", "CUDA_DEVICE_ORDER", "FASTEST_FIRST", "2\n", 1),
        ("mixed", "CUDA_DEVICE_ORDER", "PCI_BUS_ID", "2\n", 0),
        ("h100-mig", "CUDA_DEVICE_ORDER", "PCI_BUS_ID", "4\n", 1),
        ("jetson", "CUDA_DEVICE_ORDER", "PCI_BUS_ID", "1\n", 1),
        ("no-driver", "CUDA_VISIBLE_DEVICES", "0", "0\n", 0),
    ] {
        let sim = Host::named(host).stage();
        let output = Run::of(command(&sim, "count").env(variable, value)).exits(0);
        assert_eq!(
            (output.stdout.as_str(), sim.calls("cuInit")),
            (count, inits),
            "{host} {value:?}"
        );
    }
}

#[test]
fn a_broken_driver_gives_no_count() {
    let sim = Host::named("h100x4").fault(Fault::on("cuInit").code(802)).stage();
    assert_eq!(run(&sim, "count --verify").exits(3).says("cuInit").stdout, "");
    assert_eq!(run(&sim, "count --verify --json").exits(3).json()["count"], json!(null));
}

#[test]
fn the_entry_that_cuts_a_mask_is_named() {
    let output = run(&Host::named("h100x4").stage(), "list --mask 0,two,1").exits(0);
    insta::assert_snapshot!(output.says(r#"entry 2 of CUDA_VISIBLE_DEVICES, "two""#).stdout);
}

#[test]
fn show_takes_ordinals_under_the_mask_and_reads_only_that_gpu() {
    let sim = Host::named("permuted-minors").stage();
    let json = run(&sim, "show 1 --mask 7,5 --json").exits(0).json();
    assert_eq!(column(&json["gpus"], "nvml_index"), json!([5]));
    assert_eq!((sim.calls("nvmlDeviceGetMemoryInfo*"), sim.calls("cuInit")), (1, 1));
}

#[test]
fn show_of_a_hidden_gpu_asks_behind_the_mask() {
    let json = run(&Host::named("mixed").stage(), "show nvml:0 --mask 0 --json").exits(0).json();
    assert_eq!(
        (&json["gpus"][0]["visibility"], &json["gpus"][0]["cuda"]["multiprocessor_count"]),
        (&json!("hidden"), &json!(46))
    );
}

#[test]
fn a_wrong_device_lists_the_candidates() {
    let sim = Host::named("mixed").stage();
    assert_eq!(
        run(&sim, "show 0,cuda:7")
            .exits(4)
            .says("cuda:7 matches no device")
            .says("cuda:1  nvml:0  GPU-7f15")
            .stdout,
        ""
    );
    let stderr = run(&sim, "ps cuda:7,cuda:8").exits(4).stderr;
    assert_eq!(stderr.matches("matches no device").count(), 1, "{stderr}");
    run(&sim, "show banana").exits(2).says("is not a device");
}

#[test]
fn the_demo_takes_a_mask_and_not_the_environment_s() {
    let sim = Host::named("no-driver").stage();
    assert_eq!(
        Run::of(command(&sim, "count --demo").env("CUDA_VISIBLE_DEVICES", "")).says("Demo").stdout,
        "2\n"
    );
    assert_eq!(
        column(&run(&sim, "--demo --mask 1 --json").json()["gpus"], "cuda_ordinal"),
        json!([0, null])
    );
}
