//! The kinds of event that a GPU reports.

use crate::nvml::{Xid, sys};

/// What the driver gives for an Xid that it cannot name.
const UNKNOWN_XID: u64 = 999;

named_enum! {
    /// What can happen to a GPU.
    pub enum EventKind {
        /// The driver reported an error.
        Xid = "xid",
        /// ECC corrected an error.
        SingleBitEcc = "single_bit_ecc",
        /// ECC found an error that it could not correct.
        DoubleBitEcc = "double_bit_ecc",
        /// A clock changed.
        Clock = "clock",
        /// The performance state changed.
        PerformanceState = "performance_state",
        /// The host went from mains power to its battery, or back.
        PowerSource = "power_source",
        /// The MIG instances changed.
        MigConfiguration = "mig_configuration",
        /// ECC is correcting errors at a high rate.
        SingleBitEccStorm = "single_bit_ecc_storm",
        /// Some memory was taken out of use.
        DramRetirement = "dram_retirement",
        /// Some memory could not be taken out of use.
        DramRetirementFailure = "dram_retirement_failure",
        /// Data was marked as corrupt, and the GPU can go on.
        NonFatalPoison = "non_fatal_poison",
        /// Data was marked as corrupt, and the GPU cannot go on.
        FatalPoison = "fatal_poison",
        /// The GPU can no longer be used.
        GpuUnavailable = "gpu_unavailable",
        /// What the GPU needs in order to recover has changed.
        RecoveryAction = "recovery_action",
    }
}

impl EventKind {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Xid,
        Self::SingleBitEcc,
        Self::DoubleBitEcc,
        Self::Clock,
        Self::PerformanceState,
        Self::PowerSource,
        Self::MigConfiguration,
        Self::SingleBitEccStorm,
        Self::DramRetirement,
        Self::DramRetirementFailure,
        Self::NonFatalPoison,
        Self::FatalPoison,
        Self::GpuUnavailable,
        Self::RecoveryAction,
    ];

    pub(super) const fn bit(self) -> u64 {
        match self {
            Self::Xid => sys::nvmlEventTypeXidCriticalError,
            Self::SingleBitEcc => sys::nvmlEventTypeSingleBitEccError,
            Self::DoubleBitEcc => sys::nvmlEventTypeDoubleBitEccError,
            Self::Clock => sys::nvmlEventTypeClock,
            Self::PerformanceState => sys::nvmlEventTypePState,
            Self::PowerSource => sys::nvmlEventTypePowerSourceChange,
            Self::MigConfiguration => sys::nvmlEventMigConfigChange,
            Self::SingleBitEccStorm => sys::nvmlEventTypeSingleBitEccErrorStorm,
            Self::DramRetirement => sys::nvmlEventTypeDramRetirementEvent,
            Self::DramRetirementFailure => sys::nvmlEventTypeDramRetirementFailure,
            Self::NonFatalPoison => sys::nvmlEventTypeNonFatalPoisonError,
            Self::FatalPoison => sys::nvmlEventTypeFatalPoisonError,
            Self::GpuUnavailable => sys::nvmlEventTypeGpuUnavailableError,
            Self::RecoveryAction => sys::nvmlEventTypeGpuRecoveryAction,
        }
    }

    pub(super) fn all_in(mask: u64) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(move |kind| mask & kind.bit() != 0)
    }

    /// The error that an event of this kind names with `data`.
    pub(super) fn xid(self, data: u64) -> Option<Xid> {
        (self == Self::Xid && data != UNKNOWN_XID).then_some(Xid(data))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bit_of_the_header_has_one_kind() {
        assert_eq!(
            EventKind::ALL.iter().map(|kind| kind.bit()).sum::<u64>(),
            sys::nvmlEventTypeAll
        );
    }
}
