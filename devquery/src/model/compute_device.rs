//! CPUs, GPUs and TPUs in one shape, for frameworks.

use std::fmt;
use std::str::FromStr;

use crate::base::text::pad;
use crate::base::{ParseError, Reading};
use crate::model::{Gpu, Inventory, Metric, Tpu};

named_enum! {
    /// A kind of compute device.
    #[derive(PartialOrd, Ord)]
    pub enum DeviceKind {
        /// The host's processors together.
        Cpu = "cpu",
        /// An NVIDIA GPU or MIG slice.
        Gpu = "gpu",
        /// A Google TPU chip.
        Tpu = "tpu",
    }
}

impl FromStr for DeviceKind {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let found = [Self::Cpu, Self::Gpu, Self::Tpu]
            .into_iter()
            .find(|kind| kind.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| ParseError::new(text, "cpu, gpu or tpu"))
    }
}

/// The name that a framework takes: `cpu`, `cuda:0` or `tpu:0`. Names sort by kind and then by
/// number, so `cuda:2` comes before `cuda:10`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameworkName {
    kind: DeviceKind,
    number: u32,
}

impl fmt::Display for FrameworkName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            DeviceKind::Cpu => pad(f, "cpu"),
            DeviceKind::Gpu => pad(f, format_args!("cuda:{}", self.number)),
            DeviceKind::Tpu => pad(f, format_args!("tpu:{}", self.number)),
        }
    }
}

/// A device that this process can compute on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ComputeDevice {
    /// What it is.
    pub kind: DeviceKind,
    /// What a framework calls it.
    pub framework_name: FrameworkName,
    /// The product name.
    pub name: Reading<String>,
    /// Its memory. For the CPU, what this process is allowed.
    pub memory_bytes: Reading<u64>,
    /// The CPU threads that this process is allowed, or a GPU's multiprocessors. The latter needs
    /// [`Query::properties`](crate::Query::properties).
    pub processor_count: Reading<u32>,
    /// One line for a log.
    pub description: String,
}

impl Inventory {
    /// The CPU, each GPU or slice that is known to be visible, and each TPU, sorted by name.
    pub fn compute_devices(&self) -> Vec<ComputeDevice> {
        let tpus = (0..).zip(&self.tpus).map(|(number, tpu)| of_tpu(number, tpu));
        [self.cpu_device()]
            .into_iter()
            .chain(self.visible().into_iter().filter_map(of_gpu))
            .chain(tpus)
            .collect()
    }

    /// The first visible GPU, or else the CPU.
    ///
    /// Where the default mode leaves ordinals unknown, so is the first GPU, and this is the CPU.
    /// Another [`Mode`](crate::Mode) settles it.
    ///
    /// ```
    /// assert_eq!(devquery::Inventory::demo().default_device().framework_name.to_string(), "cuda:0");
    /// ```
    pub fn default_device(&self) -> ComputeDevice {
        self.visible().into_iter().find_map(of_gpu).unwrap_or_else(|| self.cpu_device())
    }

    fn cpu_device(&self) -> ComputeDevice {
        let cpu = &self.host.cpu;
        let details = [cpu.allowed_cores.get().map(|cores| format!("{cores} threads"))];
        ComputeDevice::with_details(
            DeviceKind::Cpu,
            0,
            cpu.model.clone(),
            cpu.allowed_memory_bytes,
            cpu.allowed_cores,
            details,
        )
    }
}

fn of_gpu(gpu: &Gpu) -> Option<ComputeDevice> {
    let memory = match gpu.metrics.integer(Metric::MemoryTotal) {
        Reading::NotAsked => gpu.cuda.total_global_memory_bytes,
        memory => memory,
    };
    let details = [
        gpu.compute_capability.get().map(|capability| format!("compute capability {capability}")),
        gpu.pci_address.get().map(|address| format!("PCI {address}")),
    ];
    let ordinal = gpu.cuda_ordinal.get()?.0;
    Some(ComputeDevice::with_details(
        DeviceKind::Gpu,
        ordinal,
        gpu.name.clone(),
        memory,
        gpu.cuda.multiprocessor_count,
        details,
    ))
}

fn of_tpu(number: u32, tpu: &Tpu) -> ComputeDevice {
    let (name, details) = (tpu.name.clone(), [Some(format!("PCI {}", tpu.pci_address))]);
    ComputeDevice::with_details(
        DeviceKind::Tpu,
        number,
        name,
        Reading::NOT_SUPPORTED,
        Reading::NOT_SUPPORTED,
        details,
    )
}

impl ComputeDevice {
    /// The device of this kind and number, described by its name and memory.
    pub fn new(
        kind: DeviceKind,
        number: u32,
        name: Reading<String>,
        memory_bytes: Reading<u64>,
        processor_count: Reading<u32>,
    ) -> Self {
        Self::with_details(kind, number, name, memory_bytes, processor_count, [])
    }

    fn with_details(
        kind: DeviceKind,
        number: u32,
        name: Reading<String>,
        memory_bytes: Reading<u64>,
        processor_count: Reading<u32>,
        details: impl IntoIterator<Item = Option<String>>,
    ) -> Self {
        let memory = memory_bytes.get().map(|bytes| format!("{} MiB", bytes.div_ceil(1 << 20)));
        let parts: Vec<_> =
            [name.get().cloned(), memory].into_iter().chain(details).flatten().collect();
        let framework_name = FrameworkName { kind, number };
        let description = format!("{framework_name}: {}", parts.join(", "));
        Self { kind, framework_name, name, memory_bytes, processor_count, description }
    }
}
