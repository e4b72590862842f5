//! The atomic operations that a link carries natively.

use std::slice;

use super::{device::attribute, peer::has_native_atomics, prelude::*};

/// Every bit of `CUatomicOperationCapability`.
const EVERY_FORM: c_uint = 0x7f;

/// A `const CUatomicOperation *`. Another argument gives the number of operations.
#[repr(transparent)]
struct Operations(*const CUatomicOperation);

impl Argument for Operations {}

impl Operations {
    #[allow(unsafe_code)]
    fn check(&self, count: usize) -> Status {
        if self.0.is_null() {
            return Err(Refusal::Invalid);
        }
        // SAFETY: only C can make this value, and `count` came with the pointer.
        let operations = unsafe { slice::from_raw_parts(self.0, count) };
        let end = CUatomicOperation::CU_ATOMIC_OPERATION_MAX.0;
        operations.iter().all(|operation| operation.0 < end).then_some(()).ok_or(Refusal::Invalid)
    }
}

/// A link carries every form of every operation, or none.
fn answer(masks: &Array<c_uint>, operations: &Operations, count: c_uint, native: bool) -> Status {
    operations.check(count as usize)?;
    masks.update(count as usize, |_, mask| *mask = if native { EVERY_FORM } else { 0 })
}

exports! {
    #[since(13000)]
    fn cuDeviceGetHostAtomicCapabilities(
        sim, masks: Array<c_uint>, operations: Operations, count: c_uint, device: Ordinal,
    ) -> Status {
        let id = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED;
        answer(&masks, &operations, count, attribute(sim, device, id)? != 0)
    }

    #[since(13000)]
    fn cuDeviceGetP2PAtomicCapabilities(
        sim, masks: Array<c_uint>, operations: Operations, count: c_uint,
        source: Ordinal, target: Ordinal,
    ) -> Status {
        answer(&masks, &operations, count, has_native_atomics(sim, source, target)?)
    }
}
