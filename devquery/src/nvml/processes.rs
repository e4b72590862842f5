//! The processes on a device.

use std::time::SystemTime;

use super::{Device, list, sys};
use crate::base::error::OrOlder;
use crate::base::{ErrorKind, Reason, Result};

/// Room in the first call. Listing locks the whole driver, so one call should usually do.
const USUAL_COUNT: u32 = 64;

named_enum! {
    /// How a process uses a device.
    pub enum ProcessKind {
        /// It has a CUDA context.
        Compute = "compute",
        /// It has a graphics context.
        Graphics = "graphics",
        /// It is a client of the Multi-Process Service.
        Mps = "mps",
    }
}

/// A process as the driver knows it. [`Query::processes`](crate::Query::processes) adds what the
/// operating system knows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunningProcess {
    /// Its id, which in a container may be the host's.
    pub pid: u32,
    /// The lists that it is in.
    pub kinds: Vec<ProcessKind>,
    /// The device memory that it holds. Under Windows and WSL2 the driver does not know.
    pub memory_bytes: Option<u64>,
}

/// One process's share of a sample period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProcessUtilization {
    /// Its id, as in [`RunningProcess`].
    pub pid: u32,
    /// Running kernels or drawing.
    pub gpu_percent: Option<u32>,
    /// Reading or writing device memory.
    pub memory_percent: Option<u32>,
    /// Encoding video.
    pub encoder_percent: Option<u32>,
    /// Decoding video.
    pub decoder_percent: Option<u32>,
}

/// Reads one list through the first of these versions that the driver has.
///
/// `_v3` comes last: it adds nothing, and drivers 535.43 to 535.86 write 32-byte records through
/// it where the header has 24. Those drivers have both of the others.
macro_rules! running {
    ($device:expr, $kind:ident, $first:ident $(, $next:ident)*) => {
        running!(@entries $device, $first)
            $(.or_older(|| running!(@entries $device, $next)))*
            .map(|entries| by_pid(ProcessKind::$kind, entries))
    };
    (@entries $device:expr, $function:ident) => {
        list::read(USUAL_COUNT, &mut |count, entries| {
            // SAFETY: the handle is live, and the call writes at most `count` records of the type
            // that its signature names.
            unsafe { call!($device.nvml().raw(), $function($device.raw(), count, entries)) }
        })
        .map(|entries| Vec::from_iter(entries.iter().map(|entry| (entry.pid, entry.usedGpuMemory))))
    };
}

impl Device {
    /// Every compute, graphics and MPS process, once each and by pid. A device that lacks or
    /// denies the last two lists still gives the first.
    ///
    /// Each list takes a lock that stalls other programs' driver calls on all GPUs.
    pub fn processes(&self) -> Result<Vec<RunningProcess>> {
        let mut all = self.compute_processes()?;
        for list in [Self::graphics_processes, Self::mps_processes] {
            match list(self) {
                Ok(processes) => all.extend(processes),
                Err(error) if Reason::from(error.kind()).is_failure() => return Err(error),
                Err(_) => {}
            }
        }
        // Each list gives all of a process's memory.
        Ok(fold(all, Option::max))
    }

    /// The processes that have a CUDA context.
    #[doc(alias = "nvmlDeviceGetComputeRunningProcesses")]
    pub fn compute_processes(&self) -> Result<Vec<RunningProcess>> {
        running!(
            self,
            Compute,
            nvmlDeviceGetComputeRunningProcesses_v2,
            nvmlDeviceGetComputeRunningProcesses,
            nvmlDeviceGetComputeRunningProcesses_v3
        )
    }

    /// The processes that have a graphics context.
    #[doc(alias = "nvmlDeviceGetGraphicsRunningProcesses")]
    pub fn graphics_processes(&self) -> Result<Vec<RunningProcess>> {
        running!(
            self,
            Graphics,
            nvmlDeviceGetGraphicsRunningProcesses_v2,
            nvmlDeviceGetGraphicsRunningProcesses,
            nvmlDeviceGetGraphicsRunningProcesses_v3
        )
    }

    /// The clients of the Multi-Process Service.
    #[doc(alias = "nvmlDeviceGetMPSComputeRunningProcesses")]
    pub fn mps_processes(&self) -> Result<Vec<RunningProcess>> {
        running!(
            self,
            Mps,
            nvmlDeviceGetMPSComputeRunningProcesses_v2,
            nvmlDeviceGetMPSComputeRunningProcesses,
            nvmlDeviceGetMPSComputeRunningProcesses_v3
        )
    }

    /// The newest sample of each process that was busy after `since`, by pid. There are none for
    /// idle processes, and MIG does not support it.
    #[doc(alias = "nvmlDeviceGetProcessUtilization")]
    pub fn process_utilization(&self, since: SystemTime) -> Result<Vec<ProcessUtilization>> {
        super::supported((!self.is_mig_slice()).then_some(()))?;
        let since = since.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let since = since.as_micros().try_into().unwrap_or(u64::MAX);
        let samples = list::read(0, &mut |count, samples| {
            // SAFETY: the handle is live, and the call writes at most `count` samples.
            unsafe {
                call!(
                    self.nvml().raw(),
                    nvmlDeviceGetProcessUtilization(self.raw(), samples, count, since)
                )
            }
        });
        let mut samples: Vec<sys::nvmlProcessUtilizationSample_t> = match samples {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            samples => samples?,
        };
        samples.sort_unstable_by_key(|sample| (sample.pid, std::cmp::Reverse(sample.timeStamp)));
        samples.dedup_by_key(|sample| sample.pid);
        let percent = |value| (value <= 100).then_some(value);
        let shares = samples.iter().map(|sample| ProcessUtilization {
            pid: sample.pid,
            gpu_percent: percent(sample.smUtil),
            memory_percent: percent(sample.memUtil),
            encoder_percent: percent(sample.encUtil),
            decoder_percent: percent(sample.decUtil),
        });
        Ok(shares.collect())
    }
}

/// The processes of one list, which has an entry for each MIG slice that a process uses.
fn by_pid(kind: ProcessKind, entries: Vec<(u32, u64)>) -> Vec<RunningProcess> {
    let processes = entries.into_iter().map(|(pid, bytes)| RunningProcess {
        pid,
        kinds: vec![kind],
        // All ones is NVML's "not available".
        memory_bytes: (bytes != u64::MAX).then_some(bytes),
    });
    fold(processes, |first, second| first?.checked_add(second?))
}

/// Makes one process of those that share a pid.
fn fold(
    processes: impl IntoIterator<Item = RunningProcess>,
    memory: fn(Option<u64>, Option<u64>) -> Option<u64>,
) -> Vec<RunningProcess> {
    let mut processes = Vec::from_iter(processes);
    processes.sort_by_key(|process| process.pid);
    processes.dedup_by(|later, first| {
        if later.pid == first.pid {
            first.kinds.append(&mut later.kinds);
            first.kinds.dedup();
            first.memory_bytes = memory(first.memory_bytes, later.memory_bytes);
        }
        later.pid == first.pid
    });
    processes
}
