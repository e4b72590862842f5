//! Asking a host for its inventory.

use std::path::PathBuf;

use crate::collect::{Backend, Collector};
use crate::cuda::detail::Detail;
use crate::engine::Survey;
#[cfg(feature = "isolated")]
use crate::helper::{Supervision, Supervisor};
use crate::locate::{Locations, Sysroot};
use crate::model::{CudaEnvironment, DeviceOrder, Inventory, Metric, MetricSet, Problem, Selector};

/// How a query learns what CUDA sees. CUDA's order cannot be read from NVML, and starting CUDA
/// keeps a forked child from using it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Never starts CUDA, so the process can still fork. Ordinals are predicted where that is
    /// safe, and unknown otherwise.
    #[default]
    Default,
    /// Starts CUDA in this process, for programs that use it anyway.
    InProcess,
    /// Makes every driver call in a helper process, under a deadline. The caller can still fork,
    /// and outlives a driver that hangs or crashes.
    ///
    /// The helper is this executable if `main` has called
    /// [`run_helper_if_asked`](crate::run_helper_if_asked), and otherwise the `devquery` command
    /// on `PATH`. With neither, the inventory says so: it never falls back to this process.
    #[cfg(feature = "isolated")]
    Isolated,
}

/// A question about this host. No query creates a CUDA context or changes a setting.
///
/// ```
/// use devquery::{Detail, Metric, Mode, Query};
///
/// let query = Query::new().mode(Mode::InProcess).properties(Detail::Summary);
/// for gpu in query.run().gpus {
///     let free = gpu.metrics.integer(Metric::MemoryFree);
///     println!("cuda:{}: {} SMs, {free} bytes free", gpu.cuda_ordinal, gpu.cuda.multiprocessor_count);
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Query {
    pub(crate) mode: Mode,
    pub(crate) metrics: MetricSet,
    /// Those of them that a judgement needs, which choosing the metrics does not remove.
    pub(crate) needed: MetricSet,
    pub(crate) properties: Option<Detail>,
    #[cfg(feature = "cudart")]
    pub(crate) runtime: bool,
    pub(crate) devices: Vec<Selector>,
    pub(crate) reservations: bool,
    pub(crate) lock_dir: PathBuf,
    pub(crate) skip_gpus: bool,
    pub(crate) no_wake: bool,
    pub(crate) skip_cuda: bool,
    pub(crate) trust_prediction: bool,
    /// Whether to learn the unmasked order even if nothing else needs it.
    pub(crate) default_order: bool,
    pub(crate) mask: Option<Option<String>>,
    pub(crate) device_order: Option<DeviceOrder>,
    #[cfg(feature = "isolated")]
    pub(crate) supervision: Supervision,
    pub(crate) topology: bool,
    pub(crate) processes: bool,
    pub(crate) evidence: bool,
    pub(crate) locations: Locations,
}

impl Query {
    /// Asks for each GPU's identity, memory, utilisation and temperature, in the default mode.
    ///
    /// The paths that can be set below start from the `DEVQUERY_` variables, which a setuid
    /// process ignores.
    pub fn new() -> Self {
        use Metric::*;
        Self {
            mode: Mode::Default,
            metrics: MetricSet::from_iter([
                MemoryTotal,
                MemoryReserved,
                MemoryUsed,
                MemoryFree,
                GpuUtilization,
                MemoryUtilization,
                Temperature,
            ]),
            needed: MetricSet::default(),
            properties: None,
            #[cfg(feature = "cudart")]
            runtime: false,
            devices: Vec::new(),
            reservations: false,
            lock_dir: crate::locate::env::path("DEVQUERY_LOCK_DIR")
                .unwrap_or_else(|| "/tmp/devquery-locks".into()),
            skip_gpus: false,
            no_wake: false,
            skip_cuda: false,
            trust_prediction: false,
            default_order: false,
            mask: None,
            device_order: None,
            #[cfg(feature = "isolated")]
            supervision: Supervision::default(),
            topology: false,
            processes: false,
            evidence: false,
            locations: Locations::from_env(),
        }
    }

    /// Sets how CUDA is asked.
    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Starts CUDA only where the ordinals cannot be predicted safely, or for properties. That
    /// saves most of a second on a large host, and no longer proves that CUDA starts.
    pub fn trust_prediction(self) -> Self {
        Self { trust_prediction: true, ..self }
    }

    /// Answers for this `CUDA_VISIBLE_DEVICES` (`None` for unset) in place of the process's own.
    /// Only the isolated mode can have the driver confirm it.
    pub fn mask(self, mask: Option<&str>) -> Self {
        Self { mask: Some(mask.map(str::to_owned)), ..self }
    }

    /// Answers for this `CUDA_DEVICE_ORDER` in place of the process's own.
    pub fn device_order(self, order: DeviceOrder) -> Self {
        Self { device_order: Some(order), ..self }
    }

    /// Reads only these devices. The others are still listed and numbered.
    pub fn devices(self, devices: impl IntoIterator<Item = Selector>) -> Self {
        Self { devices: devices.into_iter().collect(), ..self }
    }

    /// Reads only the CPU and the TPUs, and loads no driver.
    pub fn skip_gpus(self) -> Self {
        Self { skip_gpus: true, ..self }
    }

    /// Asks NVML alone, as a monitor would. libcuda is not loaded, and ordinals are unknown.
    pub fn skip_cuda(self) -> Self {
        Self { skip_cuda: true, ..self }
    }

    /// Leaves a runtime-suspended GPU asleep. While any GPU sleeps, no library is loaded: the GPUs
    /// are listed from sysfs, and their readings are [`Asleep`](crate::Reason::Asleep).
    pub fn no_wake(self) -> Self {
        Self { no_wake: true, ..self }
    }

    /// Has CUDA give its unmasked order even if nothing else needs it.
    pub(crate) fn with_default_order(self) -> Self {
        Self { default_order: true, ..self }
    }

    /// Asks for these metrics in place of the usual ones.
    pub fn metrics(self, metrics: impl IntoIterator<Item = Metric>) -> Self {
        Self { metrics: metrics.into_iter().chain(self.needed.iter()).collect(), ..self }
    }

    /// Asks for these too, whatever metrics are chosen before or after.
    pub(crate) fn needing(self, metrics: impl IntoIterator<Item = Metric>) -> Self {
        let (needed, chosen) = (self.needed.iter().chain(metrics).collect(), self.metrics);
        Self { needed, ..self }.metrics(chosen.iter())
    }

    /// Asks for CUDA's properties too. The default mode cannot read them.
    pub fn properties(self, detail: Detail) -> Self {
        Self { properties: Some(detail), ..self }
    }

    /// Asks for each GPU's CPUs, NUMA node and [links](Inventory::link) too.
    pub fn topology(self) -> Self {
        Self { topology: true, ..self }
    }

    /// Asks for each device's [processes](crate::Gpu::processes) too. Listing them briefly stalls
    /// other programs' driver calls.
    pub fn processes(self) -> Self {
        Self { processes: true, ..self }
    }

    /// Also looks for the CUDA runtime and tries it. The default mode does not, since a runtime
    /// starts CUDA.
    #[cfg(feature = "cudart")]
    pub fn cudart(self) -> Self {
        Self { runtime: true, ..self }
    }

    /// Loads this libcuda and no other, as `DEVQUERY_CUDA_LIBRARY` does.
    pub fn cuda_library(mut self, path: impl Into<PathBuf>) -> Self {
        self.locations.cuda = Some(path.into());
        self
    }

    /// Loads this libcudart and no other, as `DEVQUERY_CUDART_LIBRARY` does.
    #[cfg(feature = "cudart")]
    pub fn cudart_library(mut self, path: impl Into<PathBuf>) -> Self {
        self.locations.cudart = Some(path.into());
        self
    }

    /// Loads this NVML and no other, as `DEVQUERY_NVML_LIBRARY` does.
    pub fn nvml_library(mut self, path: impl Into<PathBuf>) -> Self {
        self.locations.nvml = Some(path.into());
        self
    }

    /// Reads `sys`, `proc` and `dev` below this folder, as `DEVQUERY_SYSROOT` does.
    pub fn sysroot(mut self, path: impl Into<PathBuf>) -> Self {
        self.locations.sysroot = Sysroot::new(path);
        self
    }

    /// Asks the host now. Whatever fails is in the inventory, beside whatever did not.
    #[must_use]
    pub fn run(&self) -> Inventory {
        let (mut backend, environment) = self.backend();
        self.finish(Survey::run(self, &mut *backend, environment))
    }

    /// What makes the driver calls, and the settings that its CUDA has.
    pub(crate) fn backend(&self) -> (Box<dyn Backend>, CudaEnvironment) {
        let mut environment = crate::host::environment::read(&self.locations.sysroot);
        if self.mode != Mode::InProcess {
            environment = self.overriding(environment);
        }
        let locations = self.locations.clone();
        match self.mode {
            #[cfg(feature = "isolated")]
            Mode::Isolated => (
                Box::new(Supervisor::new(self.supervision.clone(), locations, environment.clone())),
                environment,
            ),
            _ => (Box::new(Collector::new(locations)), environment),
        }
    }

    /// Applies a mask or an order that the backend could not.
    pub(crate) fn finish(&self, inventory: Inventory) -> Inventory {
        let wanted = self.overriding(inventory.environment.clone());
        inventory.with_mask(wanted.mask.as_deref(), wanted.device_order)
    }

    fn overriding(&self, environment: CudaEnvironment) -> CudaEnvironment {
        CudaEnvironment {
            mask: self.mask.clone().unwrap_or(environment.mask),
            device_order: self.device_order.unwrap_or(environment.device_order),
            ..environment
        }
    }

    /// This query without what a poller reads in each sample.
    pub(crate) fn identity_only(&self) -> Self {
        Self { processes: false, metrics: MetricSet::default(), ..self.clone() }
    }
}

/// How many devices CUDA would give this process, without starting it. See [`Inventory::count`].
///
/// ```
/// match devquery::count() {
///     Ok(count) => println!("{count} devices"),
///     Err(problem) => eprintln!("{problem}"),
/// }
/// ```
pub fn count() -> Result<u32, Problem> {
    Query::new().metrics([]).run().count()
}

impl Default for Query {
    fn default() -> Self {
        Self::new()
    }
}
