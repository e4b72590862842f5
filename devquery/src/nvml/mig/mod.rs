//! Multi-Instance GPU (MIG), from Ampere on.
//!
//! A GPU in MIG mode is divided into GPU instances, each with its own memory, and those into compute
//! instances. A compute instance is what a program sees as a device, and is called a slice here.

#[cfg(feature = "nvml-all")]
mod attributes;
#[cfg(feature = "nvml-all")]
mod compute_instance;
#[cfg(feature = "control")]
mod control;
#[cfg(feature = "nvml-all")]
mod gpu_instance;
#[cfg(feature = "nvml-all")]
mod held;
#[cfg(feature = "nvml-all")]
mod offers;
#[cfg(feature = "control")]
mod owners;
#[cfg(feature = "nvml-all")]
mod profiles;
mod slices;

#[cfg(feature = "nvml-all")]
pub use attributes::MigAttributes;
#[cfg(feature = "nvml-all")]
pub use compute_instance::{ComputeInstance, ComputeInstanceInfo};
#[cfg(feature = "control")]
pub use control::{GpuInstanceControl, MigActivation};
#[cfg(feature = "nvml-all")]
pub use gpu_instance::{GpuInstance, GpuInstanceInfo, MigPlacement};
#[cfg(feature = "control")]
pub use owners::{OwnedComputeInstance, OwnedGpuInstance};
#[cfg(feature = "nvml-all")]
pub use profiles::{ComputeInstanceProfile, GpuInstanceProfile, MigEngines};
