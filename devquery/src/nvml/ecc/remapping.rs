//! Retired pages, remapped rows and banks, and the spares that are left.

use std::time::{Duration, SystemTime};

use super::EccErrorKind;
use crate::base::Result;
use crate::base::error::OrOlder;
use crate::nvml::{Device, list, sys};

/// The room for retired pages in a first call. These calls refuse a null array.
const PAGES: u32 = 64;

/// A page of memory that errors have taken out of use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RetiredPage {
    /// Its hardware address, as in Xid 63. It is not an address of CUDA's.
    pub address: u64,
    /// When it was retired, from Pascal on.
    pub retired_at: Option<SystemTime>,
}

/// The remappings of memory rows, divided into active and inactive ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RowRemapperStatus {
    /// The active ones after corrected errors.
    pub correctable_active: u32,
    /// The inactive ones after corrected errors.
    pub correctable_inactive: u32,
    /// The active ones after uncorrected errors.
    pub uncorrectable_active: u32,
    /// The inactive ones after uncorrected errors.
    pub uncorrectable_inactive: u32,
    /// Whether a remapping waits for the GPU to be reset.
    pub pending: bool,
    /// Whether a remapping has ever failed.
    pub failed: bool,
}

/// The memory banks, counted by how many spare rows they have left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RowRemapperHistogram {
    /// Those with all of their spares.
    pub max: u32,
    /// Those with most of them.
    pub high: u32,
    /// Those with some of them.
    pub partial: u32,
    /// Those with few of them.
    pub low: u32,
    /// Those with no spare.
    pub none: u32,
}

/// The remappings of whole memory banks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BankRemapperStatus {
    /// The active ones.
    pub active: u32,
    /// The inactive ones.
    pub inactive: u32,
    /// Whether one is pending.
    pub pending: bool,
    /// How many groups of banks have all of their spares.
    pub groups_with_all_spares: u32,
    /// How many have no spare.
    pub groups_without_spares: u32,
}

/// The kernel driver keeps these times in 32 bits, as seconds since 1970.
fn retirement_time(seconds: u64) -> Option<SystemTime> {
    let seconds = u32::try_from(seconds).ok().filter(|seconds| ![0, u32::MAX].contains(seconds))?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds.into()))
}

impl Device {
    /// The pages that errors of this kind have retired, or will at the next reboot, before Ampere.
    ///
    /// Calls [`nvmlDeviceGetRetiredPages_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetRetiredPages_v2",
        alias = "nvmlDeviceGetRetiredPages",
        alias = "retired_pages"
    )]
    pub fn retired_page_list(&self, kind: EccErrorKind) -> Result<Vec<RetiredPage>> {
        let cause = kind.retirement_cause();
        let mut times = Vec::new();
        let addresses = list::read(PAGES, &mut |count, addresses| {
            times = vec![0; *count as usize];
            let times = times.as_mut_ptr();
            // SAFETY: the handle is live, and both arrays have room for `count` entries.
            unsafe {
                call!(
                    self.nvml().raw(),
                    nvmlDeviceGetRetiredPages_v2(self.raw(), cause, count, addresses, times)
                )
            }
        })
        .or_older(|| get_list!(self, nvmlDeviceGetRetiredPages(cause), PAGES))?;
        let page = |(index, address)| RetiredPage {
            address,
            retired_at: times.get(index).copied().and_then(retirement_time),
        };
        Ok(addresses.into_iter().enumerate().map(page).collect())
    }

    /// The remapped rows in more detail than [`Device::remapped_rows`], which older drivers have
    /// too. It needs Ampere or later, with no MIG instances.
    ///
    /// Calls [`nvmlDeviceGetRemappedRows_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetRemappedRows_v2")]
    pub fn row_remapper_status(&self) -> Result<RowRemapperStatus> {
        let rows: sys::nvmlRemappedRowsInfo_v2_t = get!(self, nvmlDeviceGetRemappedRows_v2())?;
        Ok(RowRemapperStatus {
            correctable_active: rows.corrActiveRemaps,
            correctable_inactive: rows.corrInactiveRemaps,
            uncorrectable_active: rows.uncActiveRemaps,
            uncorrectable_inactive: rows.uncInactiveRemaps,
            pending: rows.bPending != 0,
            failed: rows.bFailureOccurred != 0,
        })
    }

    /// How many spare rows the memory banks have left, from Ampere on.
    ///
    /// Calls [`nvmlDeviceGetRowRemapperHistogram`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetRowRemapperHistogram")]
    pub fn row_remapper_histogram(&self) -> Result<RowRemapperHistogram> {
        let sys::nvmlRowRemapperHistogramValues_t { max, high, partial, low, none } =
            get!(self, nvmlDeviceGetRowRemapperHistogram())?;
        Ok(RowRemapperHistogram { max, high, partial, low, none })
    }

    /// The remapped banks and the spares that are left, from Rubin on.
    ///
    /// Calls [`nvmlDeviceGetBankRemapperStatus_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetBankRemapperStatus_v1")]
    pub fn bank_remapper_status(&self) -> Result<BankRemapperStatus> {
        let banks: sys::nvmlEccBankRemapperStatus_v1_t =
            get!(self, nvmlDeviceGetBankRemapperStatus_v1())?;
        Ok(BankRemapperStatus {
            active: banks.activeRemappings,
            inactive: banks.inactiveRemappings,
            pending: banks.bPending != 0,
            groups_with_all_spares: banks.histogram.maxSpareGroupCount,
            groups_without_spares: banks.histogram.noSpareGroupCount,
        })
    }
}
