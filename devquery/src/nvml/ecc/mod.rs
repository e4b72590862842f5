//! Memory errors, and the memory that they have taken out of use.

#[cfg(feature = "control")]
mod control;
#[cfg(feature = "nvml-all")]
mod locations;
#[cfg(feature = "nvml-all")]
mod remapping;
mod repair;

#[cfg(feature = "nvml-all")]
pub use locations::*;
#[cfg(feature = "nvml-all")]
pub use remapping::*;
pub use repair::*;

use super::Device;
use super::device::{available, available_count, enabled};
use super::sys::{self, nvmlEccCounterType_t as Since};
use crate::base::{ErrorKind, Result};

/// How bad a memory error is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EccErrorKind {
    /// ECC repaired it: a single-bit error.
    Corrected,
    /// Data was lost: a double-bit error.
    Uncorrected,
}

impl EccErrorKind {
    fn raw(self) -> sys::nvmlMemoryErrorType_t {
        match self {
            Self::Corrected => sys::nvmlMemoryErrorType_t::NVML_MEMORY_ERROR_TYPE_CORRECTED,
            Self::Uncorrected => sys::nvmlMemoryErrorType_t::NVML_MEMORY_ERROR_TYPE_UNCORRECTED,
        }
    }

    fn retirement_cause(self) -> sys::nvmlPageRetirementCause_t {
        use sys::nvmlPageRetirementCause_t as Cause;

        match self {
            Self::Corrected => Cause::NVML_PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS,
            Self::Uncorrected => Cause::NVML_PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR,
        }
    }
}

/// The memory rows that have been replaced by spares, from Ampere on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RemappedRows {
    /// After corrected errors.
    pub correctable: u32,
    /// After uncorrected errors.
    pub uncorrectable: u32,
    /// Whether a remapping waits for the GPU to be reset.
    pub pending: bool,
    /// Whether a remapping has ever failed.
    pub failed: bool,
}

impl Device {
    /// The errors since the driver was loaded.
    ///
    /// Calls [`nvmlDeviceGetTotalEccErrors`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetTotalEccErrors", alias = "total_ecc_errors")]
    #[inline]
    pub fn ecc_errors(&self, kind: EccErrorKind) -> Result<u64> {
        get!(self, nvmlDeviceGetTotalEccErrors(kind.raw(), Since::NVML_VOLATILE_ECC))
            .and_then(available_count)
    }

    /// The errors in the GPU's life.
    ///
    /// Calls [`nvmlDeviceGetTotalEccErrors`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetTotalEccErrors", alias = "total_ecc_errors")]
    #[inline]
    pub fn lifetime_ecc_errors(&self, kind: EccErrorKind) -> Result<u64> {
        get!(self, nvmlDeviceGetTotalEccErrors(kind.raw(), Since::NVML_AGGREGATE_ECC))
            .and_then(available_count)
    }

    /// Whether a page waits for a reboot to be retired.
    ///
    /// Calls [`nvmlDeviceGetRetiredPagesPendingStatus`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetRetiredPagesPendingStatus", alias = "are_pages_pending_retired")]
    #[inline]
    pub fn retired_pages_pending(&self) -> Result<bool> {
        get!(self, nvmlDeviceGetRetiredPagesPendingStatus()).and_then(enabled)
    }

    /// Whether ECC is on now, and whether it will be after the next reboot.
    ///
    /// Calls [`nvmlDeviceGetEccMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetEccMode", alias = "is_ecc_enabled")]
    pub fn ecc_mode(&self) -> Result<super::Toggle> {
        let (current, pending) = get_pair!(self, nvmlDeviceGetEccMode())?;
        Ok(super::Toggle { current: enabled(current)?, pending: enabled(pending)? })
    }

    /// How many pages errors of this kind have retired, before Ampere.
    ///
    /// Calls [`nvmlDeviceGetRetiredPages`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetRetiredPages")]
    pub fn retired_pages(&self, kind: EccErrorKind) -> Result<u32> {
        let cause = kind.retirement_cause();
        let (mut count, mut unused) = (0, 0);
        // SAFETY: with a count of zero the call writes no address, and only says how many there are.
        match unsafe {
            call!(
                self.nvml().raw(),
                nvmlDeviceGetRetiredPages(self.raw(), cause, &mut count, &mut unused)
            )
        } {
            Err(error) if error.kind() != ErrorKind::BufferTooSmall || count == 0 => Err(error),
            _ => available(count),
        }
    }

    /// The rows that have been remapped.
    ///
    /// Calls [`nvmlDeviceGetRemappedRows`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetRemappedRows")]
    pub fn remapped_rows(&self) -> Result<RemappedRows> {
        let [mut correctable, mut uncorrectable, mut pending, mut failed] = [0; 4];
        // SAFETY: the call writes one integer to each pointer.
        unsafe {
            call!(
                self.nvml().raw(),
                nvmlDeviceGetRemappedRows(
                    self.raw(),
                    &mut correctable,
                    &mut uncorrectable,
                    &mut pending,
                    &mut failed
                )
            )
        }?;
        Ok(RemappedRows { correctable, uncorrectable, pending: pending != 0, failed: failed != 0 })
    }
}
