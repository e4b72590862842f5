//! What `conformance` and `hardware-check` share: nvidia-smi's output, and comparing it with ours.

mod compare;
mod comparison;
mod field;
mod smi;
mod table;
pub mod tour;

pub use compare::{Moment, compare, compare_live, listed_gpus};
pub use comparison::{Comparison, Mismatch};
pub use field::{Drift, Field, Printed};
pub use smi::{Affinity, Csv, ListedSlice, Listing, Log, Node, Process, Topology};
pub use table::{GPU_FIELDS, HOST_FIELDS, SLICE_FIELDS};
