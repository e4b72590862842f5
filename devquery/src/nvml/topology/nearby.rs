//! The GPUs that are near a GPU or a CPU.

use std::ptr;

use crate::base::{ErrorKind, Result};
use crate::ffi::device_count;
use crate::nvml::sys::{self, nvmlGpuTopologyLevel_t as Level};
use crate::nvml::{Device, Nvml};

coded_enum! {
    /// How much of the PCIe tree lies between two GPUs.
    pub enum TopologyLevel: Level {
        /// They are on one board.
        Board = Level::NVML_TOPOLOGY_INTERNAL,
        /// One switch.
        SingleSwitch = Level::NVML_TOPOLOGY_SINGLE,
        /// Several switches, and no host bridge.
        MultipleSwitches = Level::NVML_TOPOLOGY_MULTIPLE,
        /// One host bridge.
        HostBridge = Level::NVML_TOPOLOGY_HOSTBRIDGE,
        /// The host bridges of one NUMA node.
        Node = Level::NVML_TOPOLOGY_NODE,
        /// The interconnect between NUMA nodes.
        System = Level::NVML_TOPOLOGY_SYSTEM,
    }
}

impl Device {
    /// The GPUs that are near it at a level of the PCIe tree. Only Linux supports it.
    ///
    /// Calls [`nvmlDeviceGetTopologyNearestGpus`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetTopologyNearestGpus", alias = "topology_nearest_gpus")]
    pub fn nearest_gpus(&self, level: TopologyLevel) -> Result<Vec<Self>> {
        // SAFETY: the handle is live, and the call writes at most `count` handles, for which
        // `read_gpus` has made room.
        read_gpus(self.nvml(), |count, handles| unsafe {
            call!(
                self.nvml().raw(),
                nvmlDeviceGetTopologyNearestGpus(self.raw(), level.raw(), count, handles)
            )
        })
    }
}

impl Nvml {
    /// The GPUs that a CPU is local to. Only Linux supports it.
    ///
    /// Calls [`nvmlSystemGetTopologyGpuSet`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlSystemQueries.html).
    #[doc(alias = "nvmlSystemGetTopologyGpuSet", alias = "topology_gpu_set")]
    pub fn gpus_near_cpu(&self, cpu: u32) -> Result<Vec<Device>> {
        // SAFETY: the call writes at most `count` handles, for which `read_gpus` has made room.
        read_gpus(self, |count, handles| unsafe {
            call!(self.raw(), nvmlSystemGetTopologyGpuSet(cpu, count, handles))
        })
    }
}

/// Asks for the count, and then for exactly that many handles. Unlike other lists, these are not
/// documented to lower a count that is too large.
fn read_gpus(
    nvml: &Nvml,
    fill: impl Fn(&mut u32, *mut sys::nvmlDevice_t) -> Result<()>,
) -> Result<Vec<Device>> {
    let mut count = 0;
    match fill(&mut count, ptr::null_mut()) {
        Err(error) if error.kind() != ErrorKind::BufferTooSmall || count == 0 => return Err(error),
        _ if count == 0 => return Ok(Vec::new()),
        _ => {}
    }
    let mut handles = vec![ptr::null_mut(); device_count(count)? as usize];
    fill(&mut count, handles.as_mut_ptr())?;
    let written = handles.into_iter().take(count as usize).filter(|raw| !raw.is_null());
    Ok(written.map(|raw| Device::new(nvml.clone(), raw)).collect())
}
