//! The three small integers that a GPU goes by.

use std::fmt;

macro_rules! numbering {
    ($($(#[$doc:meta])* $type:ident;)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct $type(pub u32);

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )+};
}

numbering! {
    /// The `N` of `cuda:N`. It depends on `CUDA_VISIBLE_DEVICES` and `CUDA_DEVICE_ORDER`.
    CudaOrdinal;
    /// A GPU's place in NVML's list, which is the number that `nvidia-smi` shows.
    NvmlIndex;
    /// The `N` of `/dev/nvidiaN`.
    DeviceMinor;
}
