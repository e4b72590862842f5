//! Process lists.

use super::{counters, prelude::*};
use crate::{
    Presence, Process,
    ProcessKind::{self, Compute, Graphics, Mps},
    ledger::Cursor,
};

/// The drivers whose `_v3` lists have 32-byte records, as branch and release.
const LONG_RECORDS: std::ops::RangeInclusive<(u32, u32)> = (535, 43)..=(535, 86);

type Short = nvmlProcessInfo_v1_t;
type Record = nvmlProcessInfo_v2_t;

/// A record with the amount of protected memory after it.
#[repr(C)]
struct Long(Record, u64);

fn records(
    sim: &Machine,
    handle: Handle,
    kind: ProcessKind,
) -> Status<impl Iterator<Item = Record> + Clone> {
    let device = handle.gpu_or_slice(sim)?;
    device.check_permission()?;
    let cursor = match kind {
        Compute => Cursor::ComputeList,
        Graphics => Cursor::GraphicsList,
        Mps => Cursor::MpsList,
    };
    let calls = sim.advance(device, cursor);
    let listed = device.gpu.processes.iter().filter(move |process| {
        process.kind == kind
            && process.after_calls <= calls
            && device.slice.is_none_or(|slice| process.slice == Some(slice.index))
    });
    Ok(listed.map(|process| {
        let slice = process.slice.and_then(|index| device.gpu.slice(index));
        Record {
            pid: process.pid,
            usedGpuMemory: process.used_bytes.unwrap_or(u64::MAX),
            gpuInstanceId: slice.map_or(c_uint::MAX, |slice| slice.gpu_instance),
            computeInstanceId: slice.map_or(c_uint::MAX, |slice| slice.compute_instance),
        }
    }))
}

fn v1(sim: &Machine, handle: Handle, kind: ProcessKind, count: Count, out: Array<Short>) -> Status {
    let cut = |Record { pid, usedGpuMemory, .. }| Short { pid, usedGpuMemory };
    out.list(&count, records(sim, handle, kind)?.map(cut))
}

#[allow(unsafe_code)]
fn v3(
    sim: &Machine,
    handle: Handle,
    kind: ProcessKind,
    count: Count,
    out: Array<Record>,
) -> Status {
    let records = records(sim, handle, kind)?;
    let release = sim.host.driver.as_ref().and_then(crate::Driver::release);
    if release.is_some_and(|release| LONG_RECORDS.contains(&release)) {
        // SAFETY: the header of these drivers has the caller promise room for long records.
        unsafe { out.cast() }.list(&count, records.map(|record| Long(record, 0)))
    } else {
        out.list(&count, records)
    }
}

exports! {
    fn nvmlDeviceGetComputeRunningProcesses(
        sim, handle: Handle, count: Count, out: Array<Short>,
    ) -> Status {
        v1(sim, handle, Compute, count, out)
    }

    #[since(450)]
    fn nvmlDeviceGetComputeRunningProcesses_v2(
        sim, handle: Handle, count: Count, out: Array<Record>,
    ) -> Status {
        out.list(&count, records(sim, handle, Compute)?)
    }

    #[since(510)]
    fn nvmlDeviceGetComputeRunningProcesses_v3(
        sim, handle: Handle, count: Count, out: Array<Record>,
    ) -> Status {
        v3(sim, handle, Compute, count, out)
    }

    fn nvmlDeviceGetGraphicsRunningProcesses(
        sim, handle: Handle, count: Count, out: Array<Short>,
    ) -> Status {
        v1(sim, handle, Graphics, count, out)
    }

    #[since(450)]
    fn nvmlDeviceGetGraphicsRunningProcesses_v2(
        sim, handle: Handle, count: Count, out: Array<Record>,
    ) -> Status {
        out.list(&count, records(sim, handle, Graphics)?)
    }

    #[since(510)]
    fn nvmlDeviceGetGraphicsRunningProcesses_v3(
        sim, handle: Handle, count: Count, out: Array<Record>,
    ) -> Status {
        v3(sim, handle, Graphics, count, out)
    }

    #[since(470)]
    fn nvmlDeviceGetMPSComputeRunningProcesses(
        sim, handle: Handle, count: Count, out: Array<Short>,
    ) -> Status {
        v1(sim, handle, Mps, count, out)
    }

    #[since(470)]
    fn nvmlDeviceGetMPSComputeRunningProcesses_v2(
        sim, handle: Handle, count: Count, out: Array<Record>,
    ) -> Status {
        out.list(&count, records(sim, handle, Mps)?)
    }

    #[since(510)]
    fn nvmlDeviceGetMPSComputeRunningProcesses_v3(
        sim, handle: Handle, count: Count, out: Array<Record>,
    ) -> Status {
        v3(sim, handle, Mps, count, out)
    }

    /// Each busy process has one sample, taken now.
    fn nvmlDeviceGetProcessUtilization(
        sim, handle: Handle, out: Array<nvmlProcessUtilizationSample_t>, count: Count, seen: u64,
    ) -> Status {
        let gpu = handle.gpu_or_slice(sim)?.gpu;
        supported(gpu.utilization.filter(|_| gpu.mig.is_none()))?;
        let timeStamp = counters::timestamp(sim);
        let busy = gpu.processes.iter().filter(|process| process.utilization != [0; 4]);
        if timeStamp <= seen || busy.clone().next().is_none() {
            return Err(nvmlReturn_t::NVML_ERROR_NOT_FOUND.into());
        }
        let sample = |&Process { pid, utilization, .. }: &Process| {
            let [smUtil, memUtil, encUtil, decUtil] = utilization;
            nvmlProcessUtilizationSample_t { pid, timeStamp, smUtil, memUtil, encUtil, decUtil }
        };
        out.list(&count, busy.map(sample))
    }

    /// Names whatever has the pid in procfs, even an unrelated process.
    fn nvmlSystemGetProcessName(sim, pid: c_uint, name: Buffer, size: c_uint) -> Status {
        sim.nvml.check()?;
        let mut all = sim.host.gpus.iter().flat_map(|gpu| &gpu.processes);
        let found = all.find(|process| process.pid == pid && process.presence != Presence::Absent);
        let program = found.ok_or(nvmlReturn_t::NVML_ERROR_NOT_FOUND)?.program();
        name.write_cut(program, size.try_into().unwrap_or(c_int::MAX))
    }
}
