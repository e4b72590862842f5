use devquery_sim::Host;
use serde_json::json;

use crate::harness::{column, command, run};

#[test]
fn the_table_shows_every_numbering() {
    let sim = Host::named("mixed").stage();
    let listed = run(&sim, "list").exits(0);
    assert_eq!((run(&sim, "").stdout, listed.stderr.as_str()), (listed.stdout.clone(), ""));
    insta::assert_snapshot!(listed.stdout);
}

#[test]
fn type_needs_no_command_and_suits_no_other() {
    let sim = Host::named("mixed").stage();
    let listed = run(&sim, "list --type gpu").exits(0).prints("NVIDIA L40S").stdout;
    assert!(!listed.contains("CPU"));
    for arguments in ["--type gpu", "--type=GPU", "--type gpu list"] {
        assert_eq!(run(&sim, arguments).exits(0).stdout, listed, "{arguments}");
    }
    run(&sim, "--type fpga").exits(2).says("cpu, gpu, tpu");
    run(&sim, "--type gpu list --type cpu").exits(2).says("twice");
    run(&sim, "--type gpu count").exits(2).says("only with 'list'");
    run(&sim, "--type gpu run true").exits(125).says("only with 'list'");
}

#[test]
fn json_keeps_the_numberings_apart() {
    let json = run(&Host::named("permuted-minors").stage(), "list --json").exits(0).json();
    assert_eq!(json["schema"], 1);
    assert_eq!(json["driver"]["version"], "550.127.05");
    assert_eq!(json["driver"]["cuda_version"], "12.4");
    assert_eq!(column(&json["gpus"], "minor"), json!([3, 2, 1, 0, 7, 6, 5, 4]));
    assert_eq!(column(&json["gpus"], "cuda_ordinal"), json!([0, 1, 2, 3, 4, 5, 6, 7]));
    assert_eq!(json["gpus"][0].get("cuda"), None, "properties were not asked for");
}

#[test]
fn an_unsupported_reading_is_null_with_its_reason() {
    let json = run(&Host::named("old-driver").stage(), "--json").exits(0).json();
    assert_eq!(json["gpus"][0]["metrics"].get("gpu_utilization_percent"), Some(&json!(null)));
    assert_eq!(json["gpus"][0]["unavailable"]["gpu_utilization_percent"], "not_supported");
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let name = "A\u{1b}[2J\n\u{9b}B\u{202e}";
    let mut host = Host::named("mixed");
    host.gpus[0].name = name.to_owned();
    let sim = host.stage();
    for arguments in ["list", "show -v"] {
        run(&sim, arguments).exits(0).prints(r"A\u{1b}[2J\n\u{9b}B\u{202e}");
    }
    let output = run(&sim, "list --json");
    assert_eq!(output.json()["gpus"][0]["name"], name);
    assert!(output.stdout.is_ascii());
}

#[test]
fn the_demo_is_marked_and_touches_no_driver() {
    let sim = Host::named("h100x8").stage();
    run(&sim, "--demo").exits(0).prints("Demo: ").prints("NVIDIA L40S");
    assert_eq!(run(&sim, "show --demo --json").json()["demo"], true);
    assert_eq!(sim.calls("nvmlInit*") + sim.calls("cuInit"), 0);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sim = Host::named("h100x8").stage();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(&sim, "show -v").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}
