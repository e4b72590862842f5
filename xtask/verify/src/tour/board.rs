//! Identity, PCI, memory, modes, topology, units and the system.

use devquery::nvml::{
    AffinityScope, Device, EccErrorKind, InforomObject, MemoryLocation, Nvml, P2pCapability,
    PrmCounter, RestrictedApi, TopologyLevel, UnitSensor,
};

use super::Tour;
use crate::visit;

/// Visits each getter of this topic.
pub fn getters(tour: &mut Tour<'_>, gpu: &Device) {
    system(tour, gpu.nvml());
    units(tour, gpu.nvml());
    lookups(tour, gpu);
    identity(tour, gpu);
    firmware(tour, gpu);
    pci(tour, gpu);
    memory(tour, gpu);
    ecc(tour, gpu);
    modes(tour, gpu);
    topology(tour, gpu);
}

fn system(tour: &mut Tour<'_>, nvml: &Nvml) {
    visit!(tour, nvml.driver_version());
    visit!(tour, nvml.driver_branch());
    visit!(tour, nvml.version());
    visit!(tour, nvml.cuda_version());
    visit!(tour, nvml.libcuda_version());
    visit!(tour, nvml.device_count());
    visit!(tour, nvml.process_name(1));
    visit!(tour, nvml.host_interface_cards());
    visit!(tour, nvml.cper_reader(None).and_then(|mut reader| reader.read()));
    if visit!(tour, nvml.excluded_device_count()).is_some_and(|count| count > 0) {
        visit!(tour, nvml.excluded_device(0));
    }
}

fn units(tour: &mut Tour<'_>, nvml: &Nvml) {
    if visit!(tour, nvml.unit_count()).is_none_or(|count| count == 0) {
        return;
    }
    let Some(unit) = visit!(tour, nvml.unit(0)) else { return };
    visit!(tour, unit.info());
    visit!(tour, unit.led());
    visit!(tour, unit.power_supply());
    visit!(tour, unit.temperature_celsius(UnitSensor::Exhaust));
    visit!(tour, unit.fans());
    visit!(tour, unit.devices());
}

fn lookups(tour: &mut Tour<'_>, gpu: &Device) {
    let nvml = gpu.nvml();
    if let Some(index) = visit!(tour, gpu.index()) {
        visit!(tour, nvml.device(index));
    }
    if let Some(uuid) = visit!(tour, gpu.uuid()) {
        visit!(tour, nvml.device_by_uuid(uuid));
        visit!(tour, nvml.device_by_uuid_bytes(*uuid.as_bytes()));
    }
    if let Some(serial) = visit!(tour, gpu.serial()) {
        visit!(tour, nvml.device_by_serial(&serial));
    }
    if let Some(address) = visit!(tour, gpu.pci_address()) {
        visit!(tour, nvml.device_by_pci_address(address));
        visit!(tour, nvml.is_draining(address));
    }
}

fn identity(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.name());
    visit!(tour, gpu.minor());
    visit!(tour, gpu.part_number());
    visit!(tour, gpu.brand());
    visit!(tour, gpu.architecture());
    visit!(tour, gpu.compute_capability());
    visit!(tour, gpu.core_count());
    visit!(tour, gpu.addressing_mode());
    visit!(tour, gpu.capabilities());
    visit!(tour, gpu.module_id());
    visit!(tour, gpu.board_id());
    visit!(tour, gpu.is_on_multi_gpu_board());
    visit!(tour, gpu.bridge_chips());
    visit!(tour, gpu.pdi());
    visit!(tour, gpu.hostname());
    visit!(tour, gpu.platform_info());
}

fn firmware(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.vbios_version());
    visit!(tour, gpu.gsp_firmware_version());
    visit!(tour, gpu.gsp_firmware_mode());
    visit!(tour, gpu.inforom_version(InforomObject::Ecc));
    visit!(tour, gpu.inforom_image_version());
    visit!(tour, gpu.inforom_checksum());
    visit!(tour, gpu.validate_inforom());
    visit!(tour, gpu.last_black_box_flush());
    visit!(tour, gpu.lifetime_uptime());
    visit!(tour, gpu.uptime());
}

fn pci(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.pci_ids());
    visit!(tour, gpu.pci_info());
    visit!(tour, gpu.bus_type());
    visit!(tour, gpu.irq());
    visit!(tour, gpu.pcie_generation());
    visit!(tour, gpu.pcie_max_generation());
    visit!(tour, gpu.pcie_gpu_max_generation());
    visit!(tour, gpu.pcie_width());
    visit!(tour, gpu.pcie_max_width());
    visit!(tour, gpu.pcie_megatransfers_per_second());
    visit!(tour, gpu.pcie_max_megatransfers_per_second());
    visit!(tour, gpu.pcie_replays());
    visit!(tour, gpu.pcie_tx_bytes_per_second());
    visit!(tour, gpu.pcie_rx_bytes_per_second());
}

fn memory(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.memory());
    visit!(tour, gpu.bar1_memory());
    visit!(tour, gpu.memory_bus_width_bits());
    visit!(tour, gpu.dram_encryption());
    visit!(tour, gpu.cgroup_memory("/sys/fs/cgroup"));
}

fn ecc(tour: &mut Tour<'_>, gpu: &Device) {
    use EccErrorKind::{Corrected, Uncorrected};

    visit!(tour, gpu.ecc_mode());
    visit!(tour, gpu.default_ecc_mode());
    visit!(tour, gpu.ecc_errors(Uncorrected));
    visit!(tour, gpu.lifetime_ecc_errors(Corrected));
    visit!(tour, gpu.ecc_errors_in(Uncorrected, MemoryLocation::Sram));
    visit!(tour, gpu.lifetime_ecc_errors_in(Corrected, MemoryLocation::Dram));
    visit!(tour, gpu.sram_errors());
    visit!(tour, gpu.sram_error_sites());
    visit!(tour, gpu.retired_pages(Corrected));
    visit!(tour, gpu.retired_page_list(Uncorrected));
    visit!(tour, gpu.retired_pages_pending());
    visit!(tour, gpu.remapped_rows());
    visit!(tour, gpu.row_remapper_status());
    visit!(tour, gpu.row_remapper_histogram());
    visit!(tour, gpu.bank_remapper_status());
    visit!(tour, gpu.repair_status());
    visit!(tour, gpu.has_unrepairable_memory());
}

fn modes(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.is_display_connected());
    visit!(tour, gpu.is_display_active());
    visit!(tour, gpu.persistence_mode());
    visit!(tour, gpu.compute_mode());
    visit!(tour, gpu.operation_mode());
    visit!(tour, gpu.driver_model());
    visit!(tour, gpu.virtualization());
    visit!(tour, gpu.is_api_restricted(RestrictedApi::AutoBoost));
}

fn topology(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.cpus());
    visit!(tour, gpu.cpus_within(AffinityScope::Socket));
    visit!(tour, gpu.numa_node());
    visit!(tour, gpu.numa_nodes_within(AffinityScope::Socket));
    visit!(tour, gpu.memory_numa_node());
    visit!(tour, gpu.nvml().gpus_near_cpu(0));
    visit!(tour, gpu.prm_counters(1, &[PrmCounter::LinkDownEvents, PrmCounter::TransmitWait]));

    // The only GPU of a host stands in for its own peer.
    let others = visit!(tour, gpu.nearest_gpus(TopologyLevel::System)).unwrap_or_default();
    let peer = others.iter().find(|other| other.raw() != gpu.raw()).unwrap_or(gpu);
    visit!(tour, gpu.pcie_path(peer));
    visit!(tour, gpu.p2p_status(peer, P2pCapability::Write));
    visit!(tour, gpu.is_on_same_board(peer));
}
