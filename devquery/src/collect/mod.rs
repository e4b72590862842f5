//! Turning driver calls into an inventory.
//!
//! A [`Survey`] decides what to ask, one [`Task`] at a time. A [`Collector`] makes the calls, and
//! answers each task with a stream of records.

mod answer;
mod asleep;
mod backend;
mod collector;
mod from_cuda;
mod from_nvml;
mod from_topology;
mod join;
mod ordinals;
pub(crate) mod processes;
mod record;
pub(crate) mod shared_memory;
mod survey;
mod task;
mod topology;
mod verdict;

pub(crate) use answer::Answer;
pub(crate) use backend::Backend;
pub(crate) use collector::Collector;
pub(crate) use record::{Record, Sink};
pub(crate) use survey::Survey;
pub(crate) use task::{Target, Task};
pub(crate) use verdict::file_version;
