//! What `conformance` and `hardware-check` share: nvidia-smi's output, and comparing it with ours.

mod compare;
mod comparison;
mod field;
mod smi;
mod table;

pub use compare::{Moment, compare, compare_live};
pub use comparison::{Comparison, Mismatch};
pub use field::{Drift, Field, Printed};
pub use smi::{Log, Node, Process};
pub use table::{GPU_FIELDS, HOST_FIELDS, SLICE_FIELDS};
