use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Output, Stdio},
};

fn run(host: &str, command: &[&str]) -> Output {
    let mut sim = Command::new(env!("CARGO_BIN_EXE_devquery-sim"));
    sim.env("CUDA_VISIBLE_DEVICES", "0").args([host, "--"]).args(command).output().unwrap()
}

#[test]
fn the_status_is_passed_on_and_the_folder_removed() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/hosts/mixed.toml");
    let print = r#"[ -d "$DEVQUERY_SYSROOT" -a -z "$CUDA_VISIBLE_DEVICES" ] && printf %s "$DEVQUERY_SYSROOT""#;
    for (host, ending, code) in [
        ("h100x8", "exit 7", 7),
        (file, "true", 0),
        ("no-driver", "kill $PPID; exec sleep 60", 143),
    ] {
        let output = run(host, &["sh", "-c", &format!("{print}; {ending}")]);
        assert_eq!(output.status.code(), Some(code));
        let root = String::from_utf8(output.stdout).unwrap();
        assert!(!Path::new(&root).parent().unwrap().exists());
    }
}

#[test]
fn failures_name_their_cause() {
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    for (host, program, code, cause) in [
        ("h200", "true", 2, "h100x4, h100x8, jetson"),
        (manifest, "true", 2, "cannot load the host file"),
        ("mixed", "./absent", 127, "cannot run \"./absent\""),
    ] {
        let output = run(host, &[program]);
        assert_eq!(output.status.code(), Some(code));
        assert!(String::from_utf8(output.stderr).unwrap().contains(cause));
    }
}

#[test]
fn a_followed_file_is_applied_when_saved_and_a_bad_one_ignored() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("host.toml");
    let text = include_str!("../../hosts/mixed.toml");
    fs::write(&file, text).unwrap();
    let script = r#"cd "$DEVQUERY_SYSROOT/proc/sys/kernel"; echo started >&2; read _
        cat hostname >&2; until grep -qx renamed hostname; do sleep 0.01; done"#;
    let mut sim = Command::new(env!("CARGO_BIN_EXE_devquery-sim"));
    sim.arg("--follow").arg(&file).args(["--", "timeout", "60", "sh", "-c", script]);
    let mut sim = sim.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(sim.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "started");

    fs::write(&file, format!("colour = 1\n{text}")).unwrap();
    let report = lines.next().unwrap();
    assert!(report.contains("ignoring the host file") && report.contains("colour"), "{report}");
    drop(sim.stdin.take());
    assert!(lines.any(|line| line == "mixed"));

    fs::write(&file, text.replacen("name = \"mixed\"", "name = \"renamed\"", 1)).unwrap();
    assert_eq!(sim.wait().unwrap().code(), Some(0));
}

#[test]
fn a_built_in_host_cannot_be_followed() {
    let mut sim = Command::new(env!("CARGO_BIN_EXE_devquery-sim"));
    let output = sim.args(["--follow", "busy", "--", "true"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("--follow needs a file"));
}
