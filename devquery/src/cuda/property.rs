//! CUDA's properties as a list, for programs that show them all.

use std::fmt;

use super::properties::{ComputeMode, Properties};
use crate::base::Reading;
use crate::base::text::pad;

/// The value of any field of [`Properties`], with its unit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PropertyValue {
    /// Yes or no.
    Flag(bool),
    /// A count, a limit or a code, with no unit.
    Number(i64),
    /// A size in bytes.
    Bytes(u64),
    /// A bandwidth in bytes a second.
    BytesPerSecond(u64),
    /// A clock rate in kilohertz.
    Kilohertz(u32),
    /// A width in bits.
    Bits(u32),
    /// A PCI id, with the vendor in its low half.
    PciId(u32),
    /// Several numbers, such as one limit for each dimension.
    List(Vec<u32>),
    /// A name, an identifier or a version.
    Text(String),
}

/// Converts a field of the table. Its type says how, except for the fields that are named here.
#[deny(unused_macro_rules)]
#[rustfmt::skip]
macro_rules! to_value {
    (clock_rate_khz) => { PropertyValue::Kilohertz };
    (memory_clock_rate_khz) => { PropertyValue::Kilohertz };
    (memory_bus_width_bits) => { PropertyValue::Bits };
    (pci_device_id) => { PropertyValue::PciId };
    (pci_subsystem_id) => { PropertyValue::PciId };
    ($other:ident) => { Member::into_value };
}

macro_rules! list_members {
    ($($(#[$doc:meta])* $field:ident: $type:ty = $member:ident in $runtimes:ident $attributes:tt;)+) => {
        fn members(properties: &Properties) -> Vec<(&'static str, Reading<PropertyValue>)> {
            vec![$((stringify!($field), properties.$field.map(to_value!($field)))),+]
        }
    };
}

with_members!(list_members! {});

impl Properties {
    /// The fields that were asked for, in their order, each with its name, which is also its key
    /// in JSON.
    ///
    /// ```
    /// use devquery::cuda::{Properties, PropertyValue};
    /// use devquery::Reading;
    ///
    /// let mut properties = Properties::default();
    /// properties.l2_cache_bytes = Reading::Value(4096);
    /// let listed: Vec<_> = properties.iter().collect();
    /// assert_eq!(listed, [("l2_cache_bytes", Reading::Value(PropertyValue::Bytes(4096)))]);
    /// ```
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Reading<PropertyValue>)> {
        let bandwidth = self.peak_memory_bandwidth_bytes_per_second;
        let others = [
            ("name", self.name.as_ref().map(text)),
            ("uuid", self.uuid.map(text)),
            ("luid", self.luid.map(|bytes| bytes.map(u32::from).into_value())),
            ("luid_device_node_mask", self.luid_device_node_mask.map(Member::into_value)),
            ("compute_capability", self.compute_capability.map(text)),
            ("cores_per_multiprocessor", self.cores_per_multiprocessor.map(Member::into_value)),
            (
                "peak_memory_bandwidth_bytes_per_second",
                bandwidth.map(PropertyValue::BytesPerSecond),
            ),
            ("total_global_memory_bytes", self.total_global_memory_bytes.map(PropertyValue::Bytes)),
        ];
        others.into_iter().chain(members(self)).filter(|(_, reading)| reading.is_asked())
    }
}

fn text(value: impl fmt::Display) -> PropertyValue {
    PropertyValue::Text(value.to_string())
}

/// A type that the table gives to its fields.
trait Member {
    fn into_value(self) -> PropertyValue;
}

impl Member for bool {
    fn into_value(self) -> PropertyValue {
        PropertyValue::Flag(self)
    }
}

impl Member for i32 {
    fn into_value(self) -> PropertyValue {
        PropertyValue::Number(self.into())
    }
}

impl Member for u32 {
    fn into_value(self) -> PropertyValue {
        PropertyValue::Number(self.into())
    }
}

/// The table has this type for sizes only.
impl Member for u64 {
    fn into_value(self) -> PropertyValue {
        PropertyValue::Bytes(self)
    }
}

impl<const N: usize> Member for [u32; N] {
    fn into_value(self) -> PropertyValue {
        PropertyValue::List(self.into())
    }
}

impl Member for ComputeMode {
    fn into_value(self) -> PropertyValue {
        text(self)
    }
}

/// The value without its unit. A PCI id is in hexadecimal, and a list is joined by commas.
impl fmt::Display for PropertyValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => pad(f, flag),
            Self::Number(number) => number.fmt(f),
            Self::Bytes(number) | Self::BytesPerSecond(number) => number.fmt(f),
            Self::Kilohertz(number) | Self::Bits(number) => number.fmt(f),
            Self::PciId(id) => pad(f, format_args!("{id:#010X}")),
            Self::List(numbers) => {
                pad(f, numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Text(text) => pad(f, text),
        }
    }
}
