//! Which NVIDIA GPUs a host has, which ones CUDA will use, and how they are doing.
//!
//! ```
//! let inventory = devquery::Query::new().run();
//! for gpu in &inventory.gpus {
//!     println!("{} {}", gpu.uuid, gpu.name);
//! }
//! for problem in &inventory.problems {
//!     eprintln!("{problem}");
//! }
//! ```
//!
//! A [`Query`] returns an [`Inventory`]: plain data in which every field is a value or the reason
//! that there is none. Nothing is cached; run the query again for fresh readings.
//!
//! The modules [`cuda`], [`nvml`] and `cudart` are safe wrappers over one library each, and work
//! alone. All three are loaded at run time, so one build runs on every host, with or without a
//! driver.

#![warn(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]
// The full build finds dead code. A smaller one has some by design, and compiles none of it.
#![cfg_attr(
    not(all(feature = "config", feature = "cudart", feature = "doctor", feature = "isolated")),
    allow(dead_code, unused_imports)
)]

#[macro_use]
mod ffi;
#[macro_use]
mod fields;
#[macro_use]
mod text;

#[macro_use]
pub mod cuda;
#[cfg(feature = "cudart")]
pub mod cudart;
#[cfg(feature = "doctor")]
pub mod doctor;
pub mod evidence;
pub mod nvml;

mod collect;
mod compute_device;
mod cpu_set;
mod error;
#[cfg(feature = "isolated")]
mod helper;
mod id;
mod inventory;
mod locate;
mod metric;
mod os;
#[cfg(feature = "jobs")]
mod pick;
mod poller;
mod query;
mod reading;
#[cfg(feature = "jobs")]
mod reservation;
mod selector;
mod snapshot;
mod version;
mod visibility;
#[cfg(feature = "jobs")]
mod workers;

pub use compute_device::{ComputeDevice, DeviceKind, FrameworkName};
pub use cpu_set::CpuSet;
#[cfg(feature = "doctor")]
pub use doctor::{Diagnosis, FindingKind, Verdict};
pub use error::{Api, Error, ErrorKind, ParseError, Result};
pub use evidence::Evidence;
#[cfg(feature = "isolated")]
pub use helper::run_helper_if_asked;
pub use id::{CudaOrdinal, DeviceMinor, NvmlIndex, PciAddress, Uuid};
pub use inventory::{
    Cpu, CpuVendor, DriverInfo, Gpu, Host, Inventory, LibraryInfo, LibraryState, MemorySource,
    OrdinalSource, Problem, Severity, Visibility,
};
pub use inventory::{Holder, Link, NvLinks, Pinning, Process, ProcessKind, Tpu};
pub use metric::{Cost, Metric, MetricKind, Metrics, Unit, Value};
#[cfg(feature = "jobs")]
pub use pick::{Allowance, Choice, Hindrance, Request, parse_size};
pub use poller::{Poller, Ticker};
pub use query::{Detail, Mode, Query, count};
pub use reading::{Reading, Reason};
#[cfg(feature = "jobs")]
pub use reservation::{Reservation, ReserveError, Shortage};
pub use selector::{SelectError, Selector};
#[cfg(feature = "serde")]
pub use snapshot::SnapshotError;
pub use version::{ComputeCapability, CudaVersion};
pub use visibility::{CudaEnvironment, DeviceOrder, Doubt, HiddenReason, Prediction};
#[cfg(feature = "config")]
pub use workers::ConfigError;
#[cfg(feature = "jobs")]
pub use workers::{Worker, WorkerPlan, WorkerRequest, WorkerSource, WorkersError};
