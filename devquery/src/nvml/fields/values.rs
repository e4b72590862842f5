//! Any field, by its id.

use std::time::{Duration, SystemTime};

use super::numbering::{self, Numbering};
use super::{ALL_LINKS, Field};
use crate::base::Result;
use crate::nvml::value::TypedValue;
use crate::nvml::{Device, supported};

/// A field to read or clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldRequest {
    /// One of the `NVML_FI_` constants of [`sys`](crate::nvml::sys).
    pub id: u32,
    /// What it is asked of, where a field takes that: an NVLink, a lane or a power scope.
    pub scope: u32,
}

impl FieldRequest {
    /// The field `id` with scope zero, which for most fields is the whole GPU.
    pub const fn new(id: u32) -> Self {
        Self { id, scope: 0 }
    }

    /// The same field of another link, lane or power scope.
    #[must_use]
    pub const fn with_scope(self, scope: u32) -> Self {
        Self { scope, ..self }
    }

    /// The same field summed over all NVLinks. NVML promises that only for the throughput fields.
    #[must_use]
    pub const fn of_all_links(self) -> Self {
        self.with_scope(ALL_LINKS)
    }
}

/// The answer to a [`FieldRequest`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldValue {
    /// The value, in the unit that NVML gives for the field.
    pub value: TypedValue,
    /// When the driver read it, if it says.
    pub time: Option<SystemTime>,
    /// How long that took. Fields that are read together may share an average.
    pub latency: Duration,
}

impl Default for FieldValue {
    fn default() -> Self {
        Self { value: TypedValue::U32(0), time: None, latency: Duration::ZERO }
    }
}

impl Device {
    /// Reads any fields in one call, and gives each one's own result, in their order.
    ///
    /// An id means what it does in [`sys`](crate::nvml::sys), on every driver. Ids 251 to 273 are
    /// translated for drivers 575 to 580.76, which number them differently. Before driver 570 they,
    /// 199 and 200 are unsupported. So is an id or a scope that the driver does not know.
    ///
    /// ```
    /// use devquery::nvml::{Device, FieldRequest, sys};
    ///
    /// fn print_kibibytes_sent(gpu: &Device) -> devquery::Result<()> {
    ///     let sent = FieldRequest::new(sys::NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX);
    ///     for answer in gpu.field_values(&[sent.with_scope(0), sent.of_all_links()])? {
    ///         println!("{:?}", answer?.value.as_u64());
    ///     }
    ///     Ok(())
    /// }
    /// ```
    ///
    /// Calls [`nvmlDeviceGetFieldValues`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlFieldValueQueries.html).
    #[doc(alias = "nvmlDeviceGetFieldValues", alias = "field_values_for")]
    pub fn field_values(&self, requests: &[FieldRequest]) -> Result<Vec<Result<FieldValue>>> {
        let fields = self.exchange_fields(requests, Self::read_fields)?;
        let value = |field: Field| {
            Ok(FieldValue {
                value: field.answer()?,
                time: field.time(),
                latency: Duration::from_micros(field.0.latencyUsec.try_into().unwrap_or(0)),
            })
        };
        Ok(fields.into_iter().map(|field| supported(field).and_then(value)).collect())
    }

    /// Reads one field, as [`field_values`](Self::field_values) does.
    ///
    /// Calls [`nvmlDeviceGetFieldValues`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlFieldValueQueries.html).
    #[doc(alias = "nvmlDeviceGetFieldValues", alias = "field_values_for")]
    pub fn field_value(&self, request: FieldRequest) -> Result<FieldValue> {
        supported(self.field_values(&[request])?.pop())?
    }

    /// Puts the requests through `call` under the driver's own ids. One that has no such id is `None`.
    pub(super) fn exchange_fields(
        &self,
        requests: &[FieldRequest],
        call: fn(&Self, &mut [Field]) -> Result<()>,
    ) -> Result<Vec<Option<Field>>> {
        let numbering = if requests.iter().any(|request| numbering::varies(request.id)) {
            Numbering::of_driver(&self.nvml().driver_version()?)?
        } else {
            Numbering::Current
        };
        let translated = requests
            .iter()
            .map(|request| numbering.translate(request.id).map(|id| Field::new(id, request.scope)));
        let mut sent: Vec<Field> = translated.clone().flatten().collect();
        if !sent.is_empty() {
            call(self, &mut sent)?;
        }
        let mut answers = sent.into_iter();
        Ok(translated.map(|field| field.and_then(|_| answers.next())).collect())
    }
}
