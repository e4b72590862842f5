//! NVLink, the fabric and confidential computing.

use devquery::nvml::{Device, NvlinkCapability, NvlinkDirection};

use super::Tour;
use crate::visit;

/// Visits each getter of this topic.
pub fn getters(tour: &mut Tour<'_>, gpu: &Device) {
    nvlink(tour, gpu);
    visit!(tour, gpu.c2c_enabled());
    visit!(tour, gpu.fabric_state());
    visit!(tour, gpu.fabric_info());
    confidential(tour, gpu);
}

fn nvlink(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.nvlinks());
    visit!(tour, gpu.nvlink_is_active(1));
    visit!(tour, gpu.nvlink_version(1));
    visit!(tour, gpu.nvlink_supports(1, NvlinkCapability::PeerAtomics));
    visit!(tour, gpu.nvlink_peer(1));
    visit!(tour, gpu.nvlink_peer_kind(1));
    visit!(tour, gpu.nvlink_counter_setup(1, 0));
    visit!(tour, gpu.nvlink_counter(1, 0));
    visit!(tour, gpu.nvlink_flit_samples(0, NvlinkDirection::Received));
    visit!(tour, gpu.nvml().nvlink_bandwidth());
    visit!(tour, gpu.nvlink_bandwidth());
    visit!(tour, gpu.nvlink_bandwidth_modes());
    visit!(tour, gpu.nvlink_info());
    visit!(tour, gpu.nvlink_remap_tables());
    // These bytes go into a key, so a report must not hold them.
    visit!(tour, gpu.nvlink_private_info().map(|bytes| bytes.len()));
}

fn confidential(tour: &mut Tour<'_>, gpu: &Device) {
    let nvml = gpu.nvml();
    visit!(tour, nvml.confidential_capabilities());
    visit!(tour, nvml.confidential_state());
    visit!(tour, nvml.confidential_settings());
    visit!(tour, nvml.confidential_gpus_ready());
    visit!(tour, nvml.key_rotation_threshold());
    visit!(tour, gpu.confidential_memory());
    visit!(tour, gpu.protected_memory());
    visit!(tour, gpu.certificates());
    visit!(tour, gpu.attestation_report(&[7; 32]));
}
