//! One metric of one device, from sample to sample.

use std::time::Instant;
use std::{slice, thread};

use super::rate::{self, Rate};
use super::source::{Call, FieldId, Source};
use super::{Metric, MetricKind, Probe, Value};
use crate::nvml::fields::Field;
use crate::nvml::{Activity, Device, supported};
use crate::{Error, ErrorKind, Reading, Reason, Result};

pub(super) struct Slot {
    pub(super) metric: Metric,
    /// Where it comes from on this driver; `None` once it needs no more reading.
    pub(super) source: Option<Source>,
    /// What it reads once it has no source.
    pub(super) settled: Reading<Value>,
    pub(super) is_constant: bool,
    pub(super) has_had_a_value: bool,
    pub(super) rate: Rate,
}

impl Slot {
    pub(super) fn new(metric: Metric) -> Self {
        Self {
            metric,
            source: Some(metric.row().source),
            settled: Reading::NotAsked,
            is_constant: metric.kind() == MetricKind::Constant,
            has_had_a_value: false,
            rate: Rate::default(),
        }
    }

    pub(super) fn field(&self) -> Option<Field> {
        match self.source? {
            Source::Field(FieldId { id, scope, .. }, ..)
            | Source::Rate(FieldId { id, scope, .. }, ..) => Some(Field::new(id, scope)),
            _ => None,
        }
    }

    pub(super) fn wants_activity(&self) -> bool {
        matches!(self.source, Some(Source::Activity(_)))
    }

    /// The value from the next of `fields`, which `batch` read, or from the `activity`.
    pub(super) fn take(
        &mut self,
        fields: &mut slice::Iter<'_, Field>,
        batch: &Option<Result<Instant>>,
        activity: &Option<Result<Activity>>,
        probe: &mut Probe<'_>,
    ) -> Result<Value> {
        let mut next_field = || Ok((supported(fields.next())?, supported(batch.clone())??));
        match supported(self.source)? {
            Source::Call(call) => (call.read)(probe),
            Source::Field(_, decode, fallback) => {
                let value = next_field()
                    .and_then(|(field, _)| field.number())
                    .map(|number| decode.apply(number));
                self.or_fall_back(value, fallback, probe)
            }
            Source::Rate(_, bytes, fallback) => {
                let value = next_field()
                    .and_then(|(field, now)| self.rate(*field, now, probe))
                    .map(|rate| Value::from((rate * f64::from(bytes)).round() as u64));
                self.or_fall_back(value, fallback, probe)
            }
            Source::Activity(figure) => supported(activity.clone())
                .flatten()
                .and_then(|activity| supported(figure(&activity)))
                .map(Value::from),
        }
    }

    /// The counter's rate up to `field`. After a reset it is measured over a new window.
    fn rate(&mut self, field: Field, mut now: Instant, device: &Device) -> Result<f64> {
        let mut fields = [field];
        for _ in 0..3 {
            let (count, wraps_at) = fields[0].counter()?;
            if let Some(rate) = self.rate.update(count, wraps_at, now) {
                return Ok(rate);
            }
            thread::sleep(rate::WINDOW);
            device.read_fields(&mut fields)?;
            now = Instant::now();
        }
        Err(Error::new(
            ErrorKind::InvalidData,
            format_args!("the counter behind {} keeps going down", self.metric),
        ))
    }

    /// Moves to the older call for good if the driver has never had the field.
    fn or_fall_back(
        &mut self,
        value: Result<Value>,
        fallback: Option<Call>,
        probe: &mut Probe<'_>,
    ) -> Result<Value> {
        match (value, fallback) {
            (Err(error), Some(call))
                if Reason::from(error.kind()) == Reason::NotSupported
                    && !self.has_had_a_value
                    && !self.rate.has_baseline() =>
            {
                self.source = Some(Source::Call(call));
                (call.read)(probe)
            }
            (value, _) => value,
        }
    }

    /// Turns a constant or an error into a reading, and decides whether to ask again.
    #[cold]
    pub(super) fn judge(
        &mut self,
        result: Result<Value>,
        is_slice: bool,
    ) -> (Reading<Value>, Option<Error>) {
        let (reading, error) = match result {
            Ok(value) => (Reading::Value(value), None),

            // That is how NVML refuses a slice in a getter for whole GPUs.
            Err(error)
                if is_slice
                    && error.kind() == ErrorKind::InvalidArgument
                    && !self.has_had_a_value =>
            {
                (Reading::NOT_SUPPORTED, None)
            }
            Err(error) => (Reading::Unavailable(error.kind().into()), Some(error)),
        };
        let is_unsupported = reading == Reading::NOT_SUPPORTED && !self.has_had_a_value;
        if is_unsupported || reading.get().is_some() {
            (self.source, self.settled) = (None, reading.clone());
        }
        (reading, error)
    }
}
