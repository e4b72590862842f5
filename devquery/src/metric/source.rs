//! Where a metric's value comes from.

use super::{Probe, Value};
use crate::nvml::Activity;
use crate::{Reading, Result};

#[derive(Clone, Copy)]
pub(super) enum Source {
    Call(Call),
    /// A field, and the call that stands in where the driver lacks it.
    Field(FieldId, Decode, Option<Call>),
    /// The rate of a field that counts units of this many bytes, and the call that stands in.
    Rate(FieldId, u32, Option<Call>),
    Activity(fn(&Activity) -> Option<f64>),
}

#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) function: &'static str,
    /// It writes in place. Copying a value that was just made would cost as much as a fast call.
    pub(super) read: fn(&mut Probe<'_>, &mut Reading<Value>) -> Result<()>,
}

#[derive(Clone, Copy)]
pub(super) struct FieldId {
    pub(super) name: &'static str,
    pub(super) id: u32,
    pub(super) scope: u32,
}

/// From a field's number to the metric's unit.
#[derive(Clone, Copy)]
pub(super) enum Decode {
    Whole,
    Thousandths,
    Kibibytes,
    Boolean,
}

impl Decode {
    pub(super) fn apply(self, number: i64) -> Value {
        match self {
            Self::Whole => Value::Integer(number),
            Self::Thousandths => Value::Float(number as f64 / 1000.0),
            Self::Kibibytes => Value::Integer(number.saturating_mul(1024)),
            Self::Boolean => Value::Flag(number != 0),
        }
    }
}

impl Source {
    /// The header's name for the function or the field.
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Call(call) => call.function,
            Self::Field(field, ..) | Self::Rate(field, ..) => field.name,
            Self::Activity(_) => "nvmlGpmMetricsGet",
        }
    }
}

/// Spells a [`Source`] in a row of the table. `$p` names the probe that the calls read from.
macro_rules! source {
    ($p:ident, call($function:ident, $read:expr)) => { Source::Call(source!(@call $p, $function, $read)) };
    ($p:ident, field($id:ident $([$scope:expr])?, $decode:ident $(, $fallback:expr)?)) => {
        Source::Field(source!(@field $id $($scope)?), Decode::$decode, source!(@fallback $p $(, $fallback)?))
    };
    ($p:ident, rate($id:ident $([$scope:expr])?, $bytes:literal $(, $fallback:expr)?)) => {
        Source::Rate(source!(@field $id $($scope)?), $bytes, source!(@fallback $p $(, $fallback)?))
    };
    ($p:ident, activity($figure:ident)) => { Source::Activity(|activity| activity.$figure) };

    (@call $p:ident, $function:ident, $read:expr) => {
        Call {
            function: stringify!($function),
            read: |$p, out| {
                let value = $read;
                *out = crate::Reading::Value(Value::from(value));
                Ok(())
            },
        }
    };
    (@fallback $p:ident) => { None };
    (@fallback $p:ident, $read:expr) => { Some(source!(@call $p, fallback, $read)) };
    (@field $id:ident) => { source!(@field $id 0) };
    (@field $id:ident $scope:expr) => { FieldId { name: stringify!($id), id: nvml_sys::$id, scope: $scope } };
}
