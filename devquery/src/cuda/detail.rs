//! How much to ask of a device.

/// How many of a device's CUDA properties to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Detail {
    /// Name, memory, architecture, multiprocessors, clocks and bandwidth.
    Summary,
    /// Every member of `cudaDeviceProp`.
    All,
}
