//! Starting NVML in other ways than the usual one.

use std::ops::BitOr;
use std::path::Path;

use super::{Nvml, sys};
use crate::base::Result;
use crate::locate::{self, Locations};

/// A set of changes to how NVML starts, as NVML's bits. The default is the empty set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct InitFlags(pub u32);

impl InitFlags {
    /// Start even if the host has no GPU.
    pub const NO_GPUS: Self = Self(sys::NVML_INIT_FLAG_NO_GPUS);
    /// Attach no GPU, so that this process does not keep one from being removed.
    pub const NO_ATTACH: Self = Self(sys::NVML_INIT_FLAG_NO_ATTACH);
    /// Initialise the GPUs even if this process has already started NVML without them.
    pub const FORCE_INIT: Self = Self(sys::NVML_INIT_FLAG_FORCE_INIT);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for InitFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Nvml {
    /// Starts the same library as [`Nvml::init`], with flags. NVML's state belongs to the process,
    /// so they can affect its other users too.
    ///
    /// Calls [`nvmlInitWithFlags`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlInitializationAndCleanup.html).
    #[doc(alias = "nvmlInitWithFlags")]
    pub fn init_with_flags(flags: InitFlags) -> Result<Self> {
        let candidates = Locations::from_env().nvml_candidates();
        Self::start(&candidates, flags.0).map_err(|failure| failure.error)
    }

    /// Starts the NVML at `path` with flags, which runs its initialisers.
    ///
    /// Calls [`nvmlInitWithFlags`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlInitializationAndCleanup.html).
    #[doc(alias = "nvmlInitWithFlags", alias = "init_with_flags")]
    pub fn init_from_with_flags(path: impl AsRef<Path>, flags: InitFlags) -> Result<Self> {
        Self::start(&[locate::exact(path.as_ref())], flags.0).map_err(|failure| failure.error)
    }
}
