//! The PCI trees, CPUs and NUMA nodes are those in hwloc's descriptions of the real hosts.

use std::fs;

use devquery::{Inventory, Link, Mode, Reading, Reason, Severity};
use devquery_sim::{Fault, Host, Sim};

use crate::query;

fn topology(sim: &Sim) -> Inventory {
    query(sim).mode(Mode::InProcess).topology().run()
}

fn row(inventory: &Inventory, from: usize) -> String {
    let links = inventory.gpus.iter().map(|to| inventory.link(&inventory.gpus[from], to));
    links.map(|link| link.to_string()).collect::<Vec<_>>().join(" ")
}

fn place(inventory: &Inventory, gpu: usize) -> String {
    let gpu = &inventory.gpus[gpu];
    format!("{} {} {}", gpu.numa_node, gpu.cpus, gpu.allowed_cpus)
}

fn write_attribute(sim: &Sim, gpu: usize, name: &str, text: &str) {
    let address = &sim.host().gpus[gpu].pci_address;
    fs::write(sim.sysroot().join(format!("sys/bus/pci/devices/{address}/{name}")), text).unwrap();
}

#[test]
fn nvml_and_sysfs_each_give_paths_cpus_and_nodes() {
    let host = || Host::named("g4dn-metal");
    let without_sysfs = host().stage();
    fs::remove_dir_all(without_sysfs.sysroot().join("sys/bus")).unwrap();
    for sim in [without_sysfs, host().without_nvml().stage()] {
        let inventory = topology(&sim);
        assert_eq!(row(&inventory, 0), "X PHB NODE NODE SYS SYS SYS SYS");
        assert_eq!(row(&inventory, 6), "SYS SYS SYS SYS NODE NODE X PHB");
        assert_eq!(place(&inventory, 0), "0 0-23,48-71 0-23,48-71");
        assert_eq!(place(&inventory, 7), "1 24-47,72-95 24-47,72-95");
        assert_eq!(inventory.problems, []);
    }
}

#[test]
fn nvlinks_count_directly_and_through_switches_but_not_to_a_cpu() {
    let no_kinds = |host: Host| host.without_symbol("nvmlDeviceGetNvLinkRemoteDeviceType");
    for (host, expected) in [
        (Host::named("lassen"), "X NV3 SYS SYS".to_owned()),
        (no_kinds(Host::named("lassen")), "X NV3 SYS SYS".to_owned()),
        (Host::named("h100x8"), format!("X{}", " NV18".repeat(7))),
        (Host::named("dgx2"), format!("X{}", " NV6".repeat(15))),
        (no_kinds(Host::named("dgx2")), format!("X{}", " NV6".repeat(15))),
    ] {
        assert_eq!(row(&topology(&host.stage()), 0), expected);
    }
}

#[test]
fn nested_switches_give_the_same_paths_by_both_routes() {
    let by_sysfs = topology(&Host::named("dgx2").without_nvml().stage());
    assert_eq!(row(&by_sysfs, 0), format!("X PIX PXB PXB NODE NODE NODE NODE{}", " SYS".repeat(8)));
    let by_nvml = topology(&Host::named("dgx2").stage());
    for (ours, theirs) in by_nvml.gpus.iter().zip(&by_sysfs.gpus) {
        assert_eq!(ours.pcie_paths, theirs.pcie_paths);
    }
}

#[test]
fn a_saved_inventory_answers_alike() {
    let live = topology(&Host::named("lassen").stage());
    let saved: Inventory = serde_json::from_str(&serde_json::to_string(&live).unwrap()).unwrap();
    assert_eq!(saved, live);
    assert_eq!(saved.link(&live.gpus[2], &live.gpus[3]), Reading::Value(Link::Nvlink(3)));
    assert_eq!(saved.link(&live.gpus[2], &saved.gpus[2]), Reading::Value(Link::Same));
}

#[test]
fn nothing_is_read_unless_asked() {
    let sim = Host::named("lassen").stage();
    let inventory = query(&sim).run();
    assert_eq!(inventory.gpus[0].cpus, Reading::NotAsked);
    assert_eq!(inventory.link(&inventory.gpus[0], &inventory.gpus[1]), Reading::NotAsked);
    assert_eq!(sim.calls("nvmlDeviceGetNvLink*") + sim.calls("nvmlDeviceGetTopology*"), 0);
}

#[test]
fn a_lost_gpu_is_left_alone() {
    let lost = Fault::on("nvmlDeviceGetTemperature*").gpu(3).code(15);
    let sim = Host::named("lassen").fault(lost).stage();
    let inventory = topology(&sim);
    assert_eq!(row(&inventory, 0), "X NV3 SYS [gpu lost]");
    assert_eq!(sim.calls("nvmlDeviceGetTopologyCommonAncestor"), 3);
    let log = sim.call_log();
    assert!(!log.iter().any(|calls| calls.gpu == Some(3) && calls.function.contains("NvLink")));
}

#[test]
fn unread_nvlinks_are_not_taken_for_none() {
    let broken = Fault::on("nvmlDeviceGetNvLinkState").gpu(1).code(999);
    let inventory = topology(&Host::named("lassen").fault(broken).stage());
    assert_eq!(row(&inventory, 0), "X [error] SYS SYS");
    assert_eq!(inventory.severity(), Some(Severity::Partial));
}

#[test]
fn unknown_stays_unknown_and_only_allowed_cpus_are_offered() {
    let sim = Host::named("g4dn-metal").without_nvml().stage();
    fs::write(sim.sysroot().join("proc/self/status"), "Cpus_allowed_list:\t2,20-23\n").unwrap();
    write_attribute(&sim, 1, "local_cpulist", "\n");
    write_attribute(&sim, 2, "numa_node", "-1\n");
    let inventory = topology(&sim);
    assert_eq!(place(&inventory, 0), "0 0-23,48-71 2,20-23");
    assert_eq!(place(&inventory, 1), "0  ");
    assert_eq!(place(&inventory, 4), "1 24-47,72-95 ");
    assert_eq!(inventory.gpus[2].numa_node, Reading::Unavailable(Reason::NotSupported));
    assert!(row(&inventory, 0).starts_with("X PHB [not supported] NODE"));
}

#[test]
fn nvml_gives_cpus_beyond_1024() {
    let mut host = Host::named("mixed");
    host.cpu.logical_cores = 2048;
    host.gpus[0].local_cpus = Some("63-64,1500-2047".to_owned());
    let sim = host.stage();
    let device = crate::start_nvml(&sim).device(devquery::NvmlIndex(0)).unwrap();
    assert_eq!(device.cpus().unwrap().to_string(), "63-64,1500-2047");
}
