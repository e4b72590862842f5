//! Each form of `devquery.toml` that the release accepted.

use std::fs;
use std::process::Command;

use devquery_sim::{Host, Sim};
use serde_json::json;

use super::replay;
use crate::harness::{Run, column};

/// The GPUs of the recording `busy`, whose host is node1.example.org, by ordinal.
const UUIDS: [&str; 4] = [
    "GPU-5b0e7c1a-93d2-4f60-8a17-c2e94d6b0f35",
    "GPU-7d42a9e6-1c58-b3f7-20d9-6e81f5a3c704",
    "GPU-9c6f03b8-e47a-52d1-b6c0-18a7d93e2f46",
    "GPU-c18d5f29-60b3-7ae4-f952-4b0c27e8d1a3",
];
const FILE: &str = "devquery.toml";

/// Writes a config at `path` in the home folder, and returns the command that should find it.
fn workers(sim: &Sim, host: &str, path: &str, config: impl AsRef<[u8]>) -> Command {
    let path = sim.sysroot().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, config).unwrap();
    replay(sim, host, "workers --json")
}

#[track_caller]
fn assert_chooses(workers: &mut Command, ordinals: &[usize], case: &str) {
    let run = Run::of(workers);
    assert_eq!(run.code, 0, "{case}: {}", run.stderr);
    let (answer, uuids) = (run.json(), Vec::from_iter(ordinals.iter().map(|&at| UUIDS[at])));
    assert_eq!(answer["source"], "config", "{case}");
    assert_eq!(column(&answer["workers"], "uuid"), json!(uuids), "{case}");
}

#[test]
fn each_spelling_of_a_device_is_read() {
    let sim = Host::named("no-driver").stage();
    let texts = [
        "2",
        " 2 ",
        "cuda:2",
        "CUDA:2",
        "cuda2",
        "gpu2",
        "gpu:2",
        "/gpu:2",
        "/device:GPU:2",
        "device:GPU:2",
        "nvml:2",
        "GPU-9c6f",
        "gpu-9C6F03B8",
        UUIDS[2],
        "0000:3a:00.0",
        "00000000:3A:00.0",
        "3a:00.0",
    ];
    for device in texts.map(|text| format!("{text:?}")).into_iter().chain(["2".to_owned()]) {
        let config = format!("[hosts]\nnode1 = [{device}]");
        assert_chooses(&mut workers(&sim, "busy", FILE, config), &[2], &device);
    }
    for device in ["nvml:0:1", "MIG-a20ab57c"] {
        let config = format!("[hosts]\nh100-mig = [{device:?}]");
        let answer = Run::of(&mut workers(&sim, "mig", FILE, config)).exits(0).json();
        let slice = "MIG-a20ab57c-360c-4979-a7cf-94d7b6bcb64f";
        assert_eq!(column(&answer["workers"], "uuid"), json!([slice]), "{device}");
    }
}

#[test]
fn each_layout_and_spelling_of_a_host_is_read() {
    let sim = Host::named("no-driver").stage();
    for config in [
        "[hosts]\nnode1 = [3, 1]",
        "[hosts]\nnode1 = ['3,cuda:1']",
        "[hosts]\nnode1 = [3, 'nvml:1', 'gpu3']",
        "# Racks\n[hosts]\nnode1 = [\n  3, # The best\n  \"\"\"1\"\"\",\n]\n",
        "hosts.node1 = [3, 1]",
        "hosts = { node0 = [], node1 = [3, 1] }",
        "[hosts]\nNODE1 = [3, 1]",
        "[hosts]\n' node1 ' = [3, 1]",
        "[hosts]\n'node1.example.org' = [3, 1]",
        "[hosts]\n\"Node1.Example.Org.\" = [3, 1]",
        "[hosts]\nnode1 = [0]\n'node1.example.org' = [3, 1]",
        "[hosts]\n'node1.example.com' = [0]\nnode1 = [3, 1]",
        "[hosts]\n'nœud_2-a' = [99]\nnode1 = [3, 1]",
    ] {
        assert_chooses(&mut workers(&sim, "busy", FILE, config), &[3, 1], config);
    }
    let config = "[hosts]\n'mixed.example.org' = [0]";
    let answer = Run::of(&mut workers(&sim, "mixed", FILE, config)).exits(0).json();
    assert_eq!(answer["config"]["path"], "./devquery.toml");
    assert_eq!(answer["config"]["line"], 2);
}

#[test]
fn no_entry_means_every_device_and_an_empty_one_means_none() {
    let sim = Host::named("no-driver").stage();
    for config in ["", "# Nothing yet", "[hosts]", "[hosts]\n'node1.example.com' = [0]"] {
        let answer = Run::of(&mut workers(&sim, "busy", FILE, config)).exits(0).json();
        assert_eq!(answer["source"], "all", "{config}");
        assert_eq!(column(&answer["workers"], "uuid"), json!(UUIDS), "{config}");
    }
    Run::of(&mut workers(&sim, "busy", FILE, "[hosts]\nnode1 = []")).exits(4);
}

#[test]
fn each_encoding_is_read_up_to_a_mebibyte() {
    let sim = Host::named("no-driver").stage();
    let plain = "[hosts]\r\nnode1 = [1]\r\n";
    let marked = format!("\u{feff}{plain}");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    for (case, bytes) in [
        ("UTF-8", plain.into()),
        ("UTF-8 with a mark", marked.clone().into()),
        ("UTF-16LE", utf16(plain, u16::to_le_bytes)),
        ("UTF-16LE with a mark", utf16(&marked, u16::to_le_bytes)),
        ("UTF-16BE", utf16(plain, u16::to_be_bytes)),
        ("UTF-16BE with a mark", utf16(&marked, u16::to_be_bytes)),
        ("1 MiB", (plain.to_owned() + &"#".repeat((1 << 20) - plain.len())).into()),
    ] {
        assert_chooses(&mut workers(&sim, "busy", FILE, bytes), &[1], case);
    }
}

#[test]
fn each_place_overrides_the_one_before() {
    let sim = Host::named("no-driver").stage();
    let variables = [
        ("XDG_CONFIG_HOME", sim.sysroot().join("xdg")),
        ("DEVQUERY_CONFIG", sim.sysroot().join("named.toml")),
    ];
    for (ordinal, path, variables) in [
        (0, ".config/devquery/devquery.toml", &variables[..0]),
        (1, "xdg/devquery/devquery.toml", &variables[..1]),
        (2, FILE, &variables[..1]),
        (3, "named.toml", &variables[..]),
    ] {
        let mut workers = workers(&sim, "busy", path, format!("[hosts]\nnode1 = [{ordinal}]"));
        assert_chooses(workers.envs(variables.to_vec()), &[ordinal], path);
    }
}
