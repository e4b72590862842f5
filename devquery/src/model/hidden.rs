//! Why a device has no ordinal.

named_enum! {
    /// Why CUDA does not give a device to a process.
    pub enum HiddenReason {
        /// There is no libcuda, or only a stub.
        NoCudaLibrary = "no_cuda_library",
        /// The process may not open it: it is outside the job's or the container's allocation.
        Denied = "denied",
        /// MIG is on, so CUDA uses its slices.
        MigEnabled = "mig_enabled",
        /// CUDA takes one slice of a GPU instance, and before driver 570 one slice and nothing else.
        MigLimit = "mig_limit",
        /// The mask leaves it out.
        NotInMask = "not_in_mask",
        /// The mask names it in or after an entry that ends the list.
        MaskCut = "mask_cut",
        /// The mask repeats a device, which hides them all.
        MaskRepeats = "mask_repeats",
        /// The driver leaves it out, and does not say why.
        #[cfg_attr(feature = "serde", serde(other))]
        NotListed = "not_listed",
    }
}

impl HiddenReason {
    /// The reason in a few words.
    pub const fn description(self) -> &'static str {
        match self {
            Self::NoCudaLibrary => "there is no usable libcuda",
            Self::Denied => "access is denied, so it is outside this process's allocation",
            Self::MigEnabled => "MIG is on, so CUDA uses its slices",
            Self::MigLimit => "CUDA limits what a process sees beside a MIG slice",
            Self::NotInMask => "it is not in CUDA_VISIBLE_DEVICES",
            Self::MaskCut => {
                "CUDA_VISIBLE_DEVICES names it in or after an entry that ends the list"
            }
            Self::MaskRepeats => "CUDA_VISIBLE_DEVICES repeats a device",
            Self::NotListed => "the CUDA driver does not list it",
        }
    }
}
