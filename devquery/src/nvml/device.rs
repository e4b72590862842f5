//! The device handle, and the shapes that its getters take.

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

/// Calls `function(device, selectors…, &mut value)` and returns the value, which starts as
/// `initial` or zeroed.
macro_rules! get {
    ($device:expr, $function:ident($($selector:expr),*) $(, $initial:expr)?) => {
        // SAFETY: the handle is live, the selectors are plain values, and a getter of this shape
        // writes one value of the type that its signature names.
        unsafe { read!($device.nvml().raw(), $($initial,)? out => $function($device.raw(), $($selector,)* out)) }
    };
}

/// Calls `function(device, &mut first, &mut second)` and returns both.
macro_rules! get_pair {
    ($device:expr, $function:ident()) => {{
        let mut second = Default::default();
        // SAFETY: the handle is live, and a getter of this shape writes one value to each pointer.
        unsafe {
            read!($device.nvml().raw(), first => $function(
                $device.raw(),
                first,
                &mut second
            ))
        }
        .map(|first| (first, second))
    }};
}

/// Calls `function(device, buffer, length)` and returns the string.
macro_rules! get_text {
    ($device:expr, $function:ident(), $size:ident) => {
        // SAFETY: the handle is live, and a getter of this shape writes at most `length` bytes.
        unsafe {
            read_text!($device.nvml().raw(), nvml_sys::$size, (buffer, length) =>
                $function($device.raw(), buffer, length))
        }
    };
}

/// Defines methods that each make one `get!`, and pass its value through `convert`.
macro_rules! getters {
    ($(
        $(#[$doc:meta])*
        $name:ident($($parameter:ident: $parameter_type:ty),*) -> $type:ty
            = $function:ident($($selector:expr),*) => $convert:expr;
    )+) => {
        impl $crate::nvml::Device {$(
            $(#[$doc])*
            #[doc = concat!("\n\nCalls `", stringify!($function), "`.")]
            #[inline]
            pub fn $name(&self $(, $parameter: $parameter_type)*) -> $crate::base::Result<$type> {
                get!(self, $function($($selector),*)).and_then($convert)
            }
        )+}
    };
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
