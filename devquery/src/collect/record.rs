//! The records that a collector answers with.

use std::borrow::Cow;
use std::time::SystemTime;

use super::Fingerprint;
use crate::base::{Error, Reading, Reason, Result};
use crate::model::{DriverInfo, Event, Gpu, Metric, Problem, Severity, Value};

/// One thing learnt in a task.
#[derive(Debug)]
#[cfg_attr(feature = "isolated", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Record<'a> {
    Driver(Box<DriverInfo>),
    DeviceCount(u32),
    /// Some fields of the task's device.
    Gpu(Box<Gpu>),
    /// A task sends its metrics in the order of their table.
    #[cfg_attr(feature = "isolated", serde(skip))]
    Metric(Metric, Cow<'a, Reading<Value>>),
    Fingerprint(Fingerprint),
    Problem(Box<Problem>),
    /// The task's call hung or crashed, or its library had already done so.
    #[cfg_attr(feature = "isolated", serde(skip))]
    Interrupted(Box<Problem>),
    /// Whatever the task has not sent is unavailable for this reason.
    Unanswered(Reason),
}

/// An event as one watcher saw it. While a helper is being replaced, two may see the same.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "isolated", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sighting {
    pub(crate) event: Event,
    /// When the watcher began, which also tells it from the others of its GPU.
    pub(crate) watched_since: SystemTime,
}

/// Where a collector sends its records, as soon as it has them.
pub(crate) struct Sink<'a>(pub(crate) &'a mut dyn FnMut(Record<'_>));

impl Sink<'_> {
    pub(super) fn send(&mut self, record: Record<'_>) {
        (self.0)(record);
    }

    pub(super) fn driver(&mut self, driver: DriverInfo) {
        self.send(Record::Driver(Box::new(driver)));
    }

    /// Sends the fields that `fill` sets.
    pub(super) fn gpu(&mut self, fill: impl FnOnce(&mut Gpu)) {
        let mut gpu = Box::default();
        fill(&mut gpu);
        self.send(Record::Gpu(gpu));
    }

    /// Sends `result` as the field that `field` picks.
    pub(super) fn field<T>(
        &mut self,
        field: impl FnOnce(&mut Gpu) -> &mut Reading<T>,
        result: Result<T>,
    ) {
        let reading = self.reading(result);
        self.gpu(|gpu| *field(gpu) = reading);
    }

    /// Converts `result`, and reports its error if that is a failure.
    pub(super) fn reading<T>(&mut self, result: Result<T>) -> Reading<T> {
        result.inspect_err(|error| self.error(error)).into()
    }

    /// Reports an error, unless it only means that something is unsupported or denied.
    pub(super) fn error(&mut self, error: &Error) {
        if Reason::from(error.kind()).is_failure() {
            self.send(Record::Problem(Box::new(Problem::from_error(Severity::Partial, error))));
        }
    }
}
