//! The records that a collector answers with.

use crate::base::{Error, Reading, Reason, Result};
use crate::model::{DriverInfo, Gpu, Metric, Problem, Severity, Value};

/// One thing learnt in a task.
#[derive(Debug)]
#[cfg_attr(feature = "isolated", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Record {
    Driver(Box<DriverInfo>),
    DeviceCount(u32),
    /// Some fields of the task's device.
    Gpu(Box<Gpu>),
    Metric(Metric, Result<Value, Reason>),
    Problem(Problem),
}

/// Where a collector sends its records, as soon as it has them.
pub(crate) struct Sink<'a>(pub(crate) &'a mut dyn FnMut(Record));

impl Sink<'_> {
    pub(super) fn send(&mut self, record: Record) {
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
            self.send(Record::Problem(Problem::from_error(Severity::Partial, error)));
        }
    }
}
