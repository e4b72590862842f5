//! The device handle.

use super::shapes::Handle;
use super::{Nvml, sys};
use crate::base::{Error, ErrorKind, Result};

/// A GPU or a MIG slice. It keeps NVML started for as long as it lives.
#[derive(Clone, Debug)]
pub struct Device {
    nvml: Nvml,
    raw: sys::nvmlDevice_t,
    is_slice: bool,
}

// SAFETY: a handle is an opaque token that is valid throughout the process, and NVML is
// thread-safe.
unsafe impl Send for Device {}
// SAFETY: as for `Send`.
unsafe impl Sync for Device {}

impl Device {
    pub(super) fn new(nvml: Nvml, raw: sys::nvmlDevice_t) -> Self {
        Self { nvml, raw, is_slice: false }
    }

    pub(super) fn slice(nvml: Nvml, raw: sys::nvmlDevice_t) -> Self {
        Self { nvml, raw, is_slice: true }
    }

    /// Whether this is a MIG slice. NVML calls one an invalid argument in most getters.
    pub fn is_mig_slice(&self) -> bool {
        self.is_slice
    }

    /// The library that the handle belongs to.
    pub fn nvml(&self) -> &Nvml {
        &self.nvml
    }

    /// The handle, for calls through [`Nvml::raw`].
    pub fn raw(&self) -> sys::nvmlDevice_t {
        self.raw
    }
}

impl Handle for Device {
    type Raw = sys::nvmlDevice_t;

    #[inline]
    fn library(&self) -> &Nvml {
        &self.nvml
    }

    #[inline]
    fn handle(&self) -> Self::Raw {
        self.raw
    }
}

/// A figure that the driver may not have.
#[inline]
pub(crate) fn supported<T>(value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::bare(ErrorKind::NotSupported))
}

/// Refuses all ones, which is how a successful call says "not available".
#[inline]
pub(super) fn available(value: u32) -> Result<u32> {
    supported((value != u32::MAX).then_some(value))
}

/// As [`available`], for a 64-bit counter.
pub(super) fn available_count(value: u64) -> Result<u64> {
    supported((value != u64::MAX).then_some(value))
}

pub(super) fn enabled(state: sys::nvmlEnableState_t) -> Result<bool> {
    Ok(state == sys::nvmlEnableState_t::NVML_FEATURE_ENABLED)
}
