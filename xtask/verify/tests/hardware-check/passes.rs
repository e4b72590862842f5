//! Hosts on which devquery is right.

use devquery::Inventory;
use devquery_sim::Host;

use crate::harness::Rehearsal;
use crate::smi;

#[test]
fn a_healthy_host_passes_untouched_and_unnamed() {
    let mut host = Host::named("busy");
    host.name = "node7.example.org".into();
    host.gpus[0].serial = Some("1650000000017".into());
    let mut rehearsal = Rehearsal::on(&host).with_smi(&smi::xml(&host));
    // The user's mask plays no part. Errors repeat the benchmarks' path.
    rehearsal.command.env("CUDA_VISIBLE_DEVICES", "").env("USER", "mallory");
    rehearsal.command.env("HARDWARE_CHECK_BENCHES", "/scratch/mallory/node7/latency");
    let run = rehearsal.run();
    run.assert(
        0,
        &[
            "| nvidia-smi | passed | 38 values",
            "| Properties | passed |",
            "| Fork safety | passed | 4 forks: 3 agree, 1 observed |",
            "should spoil CUDA) | 3 | 0 | observed |",
            "| Masks | passed | 41 masks: 40 agree, 1 observed |",
            // The simulator follows nvitop here, and devquery PyTorch.
            r#"| "U0, U1" | nvml:0 | undocumented_mask | nvml:0, nvml:1 | 0 | observed |"#,
            r#"| "U2,U0" | nvml:2, nvml:0 | none | nvml:2, nvml:0 | 0 | passed |"#,
            r#"| "0,0" | none | undocumented_mask | none | 101 | passed |"#,
            "GPUs of one model keep PCI order",
            "cudaGetDeviceProperties writes up to byte 1008",
            "| Benchmarks | not run | /scratch/USER/HOST/latency was not found |",
        ],
    );
    assert_eq!(
        rehearsal.sim.calls("cuCtxCreate*") + rehearsal.sim.calls("cuDevicePrimaryCtxRetain"),
        0
    );

    let uuids = host.gpus.iter().map(|gpu| gpu.uuid.to_string()[4..12].to_owned());
    let serials = host.gpus.iter().filter_map(|gpu| gpu.serial.clone());
    let users = host.users.keys().map(|user| format!("\"{user}\""));
    let everything = (run.terminal + &run.report).to_lowercase();
    for secret in uuids.chain(serials).chain(users).chain(["node7".into(), "mallory".into()]) {
        assert!(!everything.contains(&secret), "{secret} is in the report");
    }
    let json = run.report.split("```json").nth(1).unwrap().trim_end_matches(['`', '\n']);
    assert_eq!(Inventory::from_reader(json.as_bytes()).unwrap().count(), Ok(4));
}

#[test]
fn what_a_host_lacks_is_not_run() {
    Rehearsal::on(&Host::named("wsl2")).run().assert(
        0,
        &[
            "| nvidia-smi | not run | nvidia-smi was not found |",
            "| Properties | not run |",
            "| Masks | passed | 41 masks: 33 agree, 8 not run |",
            r#"| "0;1" |  |  |  |  | not run: needs two devices |"#,
            r#"| "+0" | nvml:0 |"#,
            "| UUIDs under MIG | not run: CUDA lists no MIG slice |",
        ],
    );
}

#[test]
fn slices_add_masks_and_observations() {
    Rehearsal::on(&Host::named("h100-mig")).run().assert(
        0,
        &[
            "43 masks: 42 agree, 1 observed",
            "cuDeviceGetUuid_v2 names nvml:0:1; cuDeviceGetUuid names nvml:0;",
        ],
    );
}

#[test]
fn an_old_slice_is_named_only_whole() {
    let row = r#"| "P0" | none | mig | none | 100 | passed |"#;
    Rehearsal::on(&Host::named("a100-mig-old")).run().assert(0, &[row]);
}

#[test]
fn an_estimate_of_shared_memory_agrees_with_no_figure() {
    let host = Host::named("unified-memory");
    Rehearsal::on(&host).with_smi(&smi::xml(&host)).run().assert(0, &["| nvidia-smi | passed |"]);
}

#[test]
fn every_getter_is_called_and_no_setter() {
    // The pattern's text is no address, and it has more events than the one that is asked for.
    let host = Host::patterned()
        .answer("nvmlVgpuInstanceGetGpuPciId.vgpuPciId", "00000000:02:00.0")
        .answer("nvmlSystemEventSetWait.dataSize", 1)
        .answer("nvmlSystemEventSetWait.numEvent", 1);
    let mut rehearsal = Rehearsal::on(&host);
    rehearsal.run().assert(0, &["| Getters | observed |", "0 misread"]);
    let called = rehearsal.sim.call_log().into_iter().map(|call| call.function);
    let called: std::collections::BTreeSet<_> =
        called.filter(|name| name.starts_with("nvml")).collect();
    assert!(called.len() > 250, "{}", called.len());
    let verbs = [
        "Set", "Reset", "Clear", "Create", "Destroy", "Remove", "Modify", "Discover", "Update",
        "Activate", "Write", "Freeze", "Lock", "Unload", "Setup",
    ];
    // An event set, or a set of GPUs, is a noun. Making the first changes nothing outside the process.
    let changes = |name: &&str| {
        let name = name.replace("EventSetCreate", "").replace("EventSet", "").replace("GpuSet", "");
        let is_word =
            |(at, verb): (usize, &str)| !name[at + verb.len()..].starts_with(char::is_lowercase);
        verbs.iter().any(|verb| name.match_indices(verb).any(is_word))
    };
    assert_eq!(Vec::from_iter(called.into_iter().filter(changes)), [""; 0]);
}
