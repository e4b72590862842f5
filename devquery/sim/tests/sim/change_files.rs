//! The sysroot and the libraries of a host that changes.

use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    thread,
};

use devquery_sim::{Host, Sim};

use crate::{change::with_gpus, handle, open, read, start_nvml};

/// Everything below `folder`, by relative path.
fn walk(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.file_type().unwrap().is_dir() {
            paths.extend(walk(&entry.path()).iter().map(|path| name.join(path)));
        }
        paths.push(name);
    }
    paths
}

/// The text of each file, and the target of each link. Libraries are not text.
fn contents(sim: &Sim) -> BTreeMap<PathBuf, Option<String>> {
    let content = |path: PathBuf| match fs::read_link(&path) {
        Ok(target) => Some(format!("-> {target:?}")),
        Err(_) => fs::read_to_string(path).ok(),
    };
    let paths = walk(&sim.sysroot()).into_iter();
    paths.map(|path| (path.clone(), content(sim.sysroot().join(path)))).collect()
}

#[test]
fn the_sysroot_becomes_what_staging_would_write() {
    let sim = Host::named("no-driver").stage();
    for name in ["busy", "dgx2", "h100-mig", "wsl2", "jetson", "tpu", "no-driver"] {
        let host = Host::named(name).without_runtime();
        sim.change(&host);
        assert_eq!(contents(&sim), contents(&host.stage()), "{name}");
    }
}

#[test]
fn locks_and_unchanged_entries_are_left_alone() {
    let sim = with_gpus(&[0, 1]).stage();
    fs::create_dir(sim.sysroot().join("locks")).unwrap();
    fs::write(sim.sysroot().join("locks/gpu"), "held").unwrap();
    let files = ["locks/gpu", "dev/nvidia0", "proc/cpuinfo", "sys/bus/pci/devices/0000:18:00.0"];
    let stamps = || {
        let paths = files.iter().map(|path| sim.sysroot().join(path)).chain([sim.nvml_path()]);
        let stamps = paths.map(|path| path.symlink_metadata().unwrap());
        Vec::from_iter(stamps.map(|stamp| (stamp.ino(), stamp.modified().unwrap())))
    };
    let before = stamps();
    let node = "sys/bus/pci/devices/0000:3a:00.0/numa_node";
    sim.change(&with_gpus(&[2, 0]).file(node, "7").file("locks/other", ""));
    assert_eq!(read(&sim, node), "7");
    sim.change(&with_gpus(&[0]));
    assert_eq!(stamps(), before);
}

#[test]
fn a_reader_sees_only_whole_files() {
    let texts = ["a", "b"].map(|letter| letter.repeat(1 << 16));
    let hosts = texts.each_ref().map(|text| Host::named("no-driver").file("proc/meminfo", text));
    let sim = hosts[0].stage();
    thread::scope(|scope| {
        let writer =
            scope.spawn(|| hosts.iter().cycle().take(40).for_each(|host| sim.change(host)));
        while !writer.is_finished() {
            assert!(texts.contains(&read(&sim, "proc/meminfo")));
        }
    });
    assert_eq!(read(&sim, "proc/meminfo"), texts[1]);
}

#[test]
fn libraries_appear_where_earlier_commands_look_and_vanish_again() {
    for name in ["h100x4", "wsl2"] {
        let full = Host::named(name).runtime(12040);
        let bare = full.clone().without_nvml().without_cuda().without_runtime();
        let sim = bare.stage();
        let paths = |sim: &Sim| {
            let command = sim.command("true");
            let variables = command
                .get_envs()
                .filter(|(name, _)| name.to_str().is_some_and(|name| name.ends_with("_LIBRARY")));
            Vec::from_iter(variables.filter_map(|(_, path)| path.map(PathBuf::from)))
        };
        let absent = paths(&sim);
        assert_eq!(absent.len(), 3);

        sim.change(&full);
        assert_eq!(paths(&sim).len(), 0);
        absent.iter().for_each(|path| drop(open(path)));
        let nvml = start_nvml(&sim);
        let gpu = handle(&nvml, 0);

        sim.change(&bare);
        assert_eq!(paths(&sim), absent);
        assert!(absent.iter().all(|path| path.symlink_metadata().is_err()));
        assert_eq!(walk(&sim.library_dir()).len(), 0);
        assert_eq!(handle(&nvml, 0), gpu);
    }
}
