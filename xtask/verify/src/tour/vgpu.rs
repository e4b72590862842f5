//! Virtual GPUs.

use devquery::nvml::Device;

use super::Tour;

/// Visits each getter of this topic.
pub fn getters(_tour: &mut Tour<'_>, _gpu: &Device) {}
