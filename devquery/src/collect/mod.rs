//! Turning driver calls into an inventory.
//!
//! A [`Survey`] decides what to ask, one [`Task`] at a time. A [`Collector`] makes the calls, and
//! answers each task with a stream of records.

mod answer;
mod backend;
mod collector;
mod from_cuda;
mod from_nvml;
pub(crate) mod from_topology;
pub(crate) mod processes;
mod record;
mod sampler;
mod task;

pub(crate) use answer::Answer;
pub(crate) use backend::Backend;
pub(crate) use collector::Collector;
pub(crate) use record::{Record, Sink};
pub(crate) use task::{Target, Task};
