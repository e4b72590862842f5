//! What the operating system knows, with no driver involved.

pub(crate) mod affinity;
mod cgroup;
pub(crate) mod cpu;
mod cpu_model;
pub(crate) mod env;
pub(crate) mod host;
pub(crate) mod locality;
pub(crate) mod module;
pub(crate) mod native;
pub(crate) mod node;
pub(crate) mod pci;
pub(crate) mod process;
mod sysroot;
pub(crate) mod tpu;
mod users;

pub(crate) use sysroot::{Sysroot, value_of};
