//! Where each process runs.

use super::ProcessKind;
use super::entries::{self, ProcessEntry, USUAL_COUNT};
use crate::base::Result;
use crate::nvml::device::{available, available_count};
use crate::nvml::sys::{self, nvmlProcessMode_t as Mode};
use crate::nvml::{Device, list};

impl Device {
    /// The processes of one kind, with an entry for each MIG slice that one uses. While MIG is on,
    /// asking the whole GPU takes privileges.
    ///
    /// Calls [`nvmlDeviceGetComputeRunningProcesses`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetComputeRunningProcesses",
        alias = "nvmlDeviceGetGraphicsRunningProcesses",
        alias = "nvmlDeviceGetMPSComputeRunningProcesses"
    )]
    pub fn process_entries(&self, kind: ProcessKind) -> Result<Vec<ProcessEntry>> {
        entries::read(self, kind)
    }

    /// As [`process_entries`](Self::process_entries), with protected memory, from Hopper on. `None`
    /// asks for every process of any kind, which only the newest drivers accept.
    ///
    /// Calls [`nvmlDeviceGetRunningProcessDetailList`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetRunningProcessDetailList")]
    pub fn process_details(&self, kind: Option<ProcessKind>) -> Result<Vec<ProcessEntry>> {
        let mode = match kind {
            Some(ProcessKind::Compute) => Mode::NVML_PROCESS_MODE_COMPUTE,
            Some(ProcessKind::Graphics) => Mode::NVML_PROCESS_MODE_GRAPHICS,
            Some(ProcessKind::Mps) => Mode::NVML_PROCESS_MODE_MPS,
            None => Mode::NVML_PROCESS_MODE_ALL,
        };
        let records = list::read(USUAL_COUNT, &mut |count, records| {
            let mut request = sys::nvmlProcessDetailList_t {
                version: sys::nvmlProcessDetailList_v1,
                mode: mode.0,
                numProcArrayEntries: *count,
                procArray: records,
            };
            let table = self.nvml().raw();
            // SAFETY: the handle is live, and the array has room for the count beside it.
            let outcome = unsafe {
                call!(table, nvmlDeviceGetRunningProcessDetailList(self.raw(), &mut request))
            };
            *count = request.numProcArrayEntries;
            outcome
        })?;
        let entries = records.iter().map(|record| ProcessEntry {
            pid: record.pid,
            memory_bytes: available_count(record.usedGpuMemory).ok(),
            gpu_instance_id: available(record.gpuInstanceId).ok(),
            compute_instance_id: available(record.computeInstanceId).ok(),
            protected_memory_bytes: available_count(record.usedGpuCcProtectedMemory).ok(),
        });
        Ok(entries.collect())
    }
}
