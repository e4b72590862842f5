//! The atomic operations that a link carries natively.

use super::sys::CUatomicOperationCapability as Bit;
use super::{AtomicOperation, Device};
use crate::base::Result;

/// The forms of one atomic operation that a link carries natively.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AtomicCapabilities {
    /// On signed values.
    pub signed: bool,
    /// On unsigned values.
    pub unsigned: bool,
    /// As a reduction.
    pub reduction: bool,
    /// On one value of 32 bits.
    pub scalar_32: bool,
    /// On one value of 64 bits.
    pub scalar_64: bool,
    /// On one value of 128 bits.
    pub scalar_128: bool,
    /// On four values of 32 bits.
    pub vector_32x4: bool,
}

impl AtomicCapabilities {
    fn from_bits(bits: u32) -> Self {
        let has = |bit: Bit| bits & bit.0 != 0;
        Self {
            signed: has(Bit::CU_ATOMIC_CAPABILITY_SIGNED),
            unsigned: has(Bit::CU_ATOMIC_CAPABILITY_UNSIGNED),
            reduction: has(Bit::CU_ATOMIC_CAPABILITY_REDUCTION),
            scalar_32: has(Bit::CU_ATOMIC_CAPABILITY_SCALAR_32),
            scalar_64: has(Bit::CU_ATOMIC_CAPABILITY_SCALAR_64),
            scalar_128: has(Bit::CU_ATOMIC_CAPABILITY_SCALAR_128),
            vector_32x4: has(Bit::CU_ATOMIC_CAPABILITY_VECTOR_32x4),
        }
    }
}

impl Device {
    /// How the link to the host carries `operation`. It needs CUDA 13.0.
    #[doc(alias = "cuDeviceGetHostAtomicCapabilities")]
    pub fn host_atomic_capabilities(
        &self,
        operation: AtomicOperation,
    ) -> Result<AtomicCapabilities> {
        // SAFETY: with a count of 1, the call reads one operation and writes one integer.
        unsafe {
            read!(self.driver().raw(), out => cuDeviceGetHostAtomicCapabilities(
                out, &operation, 1, self.raw()
            ))
        }
        .map(AtomicCapabilities::from_bits)
    }

    /// How the link from this device to `peer` carries `operation`. It needs CUDA 13.0.
    #[doc(alias = "cuDeviceGetP2PAtomicCapabilities")]
    pub fn peer_atomic_capabilities(
        &self,
        peer: &Self,
        operation: AtomicOperation,
    ) -> Result<AtomicCapabilities> {
        // SAFETY: with a count of 1, the call reads one operation and writes one integer.
        unsafe {
            read!(self.driver().raw(), out => cuDeviceGetP2PAtomicCapabilities(
                out, &operation, 1, self.raw(), peer.raw()
            ))
        }
        .map(AtomicCapabilities::from_bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bit_of_the_header_sets_one_field() {
        for bit in 0..8 {
            let it = AtomicCapabilities::from_bits(1 << bit);
            let (kinds, sizes) = (
                [it.signed, it.unsigned, it.reduction],
                [it.scalar_32, it.scalar_64, it.scalar_128, it.vector_32x4],
            );
            let expected: Vec<_> = (0..7).map(|field| field == bit).collect();
            assert_eq!([&kinds[..], &sizes].concat(), expected);
        }
    }
}
