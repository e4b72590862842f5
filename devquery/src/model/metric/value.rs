//! The value of a metric, and its unit.

use std::borrow::Cow;
use std::fmt;

use crate::base::text::pad;

named_enum! {
    /// What a metric's numbers count.
    pub enum Unit {
        /// Bytes.
        Bytes = "bytes",
        /// Percent.
        Percent = "percent",
        /// Degrees Celsius.
        Celsius = "celsius",
        /// Bytes a second.
        BytesPerSecond = "bytes_per_second",
        /// Watts.
        Watts = "watts",
        /// Joules.
        Joules = "joules",
        /// Megahertz.
        Megahertz = "mhz",
        /// Events.
        Count = "count",
        /// A number with no unit.
        Number = "number",
        /// On or off.
        Flag = "flag",
        /// A name or other text.
        Text = "text",
    }
}

/// What a metric reads.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(untagged))]
#[non_exhaustive]
pub enum Value {
    /// A whole number.
    Integer(i64),
    /// A number with a fraction.
    Float(f64),
    /// On or off.
    Flag(bool),
    /// The name of a state, or text from the driver.
    Text(Cow<'static, str>),
}

impl Value {
    /// The value, if it is a whole number.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::Integer(number) => Some(number),
            _ => None,
        }
    }

    /// The value, if it is a whole number that is not negative.
    pub fn as_u64(&self) -> Option<u64> {
        self.as_i64()?.try_into().ok()
    }

    /// The value, if it is a number.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The value, if it is a flag.
    pub fn as_bool(&self) -> Option<bool> {
        match *self {
            Self::Flag(flag) => Some(flag),
            _ => None,
        }
    }

    /// The value, if it is text.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

macro_rules! conversions {
    ($($type:ty => $convert:expr,)+) => {$(
        impl From<$type> for Value {
            #[inline]
            fn from(value: $type) -> Self {
                ($convert)(value)
            }
        }
    )+};
}

conversions! {
    u32 => |n| Value::Integer(i64::from(n)),
    i32 => |n| Value::Integer(i64::from(n)),
    u64 => |n| i64::try_from(n).map_or_else(|_| huge(n), Value::Integer),
    f64 => Value::Float,
    bool => Value::Flag,
    &'static str => |text| Value::Text(Cow::Borrowed(text)),
    String => |text| Value::Text(Cow::Owned(text)),
}

#[cold]
fn huge(number: u64) -> Value {
    Value::Float(number as f64)
}

/// A precision applies to a number with a fraction, and does not cut a flag or text.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(f),
            Self::Float(number) => number.fmt(f),
            Self::Flag(flag) => pad(f, flag),
            Self::Text(text) => pad(f, text),
        }
    }
}
