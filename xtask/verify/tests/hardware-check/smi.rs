//! `nvidia-smi -q -x` for a simulated host, from its description and without devquery.

use devquery_sim::{Gpu, Host};

pub(crate) fn xml(host: &Host) -> String {
    format!(
        "<?xml version=\"1.0\" ?>\n<nvidia_smi_log><driver_version>{}</driver_version>\
         <attached_gpus>{}</attached_gpus>{}</nvidia_smi_log>",
        host.driver.as_ref().unwrap().version,
        host.gpus.len(),
        String::from_iter(host.gpus.iter().map(gpu)),
    )
}

fn gpu(gpu: &Gpu) -> String {
    let Gpu { name, uuid, minor, vbios, pci_address, .. } = gpu;
    let address = format!("0000{pci_address}").to_uppercase();
    format!(
        "<gpu id=\"{address}\">
            <product_name>{name}</product_name>
            <serial>{}</serial>
            <uuid>{uuid}</uuid>
            <minor_number>{minor}</minor_number>
            <vbios_version>{vbios}</vbios_version>
            <pci><pci_bus_id>{address}</pci_bus_id></pci>
            <fb_memory_usage><total>{}</total></fb_memory_usage>
            <temperature><gpu_temp>{} C</gpu_temp></temperature>
            <utilization/><ecc_mode/><clocks/><max_clocks/><processes/>
        </gpu>",
        gpu.serial.as_deref().unwrap_or("N/A"),
        gpu.memory
            .as_ref()
            .map_or("N/A".into(), |it| format!("{} MiB", it.total_bytes.div_ceil(1 << 20))),
        gpu.temperature_celsius.unwrap(),
    )
}
