//! Field values: many readings in one call.

use std::sync::{Mutex, PoisonError};

use super::{Device, supported, sys};
use crate::base::{Api, Error, ErrorKind, Result};

/// Concurrent calls, even about different GPUs, have made supported fields look unsupported. NVML's
/// state belongs to the process, and so does this.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// The scope that sums a field over all NVLinks.
pub(crate) const ALL_LINKS: u32 = u32::MAX;

/// One field's request, and after [`Device::read_fields`] its answer.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Field(sys::nvmlFieldValue_t);

impl Field {
    /// No id from 199 to 273 belongs here unchecked: some of them changed meaning between drivers.
    pub(crate) fn new(id: u32, scope: u32) -> Self {
        let unanswered = sys::nvmlReturn_t::NVML_ERROR_NOT_SUPPORTED;
        Self(sys::nvmlFieldValue_t {
            fieldId: id,
            scopeId: scope,
            nvmlReturn: unanswered,
            ..Default::default()
        })
    }

    /// The answer, and the number at which its type wraps.
    pub(crate) fn counter(&self) -> Result<(i128, i128)> {
        use sys::nvmlValueType_t as Type;

        if let Some(error) =
            Error::from_code(Api::Nvml, "nvmlDeviceGetFieldValues", self.0.nvmlReturn.0)
        {
            return Err(unknown_is_unsupported(error));
        }
        let value = self.0.value;
        // SAFETY: every member is a plain number, and `valueType` says which one was written.
        let (number, bits) = unsafe {
            match self.0.valueType {
                Type::NVML_VALUE_TYPE_DOUBLE => (value.dVal.round() as i128, 64),
                Type::NVML_VALUE_TYPE_UNSIGNED_INT => (value.uiVal.into(), 32),
                Type::NVML_VALUE_TYPE_UNSIGNED_LONG => {
                    (value.ulVal.into(), std::ffi::c_ulong::BITS)
                }
                Type::NVML_VALUE_TYPE_UNSIGNED_LONG_LONG => (value.ullVal.into(), 64),
                Type::NVML_VALUE_TYPE_SIGNED_LONG_LONG => (value.sllVal.into(), 64),
                Type::NVML_VALUE_TYPE_SIGNED_INT => (value.siVal.into(), 32),
                Type::NVML_VALUE_TYPE_UNSIGNED_SHORT => (value.usVal.into(), 16),
                _ => return supported(None),
            }
        };
        Ok((number, 1 << bits))
    }

    /// The answer, unless it is all ones.
    pub(crate) fn number(&self) -> Result<i64> {
        let (number, wrap) = self.counter()?;
        supported(number.try_into().ok().filter(|_| number != wrap - 1))
    }
}

/// A driver calls a field that it has never heard of an invalid argument.
fn unknown_is_unsupported(error: Error) -> Error {
    if error.kind() == ErrorKind::InvalidArgument {
        Error::bare(ErrorKind::NotSupported)
    } else {
        error
    }
}

impl Device {
    /// Answers all of `fields` in one call. Each then has its own result.
    pub(crate) fn read_fields(&self, fields: &mut [Field]) -> Result<()> {
        let _alone = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let (count, first) = (fields.len() as _, fields.as_mut_ptr().cast());
        // SAFETY: a `Field` is an `nvmlFieldValue_t`, and the call fills `count` of them.
        unsafe { call!(self.nvml().raw(), nvmlDeviceGetFieldValues(self.raw(), count, first)) }
            .map_err(unknown_is_unsupported)
    }

    pub(super) fn field(&self, id: u32, scope: u32) -> Result<i64> {
        let mut fields = [Field::new(id, scope)];
        self.read_fields(&mut fields)?;
        fields[0].number()
    }
}
