//! What answers tasks: a collector in this process, or the supervisor of one in another.

use super::{Answer, Target, Task};
use crate::model::{CudaEnvironment, MetricSet, Metrics, Problem};

/// Something that answers tasks.
pub(crate) trait Backend: Send {
    fn ask(&mut self, task: &Task) -> Answer;

    /// Says which tasks are asked next, and in which order, so that a helper can do them all at
    /// once. It forgets them if one is interrupted.
    fn foresee(&mut self, _tasks: &mut dyn Iterator<Item = Task>) {}

    /// [`Task::PrimeMetrics`].
    fn prime(&mut self, target: &Target, metrics: MetricSet) -> Vec<Problem> {
        self.ask(&Task::PrimeMetrics(*target, metrics)).problems
    }

    /// [`Task::ReadMetrics`], written over the last sample.
    fn sample(&mut self, target: &Target, metrics: MetricSet, into: &mut Metrics) -> Vec<Problem>;

    /// A backend like this one whose CUDA has another environment, if there can be one.
    fn under(&self, _environment: CudaEnvironment) -> Option<Box<dyn Backend>> {
        None
    }

    /// A backend like this one that takes over its stuck helpers, if it has helpers.
    fn for_recovery(&mut self) -> Option<Box<dyn Backend>> {
        None
    }

    /// Whether no helper that was killed is still stuck. If so, it will try again what it gave up.
    fn is_clear(&mut self) -> bool {
        true
    }
}
