//! A call of every getter of the safe crate, and of no setter.
//!
//! The hardware check takes this tour on a GPU. The tests take it on the simulator, which records
//! what each wrapper sent and was given.

pub mod board;
pub mod fabric;
pub mod mig;
pub mod telemetry;
pub mod tuning;
pub mod vgpu;

use std::fmt::Debug;

use devquery::nvml::Device;

/// Calls a wrapper, shows it to the tour's observer under its source text, and gives its value if it
/// had one.
#[macro_export]
macro_rules! visit {
    ($tour:expr, $call:expr) => {
        $tour.observe(stringify!($call), $call)
    };
}

/// Who is told of each wrapper, right after it has run.
pub struct Tour<'a>(pub &'a mut dyn FnMut(&'static str, devquery::Result<&dyn Debug>));

impl Tour<'_> {
    /// What [`visit!`](crate::visit) expands to.
    pub fn observe<T: Debug>(
        &mut self,
        call: &'static str,
        result: devquery::Result<T>,
    ) -> Option<T> {
        (self.0)(call, result.as_ref().map(|value| value as &dyn Debug).map_err(Clone::clone));
        result.ok()
    }
}

/// Visits every getter of a GPU, of what it leads to, and of its library.
pub fn all(tour: &mut Tour<'_>, gpu: &Device) {
    board::getters(tour, gpu);
    tuning::getters(tour, gpu);
    telemetry::getters(tour, gpu);
    fabric::getters(tour, gpu);
    mig::getters(tour, gpu);
    vgpu::getters(tour, gpu);
}
