//! `cudaGetDeviceProperties`, whose struct has another layout in each major version.

use super::{Runtime, Table, runtime_11, runtime_12, runtime_13};
use crate::base::{ComputeCapability, CudaOrdinal, CudaVersion, Reading, Result, Uuid};
use crate::cuda::device::uuid_of;
use crate::cuda::properties::FromIntegers;
use crate::cuda::{ComputeMode, Properties};
use crate::ffi::{byte, text, unsigned};

impl Runtime {
    /// A device's `cudaDeviceProp`. Members that this major version lacks are
    /// [`NotSupported`](crate::Reason::NotSupported).
    #[doc(alias = "cudaGetDeviceProperties")]
    pub fn properties(&self, ordinal: CudaOrdinal) -> Result<Properties> {
        let device = ordinal.0.cast_signed();
        // SAFETY: each table has checked its library's major, and each symbol is the one that the
        // header of that major selects, so the call fills exactly the struct that it is given.
        let mut properties = unsafe {
            match self.raw() {
                Table::V11(table) => {
                    from_11(&read!(table, out => cudaGetDeviceProperties(out, device))?)
                }
                Table::V12(table) => from_12(&read!(table, out => cudaGetDeviceProperties_v2(
                    out, device
                ))?),
                Table::V13(table) => {
                    from_13(&read!(table, out => cudaGetDeviceProperties(out, device))?)
                }
            }
        }?;
        // Before CUDA 11.4 a slice has no UUID of its own, and these are its GPU's bytes.
        if let Reading::Value(uuid) = &mut properties.uuid
            && uuid.is_mig()
            && self.driver_version()?.is_some_and(|version| version < CudaVersion::new(11, 4))
        {
            *uuid = Uuid::gpu(*uuid.as_bytes());
        }
        Ok(properties)
    }
}

/// A member's C type.
trait Member {
    fn typed<T: FromIntegers>(self) -> Reading<T>;
}

macro_rules! scalar_members {
    ($($type:ty),+) => {$(
        impl Member for $type {
            fn typed<T: FromIntegers>(self) -> Reading<T> {
                Reading::if_supported(T::from_integers(&[self as i64]))
            }
        }
    )+};
}

scalar_members!(i32, u32, usize);

impl<const N: usize> Member for [i32; N] {
    fn typed<T: FromIntegers>(self) -> Reading<T> {
        Reading::if_supported(T::from_integers(&self.map(i64::from)))
    }
}

/// The member, if this major has it.
macro_rules! member {
    (11, since_12, $member:expr) => {
        Reading::NOT_SUPPORTED
    };
    (11, since_13, $member:expr) => {
        Reading::NOT_SUPPORTED
    };
    (12, since_13, $member:expr) => {
        Reading::NOT_SUPPORTED
    };
    (13, until_12, $member:expr) => {
        Reading::NOT_SUPPORTED
    };
    ($major:tt, $runtimes:ident, $member:expr) => {
        $member.typed()
    };
}

macro_rules! converter {
    (
        $function:ident, $module:ident, $major:tt;
        $($(#[$doc:meta])* $field:ident: $type:ty = $member:ident in $runtimes:ident $attributes:tt;)+
    ) => {
        fn $function(raw: &$module::cudaDeviceProp) -> Result<Properties> {
            $(let $field: Reading<$type> = member!($major, $runtimes, raw.$member);)+
            let name = text(&raw.name);
            let capability = ComputeCapability::new(unsigned(raw.major)?, unsigned(raw.minor)?);
            Ok(Properties {
                uuid: Reading::Value(uuid_of(&name, raw.uuid.bytes.map(byte))),
                name: Reading::Value(name),
                // Elsewhere the runtime leaves these two undefined.
                luid: Reading::if_supported(cfg!(windows).then(|| raw.luid.map(byte))),
                luid_device_node_mask: Reading::if_supported(
                    cfg!(windows).then_some(raw.luidDeviceNodeMask),
                ),
                compute_capability: Reading::Value(capability),
                total_global_memory_bytes: raw.totalGlobalMem.typed(),
                $($field,)+
                ..Properties::default()
            }
            .with_derived(Reading::Value(capability)))
        }
    };
}

with_members!(converter! { from_11, runtime_11, 11; });
with_members!(converter! { from_12, runtime_12, 12; });
with_members!(converter! { from_13, runtime_13, 13; });
