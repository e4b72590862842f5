//! Listing, sampling and recovery.

mod asleep;
mod join;
pub(crate) mod live;
mod ordinals;
mod recovery;
mod shared_memory;
mod survey;
mod topology;
mod verdict;

use crate::collect::{Answer, Backend, Target, Task, from_topology, processes};
pub(crate) use survey::Survey;
