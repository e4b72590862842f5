//! Resetting the counters behind fields.

use std::sync::PoisonError;

use super::{Field, FieldRequest, ONE_AT_A_TIME, count};
use crate::base::Result;
use crate::nvml::{Control, Device, supported};

impl Control {
    /// Resets the counters behind these fields, and gives each one's own result, in their order.
    /// Ids mean what they do in [`Device::field_values`].
    ///
    /// Calls [`nvmlDeviceClearFieldValues`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlFieldValueQueries.html).
    #[doc(alias = "nvmlDeviceClearFieldValues")]
    pub fn clear_field_values(&self, requests: &[FieldRequest]) -> Result<Vec<Result<()>>> {
        let fields = self.device().exchange_fields(requests, clear)?;
        let status = |field: Option<Field>| supported(field)?.status("nvmlDeviceClearFieldValues");
        Ok(fields.into_iter().map(status).collect())
    }
}

fn clear(device: &Device, fields: &mut [Field]) -> Result<()> {
    let (count, first) = (count(fields)?, fields.as_mut_ptr().cast());
    let _alone = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: a `Field` is an `nvmlFieldValue_t`, and the call uses `count` of them.
    unsafe { call!(device.nvml().raw(), nvmlDeviceClearFieldValues(device.raw(), count, first)) }
}
