//! Virtual GPUs, as the hypervisor's host sees them.
//!
//! A GPU offers [types](VgpuType), each a fixed share of it, and a virtual machine runs on an
//! [instance](VgpuInstance) of one. The way in is through the methods with `vgpu` in their names on
//! [`Nvml`](super::Nvml), [`Device`](super::Device) and [`GpuInstance`](super::GpuInstance). They need
//! NVIDIA's vGPU Manager: the ordinary driver, and the one in a guest, do not support most of them.
//!
//! ```no_run
//! let nvml = devquery::nvml::Nvml::init()?;
//! for gpu in nvml.devices()?.flatten() {
//!     for vgpu in gpu.active_vgpus()? {
//!         println!("{} has a {}", vgpu.vm_id()?.text, vgpu.vgpu_type()?.name()?);
//!     }
//! }
//! # Ok::<(), devquery::Error>(())
//! ```

mod capabilities;
#[cfg(feature = "control")]
mod control;
mod instance;
mod license;
mod metadata;
mod migration;
mod placement;
mod record;
mod scheduler;
mod scheduler_log;
mod types;
mod utilization;
mod workload;

pub use capabilities::{DeviceCapability, DriverCapability, HostMode, TypeCapability};
#[cfg(feature = "control")]
pub use control::{TimeSlice, VgpuControl};
pub use instance::{VgpuInstance, VmId, VmIdKind};
pub use license::{License, LicenseState};
pub use metadata::{GpuMetadata, VgpuMetadata};
pub use migration::{Compatibility, CompatibilityLimits, Versions, VmStates};
pub use placement::{PlacementMode, Placements};
pub use scheduler::{SchedulerCapabilities, SchedulerEngine, SchedulerPolicy, SchedulerState};
pub use scheduler_log::{SchedulerLog, SchedulerLogEntry};
pub use types::{Resolution, VgpuType};
pub use utilization::{EngineShares, GuestProcessUtilization, VgpuUtilization};

/// Room in the first call for a list, which is more than a GPU has of most things here.
const USUAL_COUNT: u32 = 64;
