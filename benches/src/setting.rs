//! The simulated hosts, and the latencies that are modelled on them.

use std::collections::BTreeMap;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use devquery::Metric;
use devquery_sim::{Fault, Host, Process};

/// Nanoseconds for each call, from single published timings on differing machines.
const PUBLISHED: &[(&str, u64)] = &[
    ("nvmlDeviceGetUtilizationRates", 2_500),
    ("nvmlDeviceGetMemoryInfo_v2", 11_600),
    ("nvmlDeviceGetFanSpeed", 137_000),
    ("nvmlDeviceGetFanSpeed_v2", 137_000),
    ("nvmlDeviceGetGraphicsRunningProcesses*", 4_500_000),
    ("cudaGetDeviceProperties*", 1_000_000),
    // An upper bound: a whole run of nvidia-smi fits in it.
    ("nvmlInit*", 14_000_000),
];

/// Calls with no published timing, which are given that of a similar one.
const ASSUMED: &[(&str, u64)] = &[
    ("nvmlDeviceGetComputeRunningProcesses*", 4_500_000),
    ("nvmlDeviceGetMPSComputeRunningProcesses*", 4_500_000),
    ("nvmlDeviceGetProcessUtilization", 4_500_000),
    // The slowest published getter: power on a Tesla K40m.
    ("nvmlDeviceGetFieldValues", 365_000),
];

/// Any other reading. Memory, utilisation, temperature and power took 90 µs together, which leaves
/// this much for each of the last two.
const READING_NANOSECONDS: u64 = 38_000;

/// The readings that the peers take by another function than devquery does.
const PEERS_READINGS: &[&str] = &[
    "nvmlDeviceGetCurrentClocksThrottleReasons",
    "nvmlDeviceGetEccMode",
    "nvmlDeviceGetEnforcedPowerLimit",
    "nvmlDeviceGetPcieReplayCounter",
    "nvmlDeviceGetPowerManagementLimit",
    "nvmlDeviceGetTemperature",
    "nvmlDeviceGetTotalEccErrors",
    "nvmlDeviceGetTotalEnergyConsumption",
];

/// CUDA took 680 ms to start on 8 GPUs.
const CUDA_START_NANOSECONDS_PER_GPU: u64 = 85_000_000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Backend {
    Real,
    Free,
    Modelled,
}

/// What a benchmark runs on.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub backend: Backend,
    pub gpus: usize,
    /// How many processes are simulated, over all GPUs.
    pub processes: usize,
}

impl Setting {
    pub(crate) fn simulated() -> impl Iterator<Item = Self> {
        [Backend::Free, Backend::Modelled].into_iter().flat_map(|backend| {
            [(1, 0), (8, 0), (64, 0), (8, 10), (8, 100), (8, 1000)].map(|(gpus, processes)| Self {
                backend,
                gpus,
                processes,
            })
        })
    }

    /// Whether to run here the work that is simulated only with this many GPUs.
    pub(crate) fn is_real_or_has(self, gpus: usize) -> bool {
        self.backend == Backend::Real || self.gpus == gpus
    }

    /// Runs a benchmark. A real host may lack what it needs, or deny it, and then it is skipped.
    pub(crate) fn attempt(self, what: &str, bench: impl FnOnce()) {
        if self.backend != Backend::Real {
            bench();
        } else if panic::catch_unwind(AssertUnwindSafe(bench)).is_err() {
            crate::notes::skipped(what);
        }
    }

    pub(crate) fn host(self) -> Host {
        let mut host = Host::named("h100x8").replicated(self.gpus);
        for (index, pid) in (0..self.processes).zip(10_000..) {
            let process = Process::new(pid, "python3 train.py", 1 << 20);
            let gpu = &mut host.gpus[index % self.gpus];
            gpu.processes.push(process);
            gpu.memory.as_mut().unwrap().used_bytes += 1 << 20;
        }
        if self.backend == Backend::Modelled {
            host.faults.extend(self.latencies().into_iter().map(|(function, nanoseconds)| {
                Fault::on(function).delay(Duration::from_nanos(nanoseconds))
            }));
        }
        host
    }

    fn latencies(self) -> BTreeMap<&'static str, u64> {
        let sources = Metric::ALL.iter().map(|metric| metric.source());
        let readings = sources.filter(|source| source.starts_with("nvml"));
        (readings.chain(PEERS_READINGS.iter().copied()))
            .map(|function| (function, READING_NANOSECONDS))
            .chain(PUBLISHED.iter().chain(ASSUMED).copied())
            .chain([("cuInit", CUDA_START_NANOSECONDS_PER_GPU * self.gpus as u64)])
            .collect()
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} GPU{}, ", self.gpus, if self.gpus == 1 { "" } else { "s" })?;
        if self.processes > 0 {
            write!(f, "{} processes, ", self.processes)?;
        }
        f.write_str(match self.backend {
            Backend::Real => "real driver",
            Backend::Free => "simulated with free calls",
            Backend::Modelled => "simulated with modelled latency",
        })
    }
}
