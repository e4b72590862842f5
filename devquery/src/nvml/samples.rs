//! The driver's own history of power, utilisation and clocks.

use std::time::SystemTime;

use super::sys;
use super::value::{TypedValue, time_from_micros};
use crate::base::Result;

/// One value that the driver recorded.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TimedSample {
    /// When it was recorded.
    pub time: SystemTime,
    /// The value, in the unit of what was asked for.
    pub value: TypedValue,
}

impl TimedSample {
    pub(crate) fn from_raw(label: sys::nvmlValueType_t, raw: &sys::nvmlSample_t) -> Result<Self> {
        Ok(Self {
            time: time_from_micros(raw.timeStamp)?,
            value: TypedValue::from_raw(label, raw.sampleValue)?,
        })
    }
}
