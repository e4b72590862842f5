//! The owners of instances that this program has created.

use std::ops::Deref;

use super::compute_instance::compute_handles;
use super::{ComputeInstance, GpuInstance};
use crate::base::Result;
use crate::nvml::shapes::Handle;
use crate::nvml::{Nvml, sys};

/// A new GPU instance, which is destroyed with all its compute instances unless it is
/// [kept](Self::keep).
///
/// That happens once this is dropped and no other handle of the instance is left. It fails silently
/// if a process runs there. To hear of that, keep the instance and pass it to
/// [`Control::destroy_gpu_instance`](crate::nvml::Control::destroy_gpu_instance).
///
/// If other programs may replace the instance, keep it: an owner cannot tell their new instance from
/// its own when the driver gives both the same handle.
#[derive(Debug)]
#[must_use = "the instance is destroyed when this is dropped"]
pub struct OwnedGpuInstance {
    instance: GpuInstance,
    is_kept: bool,
}

/// A new compute instance, which is destroyed unless it is [kept](Self::keep).
///
/// That happens once this is dropped and no other handle of the instance is left. It fails silently
/// if a process runs there. To hear of that, keep the instance and pass it to
/// [`destroy_compute_instance`](super::GpuInstanceControl::destroy_compute_instance).
#[derive(Debug)]
#[must_use = "the instance is destroyed when this is dropped"]
pub struct OwnedComputeInstance {
    instance: ComputeInstance,
    is_kept: bool,
}

impl OwnedGpuInstance {
    pub(super) fn new(instance: GpuInstance) -> Self {
        Self { instance, is_kept: false }
    }

    /// Lets the instance outlast the program.
    pub fn keep(mut self) -> GpuInstance {
        self.is_kept = true;
        self.instance.clone()
    }
}

impl OwnedComputeInstance {
    pub(super) fn new(instance: ComputeInstance) -> Self {
        Self { instance, is_kept: false }
    }

    /// Lets the instance last as long as its GPU instance.
    pub fn keep(mut self) -> ComputeInstance {
        self.is_kept = true;
        self.instance.clone()
    }
}

impl Deref for OwnedGpuInstance {
    type Target = GpuInstance;

    fn deref(&self) -> &GpuInstance {
        &self.instance
    }
}

impl Deref for OwnedComputeInstance {
    type Target = ComputeInstance;

    fn deref(&self) -> &ComputeInstance {
        &self.instance
    }
}

impl Drop for OwnedGpuInstance {
    fn drop(&mut self) {
        if !self.is_kept {
            self.held.destroy_at_end(self.library(), destroy_gpu_instance);
        }
    }
}

impl Drop for OwnedComputeInstance {
    fn drop(&mut self) {
        if !self.is_kept {
            self.held.destroy_at_end(self.library(), destroy_compute_instance);
        }
    }
}

/// A GPU instance on its way out, whose uses are no longer counted.
struct Leaving<'a>(&'a Nvml, sys::nvmlGpuInstance_t);

impl Handle for Leaving<'_> {
    type Raw = sys::nvmlGpuInstance_t;

    fn library(&self) -> &Nvml {
        self.0
    }

    fn handle(&self) -> Self::Raw {
        self.1
    }
}

/// # Safety
///
/// The handle is live, and neither it nor those of its compute instances are used after a success.
pub(super) unsafe fn destroy_gpu_instance(nvml: &Nvml, raw: sys::nvmlGpuInstance_t) -> Result<()> {
    for inner in compute_handles(&Leaving(nvml, raw))? {
        // SAFETY: a `ComputeInstance` holds its GPU instance, so there is none.
        unsafe { destroy_compute_instance(nvml, inner) }?;
    }
    // SAFETY: the caller's promise.
    unsafe { call!(nvml.raw(), nvmlGpuInstanceDestroy(raw)) }
}

/// # Safety
///
/// The handle is live, and is not used after a success.
pub(super) unsafe fn destroy_compute_instance(
    nvml: &Nvml,
    raw: sys::nvmlComputeInstance_t,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { call!(nvml.raw(), nvmlComputeInstanceDestroy(raw)) }
}
