//! nvidia-smi's commands beside `-q -x`.

use devquery_sim::Host;

use crate::harness::Rehearsal;
use crate::smi;

const FIXED: &str =
    "--query-gpu=name,uuid,pci.bus_id,pci.device_id,pci.sub_device_id,vbios_version --format=csv";

/// Four GPUs on NVSwitches, with these links and this compute capability printed for the last.
fn rehearse(links: usize, capability: &str) -> Rehearsal {
    let mut host = Host::named("busy").without_cuda();
    let [mut listing, mut nvlink, mut fixed] = ["", "", "a, b, c, d, e, f\n"].map(String::from);
    let mut matrix = String::from(
        "\t\x1b[4mGPU0\tGPU1\tGPU2\tGPU3\tNIC0\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\x1b[0m\n",
    );
    for (index, gpu) in host.gpus.iter_mut().enumerate() {
        (gpu.local_cpus, gpu.numa_node) = (Some("4-7,12".into()), Some(1));
        let (links, name, uuid) = (if index == 3 { links } else { 18 }, &gpu.name, &gpu.uuid);
        let heading = format!("GPU {index}: {name} (UUID: {uuid})\n");
        listing += &heading;
        nvlink +=
            &(heading + &"\t Link 0: 26.562 GB/s\n".repeat(links) + "\t Link 18: <inactive>\n");
        let mut cells = vec![format!("NV{links}"); 4];
        cells[index] = " X ".into();
        matrix += &format!("GPU{index}\t{}\tSYS\t4-7,12\t1\t\tN/A\n", cells.join("\t"));
        let address = format!("0000{}", gpu.pci_address).to_uppercase();
        fixed += &format!("{name}, {uuid}, {address}, 0x233010DE, [N/A], {}\n", gpu.vbios);
    }
    let capabilities = format!("compute_cap\n9.0\n9.0\n9.0\n{capability}\n");
    Rehearsal::on(&host)
        .with_smi(&smi::xml(&host))
        .answering("-L", &listing)
        .answering("topo -m", &matrix)
        .answering("nvlink -s", &nvlink)
        .answering("--query-gpu=compute_cap --format=csv", &capabilities)
        .answering(FIXED, &fixed)
}

#[test]
fn each_command_is_compared_and_the_rest_is_named() {
    let run = rehearse(18, "9.0").run();
    let rows = [
        "| -L | 9 values: 0 differ |",
        "| topo -m | 20 values: 0 differ |",
        "| nvlink -s | 4 values: 0 differ |",
        "compute_cap --format=csv | 5 values: 0 differ |",
        "vbios_version --format=csv | 21 values: 0 differ |",
    ];
    run.assert(0, &rows);
    let rest = run.report.split("compare them with:\n\n").nth(1).unwrap().lines().next().unwrap();
    assert!(rest.contains("energy_joules") && !rest.contains("nvlink_active_links"), "{rest}");
}

#[test]
fn a_planted_link_or_capability_is_caught() {
    let rows = [
        r#"| GPU 3 to GPU 0 | links | "NV12" | "NV18" |"#,
        "| GPU 3 | metrics/nvlink_active_links | 12 | 18 |",
        r#"| GPU 3 | compute_capability | "8.0" | "9.0" |"#,
        "N/A: 5 differ",
    ];
    rehearse(12, "8.0").run().assert(1, &rows);
}

#[test]
fn a_wrong_slice_is_caught_and_a_refused_command_is_not_run() {
    let host = Host::named("h100-mig").without_cuda();
    let listing = format!(
        "GPU 0: H100 (UUID: {})\n  MIG 2g.20gb     Device  0: (UUID: MIG-0badf00d-0000)\n",
        host.gpus[0].uuid
    );
    let run = Rehearsal::on(&host).with_smi(&smi::xml(&host)).answering("-L", &listing).run();
    let rows = [
        r#"| GPU 0 MIG 0 | mig_profile | "2g.20gb" | "3g.40gb" |"#,
        r#"| GPU 0 MIG 0 | -L UUID | "UUID" | "UUID" |"#,
        "| topo -m | not run: it ended with exit status: 2",
    ];
    run.assert(1, &rows);
}
