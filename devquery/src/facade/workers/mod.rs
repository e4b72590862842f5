//! Which devices to start workers on, and which CPUs each worker gets.

#[cfg(feature = "config")]
mod config;
#[cfg(feature = "config")]
mod lookup;
mod request;

#[cfg(feature = "config")]
pub use crate::judge::workers::ConfigError;
pub use crate::judge::workers::{PlanError, Source, Worker};
pub use request::{Plan, Request};
