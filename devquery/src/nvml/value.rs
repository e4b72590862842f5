//! The numbers and timestamps of fields and samples.

#![cfg_attr(not(feature = "nvml-all"), allow(unreachable_pub, reason = "that feature exports it"))]

use std::time::{Duration, SystemTime};

use super::sys::{self, nvmlValueType_t as Type};
use crate::base::{Error, ErrorKind, Result};

/// A number whose type the driver chose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum TypedValue {
    /// A floating-point number.
    F64(f64),
    /// An unsigned integer of 16 bits.
    U16(u16),
    /// An unsigned integer of 32 bits.
    U32(u32),
    /// An unsigned integer of 64 bits.
    U64(u64),
    /// A signed integer of 32 bits.
    I32(i32),
    /// A signed integer of 64 bits.
    I64(i64),
}

impl TypedValue {
    /// Reads a union that was zeroed before the driver filled it.
    pub(crate) fn from_raw(label: Type, value: sys::nvmlValue_t) -> Result<Self> {
        // SAFETY: every member is a plain number, and all of the union's bytes are initialised.
        unsafe {
            Ok(match label {
                Type::NVML_VALUE_TYPE_DOUBLE => Self::F64(value.dVal),
                Type::NVML_VALUE_TYPE_UNSIGNED_SHORT => Self::U16(value.usVal),
                Type::NVML_VALUE_TYPE_UNSIGNED_INT => Self::U32(value.uiVal),
                Type::NVML_VALUE_TYPE_UNSIGNED_LONG if std::ffi::c_ulong::BITS == 32 => {
                    Self::U32(value.uiVal)
                }
                Type::NVML_VALUE_TYPE_UNSIGNED_LONG | Type::NVML_VALUE_TYPE_UNSIGNED_LONG_LONG => {
                    Self::U64(value.ullVal)
                }
                Type::NVML_VALUE_TYPE_SIGNED_INT => Self::I32(value.siVal),
                Type::NVML_VALUE_TYPE_SIGNED_LONG_LONG => Self::I64(value.sllVal),
                _ => return Err(Error::bare(ErrorKind::NotSupported)),
            })
        }
    }

    /// The number, if it is whole and fits.
    pub fn as_u64(self) -> Option<u64> {
        self.whole()?.try_into().ok()
    }

    /// The number, if it is whole and fits.
    #[cfg(feature = "nvml-all")]
    pub fn as_i64(self) -> Option<i64> {
        self.whole()?.try_into().ok()
    }

    /// The number as a float. An integer beyond 2⁵³ is rounded.
    #[cfg(feature = "nvml-all")]
    pub fn as_f64(self) -> f64 {
        match self {
            Self::F64(number) => number,
            Self::U16(number) => number.into(),
            Self::U32(number) => number.into(),
            Self::U64(number) => number as f64,
            Self::I32(number) => number.into(),
            Self::I64(number) => number as f64,
        }
    }

    fn whole(self) -> Option<i128> {
        match self {
            Self::F64(number) => (number.fract() == 0.0).then_some(number as i128),
            Self::U16(number) => Some(number.into()),
            Self::U32(number) => Some(number.into()),
            Self::U64(number) => Some(number.into()),
            Self::I32(number) => Some(number.into()),
            Self::I64(number) => Some(number.into()),
        }
    }
}

/// The time of one of NVML's timestamps, which count microseconds since 1970.
pub(crate) fn time_from_micros(micros: u64) -> Result<SystemTime> {
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_micros(micros)).ok_or_else(|| {
        Error::new(ErrorKind::InvalidData, format_args!("the driver's timestamp is {micros}"))
    })
}

/// The timestamp of `time`. One before 1970 is zero, which asks for everything.
pub(crate) fn micros_from_time(time: SystemTime) -> u64 {
    let since = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    since.as_micros().try_into().unwrap_or(u64::MAX)
}
