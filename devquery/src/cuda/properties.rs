//! `cudaDeviceProp`, typed, and read through the driver.

use super::{Attribute, Device};
use crate::base::{ComputeCapability, Error, ErrorKind, Reading, Reason, Uuid};
use crate::cuda::detail::Detail;

named_enum! {
    /// Who may create a context on a GPU.
    pub enum ComputeMode {
        /// Any number of processes.
        Default = "default",
        /// Nobody.
        Prohibited = "prohibited",
        /// One process at a time.
        ExclusiveProcess = "exclusive_process",
    }
}

impl ComputeMode {
    /// CUDA and NVML number the modes alike.
    pub(crate) fn from_number(number: i64) -> Option<Self> {
        match number {
            0 => Some(Self::Default),
            2 => Some(Self::Prohibited),
            3 => Some(Self::ExclusiveProcess),
            _ => None,
        }
    }
}

/// A type that is made of C integers. `None` stands for CUDA's -1, "there is none".
pub(crate) trait FromIntegers: Sized {
    fn from_integers(integers: &[i64]) -> Option<Self>;
}

macro_rules! from_one_integer {
    ($($type:ty => $convert:expr,)+) => {$(
        impl FromIntegers for $type {
            fn from_integers(integers: &[i64]) -> Option<Self> {
                integers.first().copied().and_then($convert)
            }
        }
    )+};
}

from_one_integer! {
    bool => |n| Some(n != 0),
    i32 => |n| n.try_into().ok(),
    u64 => |n| n.try_into().ok(),
    // PCI ids use all 32 bits of the `int`.
    u32 => |n| (n != -1).then_some(n as u32),
    ComputeMode => ComputeMode::from_number,
}

impl<const N: usize> FromIntegers for [u32; N] {
    fn from_integers(integers: &[i64]) -> Option<Self> {
        let numbers: Option<Vec<u32>> = integers.iter().map(|&n| n.try_into().ok()).collect();
        numbers?.try_into().ok()
    }
}

macro_rules! define {
    ($($(#[$doc:meta])* $field:ident: $type:ty = $member:ident in $runtimes:ident [$($attribute:ident),+];)+) => {
        readings! {
            /// Every member of `cudaDeviceProp` in CUDA 11, 12 and 13.
            ///
            /// A member that the driver or the runtime is too old or too new to have is
            /// [`NotSupported`](crate::Reason::NotSupported).
            part Properties {
                /// The product name.
                pub name: Reading<String>,
                /// The UUID.
                pub uuid: Reading<Uuid>,
                /// The identifier that Windows gives the adapter.
                pub luid: Reading<[u8; 8]>,
                /// The adapter's node mask on Windows.
                pub luid_device_node_mask: Reading<u32>,
                /// The architecture version: the members `major` and `minor`.
                pub compute_capability: Reading<ComputeCapability>,
                /// FP32 cores in one multiprocessor, derived from the architecture.
                pub cores_per_multiprocessor: Reading<u32>,
                /// Two transfers a clock over the whole bus, derived from both.
                pub peak_memory_bandwidth_bytes_per_second: Reading<u64>,
                /// The memory that CUDA can use.
                #[doc(alias = "totalGlobalMem")]
                pub total_global_memory_bytes: Reading<u64>,
                $($(#[$doc])*
                #[doc = concat!("\n\nThe member `", stringify!($member), "`.")]
                pub $field: Reading<$type>,)+
            }
        }

        /// The fields that are attributes.
        fn from_attributes(detail: Detail, mut read: impl FnMut(Attribute) -> Reading<i32>) -> Properties {
            let mut read = |attribute| match detail.includes(attribute) {
                true => read(attribute),
                false => Reading::NotAsked,
            };
            Properties {
                $($field: combine(&[$(Attribute::$attribute),+], &mut read),)+
                ..Properties::default()
            }
        }
    };
}

with_members!(define! {});

#[inline(never)]
fn combine<T: FromIntegers>(
    attributes: &[Attribute],
    read: &mut dyn FnMut(Attribute) -> Reading<i32>,
) -> Reading<T> {
    let mut integers = [0; 3];
    for (integer, &attribute) in integers.iter_mut().zip(attributes) {
        match read(attribute) {
            Reading::Value(number) => *integer = number.into(),
            none => return none.and_then(|_| Reading::NotAsked),
        }
    }
    Reading::if_supported(T::from_integers(&integers[..attributes.len()]))
}

impl Detail {
    fn includes(self, attribute: Attribute) -> bool {
        self == Self::All
            || matches!(
                attribute,
                Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
                    | Attribute::CU_DEVICE_ATTRIBUTE_INTEGRATED
                    | Attribute::CU_DEVICE_ATTRIBUTE_CLOCK_RATE
                    | Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE
                    | Attribute::CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH
            )
    }
}

impl Device {
    /// Every member of `cudaDeviceProp`, without the runtime. A field that cannot be read does
    /// not affect the others.
    pub fn properties(&self) -> Properties {
        Properties {
            name: self.name().into(),
            uuid: self.uuid().into(),
            compute_capability: self.compute_capability().into(),
            ..self.read_properties(Detail::All, &mut |_| {})
        }
    }

    /// The properties in this much detail, less the three that a [`Gpu`](crate::Gpu) has itself.
    /// Each error behind a reason goes to `on_error`.
    pub(crate) fn read_properties(
        &self,
        detail: Detail,
        on_error: &mut dyn FnMut(&Error),
    ) -> Properties {
        let attributes = from_attributes(detail, |attribute| match self.attribute(attribute) {
            Err(error) if error.kind() == ErrorKind::InvalidArgument => Reading::NOT_SUPPORTED,
            result => result.inspect_err(&mut *on_error).into(),
        });
        let luid = match detail {
            Detail::Summary => Reading::NotAsked,
            Detail::All if cfg!(windows) => self.luid().inspect_err(&mut *on_error).into(),
            Detail::All => Reading::NOT_SUPPORTED,
        };
        let capability = self.compute_capability().inspect_err(&mut *on_error).into();
        Properties {
            luid: luid.map(|luid| luid.bytes),
            luid_device_node_mask: luid.map(|luid| luid.node_mask),

            total_global_memory_bytes: self.total_memory_bytes().inspect_err(on_error).into(),
            ..attributes
        }
        .with_derived(capability)
    }
}

impl Properties {
    /// The properties of a device that could not be asked.
    pub(crate) fn unavailable(detail: Detail, reason: Reason) -> Self {
        Self {
            total_global_memory_bytes: Reading::Unavailable(reason),
            ..from_attributes(detail, |_| Reading::Unavailable(reason))
        }
        .with_derived(Reading::Unavailable(reason))
    }

    /// Fills in the fields that are computed from others.
    pub(crate) fn with_derived(self, capability: Reading<ComputeCapability>) -> Self {
        let bandwidth = self.memory_clock_rate_khz.and_then(|khz| {
            self.memory_bus_width_bits.and_then(|bits| {
                let bytes_per_second = (u64::from(khz) * u64::from(bits)).checked_mul(2 * 1000 / 8);
                Reading::if_supported(bytes_per_second.filter(|&rate| rate > 0))
            })
        });
        Self {
            cores_per_multiprocessor: capability.and_then(|capability| {
                Reading::if_supported(capability.cores_per_multiprocessor())
            }),
            peak_memory_bandwidth_bytes_per_second: bandwidth,
            ..self
        }
    }
}
