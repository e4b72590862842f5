//! The shapes of call that need no `unsafe` block at the place of use.
//!
//! Each macro compiles only for the functions that `generated.rs` lists under its shape, and only
//! with arguments that cannot mislead the driver: numbers, live handles, and references to one whole
//! value. A versioned struct is given its own version here, so the driver knows its true size. Any
//! other function is called in an `unsafe` block with a reason of its own.

#![cfg_attr(not(feature = "control"), allow(dead_code, unused_macros))]

#[macro_use]
mod codes;
#[macro_use]
mod macros;

use std::ffi::{c_int, c_uint, c_ulonglong};

use super::Nvml;

/// Something that NVML knows by a handle, and that keeps NVML started.
pub(crate) trait Handle {
    type Raw;

    fn library(&self) -> &Nvml;
    fn handle(&self) -> Self::Raw;
}

/// A value that the driver can fill. It holds no pointer for the driver to follow.
pub(crate) trait Output: Default {
    fn set_version(&mut self) {}
}

/// An output that the caller may fill too, since no value of it can mislead the driver.
pub(crate) trait Request: Output {}

/// Something that can be passed safely where C takes a `C`.
pub(crate) trait Argument<C> {
    fn into_c(self) -> C;
}

/// A C enum, or a number that stands for one.
pub(crate) trait Code {
    fn number(self) -> u32;
    fn from_number(number: u32) -> Self;
}

impl Code for u32 {
    fn number(self) -> u32 {
        self
    }

    fn from_number(number: u32) -> Self {
        number
    }
}

/// A place for one result. Whatever it held is cleared.
pub(crate) struct Out<'a, T>(pub(crate) &'a mut T);

impl<T: Output> Argument<*mut T> for Out<'_, T> {
    #[inline]
    fn into_c(self) -> *mut T {
        *self.0 = T::default();
        self.0.set_version();
        self.0
    }
}

impl<T: Request> Argument<*mut T> for &mut T {
    #[inline]
    fn into_c(self) -> *mut T {
        self.set_version();
        self
    }
}

impl<T: Request> Argument<*const T> for &mut T {
    fn into_c(self) -> *const T {
        self.set_version();
        self
    }
}

impl<H: Handle> Argument<H::Raw> for &H {
    #[inline]
    fn into_c(self) -> H::Raw {
        self.handle()
    }
}

macro_rules! output {
    ($type:ty $(, $version:ident)?) => {
        impl Output for $type {$(
            #[inline]
            fn set_version(&mut self) {
                self.version = $version;
            }
        )?}
    };
}

macro_rules! request {
    ($type:ty $(, $version:ident)?) => {
        output!($type $(, $version)?);
        impl Request for $type {}
    };
}

/// A number or an enum, which can also be passed as it is.
macro_rules! value {
    ($type:ty) => {
        request!($type);
        impl Argument<Self> for $type {
            #[inline]
            fn into_c(self) -> Self {
                self
            }
        }
    };
}

macro_rules! c_enum {
    ($type:ty) => {
        value!($type);
        impl Code for $type {
            fn number(self) -> u32 {
                self.0 as _
            }

            fn from_number(number: u32) -> Self {
                Self(number as _)
            }
        }
    };
}

value!(c_int);
value!(c_uint);
value!(c_ulonglong);

#[allow(dead_code, non_camel_case_types, clippy::enum_variant_names)]
pub(crate) mod generated {
    use nvml_sys::*;

    use super::{Argument, Code, Output, Request};

    include!("generated.rs");
}
