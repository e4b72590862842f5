//! Which core and cache a program takes, and the modes of what it stages.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::Command,
};

use devquery_sim::Host;
use tempfile::TempDir;

use crate::processes::CLIENT;

const PROGRAM: &str = env!("CARGO_BIN_EXE_devquery-sim");

/// The command in a target folder of its own, with its core under a hashed name.
struct Moved(TempDir);

impl Moved {
    fn new() -> Self {
        let moved = Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        fs::create_dir(moved.path("deps")).unwrap();
        // After a copy, another thread's child could still have the file open for writing.
        fs::hard_link(PROGRAM, moved.path("devquery-sim")).unwrap();
        let sim = Host::named("no-driver").stage();
        let files = sim.sysroot().parent().unwrap().read_dir().unwrap();
        let mut paths = files.map(|entry| entry.unwrap().path());
        let core = paths.find(|path| path.extension().is_some_and(|end| end == "so")).unwrap();
        fs::copy(core, moved.path("deps/libdevquery_sim-1.so")).unwrap();
        moved
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// What the C client prints, or else why it was not run.
    fn run_client(&self, prepare: impl FnOnce(&mut Command) -> &mut Command) -> String {
        let mut command = Command::new(self.path("devquery-sim"));
        let output = prepare(command.args(["mixed", "--"]).arg(&*CLIENT)).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }
}

#[test]
fn newer_cores_of_other_builds_are_passed_over() {
    let moved = Moved::new();
    for name in ["deps/libdevquery_sim.so", "deps/libdevquery_sim-2.so"] {
        fs::write(moved.path(name), "devquery_sim_stamp_0000000000000000").unwrap();
    }
    assert_eq!(moved.run_client(|command| command), "0: a1 08");
}

#[test]
fn the_cache_is_used_unless_others_can_write_to_it() {
    let moved = Moved::new();
    let run_without_compiler = || moved.run_client(|command| command.env("PATH", "/absent"));
    assert_eq!(moved.run_client(|command| command), "0: a1 08");
    assert_eq!(run_without_compiler(), "0: a1 08");

    let cache = moved.path("deps/devquery-sim-shims");
    fs::set_permissions(&cache, Permissions::from_mode(0o775)).unwrap();
    for shim in cache.read_dir().unwrap() {
        fs::write(shim.unwrap().path(), "spoilt").unwrap();
    }
    assert_eq!(moved.run_client(|command| command), "0: a1 08");
}

#[test]
fn the_temporary_folder_may_be_relative_but_have_no_colon() {
    let moved = Moved::new();
    for (name, printed) in [("a b", "0: a1 08"), ("a:b", "which has a colon; set TMPDIR")] {
        fs::create_dir(moved.path(name)).unwrap();
        let output = moved.run_client(|command| command.current_dir(&moved.0).env("TMPDIR", name));
        assert!(output.contains(printed), "{output}");
    }
}

#[test]
fn modes_do_not_depend_on_the_umask() {
    let print = r#"cd "$DEVQUERY_SYSROOT" && stat -c %a ../.. .. ../ledger ../lib ../lib/libcuda.so.1 \
        . dev/nvidia0 proc/driver proc/cpuinfo"#;
    for umask in ["000", "077"] {
        let script = format!(r#"umask {umask}; exec "$0" mixed -- sh -c "$1""#);
        let output = Command::new("sh").args(["-c", &script, PROGRAM, print]).output().unwrap();
        let modes = String::from_utf8(output.stdout).unwrap().replace('\n', " ");
        assert_eq!(modes, "711 755 666 755 644 1777 666 755 644 ");
    }
}
