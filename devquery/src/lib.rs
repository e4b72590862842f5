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
//! | To | Use |
//! |---|---|
//! | Learn what CUDA will use, without spoiling `fork` | [`Mode`], [`Inventory::visible`], [`Inventory::predict`] |
//! | Sample readings over time | [`Query::poller`], [`Metric`] |
//! | Choose and reserve free GPUs | [`jobs`] |
//! | Give each worker a device and CPUs | [`workers`] |
//! | Find out why CUDA does not work | [`doctor`] |
//! | Test against a host that you do not have | [`Inventory::load`], [`Inventory::demo`] |
//! | Make single calls, or reach the raw bindings | [`cuda`], [`cudart`], [`nvml`] |
//!
//! NVIDIA's libraries are loaded at run time, so one build runs on every host, with or without a
//! driver.
//!
//! # Features
//!
//! All are on by default. With none, the crate still lists, numbers and polls GPUs.
//!
//! | Feature | Adds |
//! |---|---|
//! | `serde` | Serde's traits, snapshots and [`Inventory::demo`] |
//! | `isolated` | [`Mode::Isolated`] |
//! | `doctor`, `cudart` | The modules of those names |
//! | `jobs` | [`jobs`] and [`workers`] |
//! | `config` | Reading `devquery.toml` in a [`workers::Request`] |

#![warn(missing_docs, missing_debug_implementations)]
#![cfg_attr(docsrs, feature(doc_cfg))]
// The full build finds dead code. A smaller one has some by design, and compiles none of it.
#![cfg_attr(
    not(all(feature = "config", feature = "cudart", feature = "doctor", feature = "isolated")),
    allow(dead_code, unused_imports, rustdoc::broken_intra_doc_links)
)]

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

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
#[cfg(feature = "jobs")]
pub mod jobs;
pub mod nvml;
#[cfg(feature = "jobs")]
pub mod workers;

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
mod poller;
mod query;
mod reading;
mod selector;
mod snapshot;
mod version;
mod visibility;

pub use compute_device::{ComputeDevice, DeviceKind, FrameworkName};
pub use cpu_set::CpuSet;
pub use error::{Api, Error, ErrorKind, ParseError, Result};
#[cfg(feature = "isolated")]
pub use helper::run_helper_if_asked;
pub use id::{CudaOrdinal, DeviceMinor, NvmlIndex, PciAddress, Uuid};
pub use inventory::{
    Cpu, CpuVendor, DriverInfo, Gpu, Holder, Host, Inventory, LibraryInfo, LibraryState, Link,
    MemorySource, Nvlinks, OrdinalSource, Pinning, Problem, Process, ProcessKind, SelectError,
    Severity, Tpu, Visibility,
};
pub use metric::{Cost, Metric, MetricKind, Metrics, Unit, Value};
pub use poller::{Poller, Ticker};
pub use query::{Detail, Mode, Query, count};
pub use reading::{Reading, Reason};
pub use selector::Selector;
#[cfg(feature = "serde")]
pub use snapshot::SnapshotError;
pub use version::{ComputeCapability, CudaVersion};
pub use visibility::{CudaEnvironment, DeviceOrder, Doubt, HiddenReason, Prediction};
