//! Saving an inventory, and answering from a saved one.

#[cfg(feature = "serde")]
mod load;
#[cfg(feature = "serde")]
mod redact;
mod replay;

#[cfg(feature = "serde")]
pub use load::SnapshotError;
#[cfg(feature = "config")]
pub(crate) use load::decode;
