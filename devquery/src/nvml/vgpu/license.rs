//! Whether a running vGPU is licensed.

use super::VgpuInstance;
use crate::base::Result;
use crate::base::error::OrOlder;
use crate::nvml::{LicenseExpiry, sys};

coded_enum! {
    /// How far a guest has got with its licence.
    pub enum LicenseState: u32 {
        /// The driver does not say.
        Unknown = sys::NVML_GRID_LICENSE_STATE_UNKNOWN,
        /// Licensing has not started.
        Uninitialized = sys::NVML_GRID_LICENSE_STATE_UNINITIALIZED,
        /// It has no licence, and is not yet held back.
        UnlicensedUnrestricted = sys::NVML_GRID_LICENSE_STATE_UNLICENSED_UNRESTRICTED,
        /// It has no licence, and is held back.
        UnlicensedRestricted = sys::NVML_GRID_LICENSE_STATE_UNLICENSED_RESTRICTED,
        /// It has no licence.
        Unlicensed = sys::NVML_GRID_LICENSE_STATE_UNLICENSED,
        /// It has a licence.
        Licensed = sys::NVML_GRID_LICENSE_STATE_LICENSED,
    }
}

/// The licence of a running vGPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct License {
    /// Whether the guest holds one.
    pub licensed: bool,
    /// The same in more detail, which old drivers leave unknown.
    pub state: LicenseState,
    /// When it runs out.
    pub expiry: LicenseExpiry,
}

impl VgpuInstance {
    /// Its licence. The guest's driver must be running.
    ///
    /// Calls [`nvmlVgpuInstanceGetLicenseInfo_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlUtil.html).
    #[doc(
        alias = "nvmlVgpuInstanceGetLicenseInfo_v2",
        alias = "nvmlVgpuInstanceGetLicenseInfo",
        alias = "nvmlVgpuInstanceGetLicenseStatus",
        alias = "license_info",
        alias = "license_info_v2"
    )]
    pub fn license(&self) -> Result<License> {
        // The first version fills the start of the same struct, and zero means unknown in the rest.
        get!(self, nvmlVgpuInstanceGetLicenseInfo_v2())
            .or_older(|| get!(self, nvmlVgpuInstanceGetLicenseInfo()))
            .map(License::from_raw)
            .or_older(|| get!(self, nvmlVgpuInstanceGetLicenseStatus()).map(License::from_status))
    }
}

impl License {
    fn from_raw(raw: sys::nvmlVgpuLicenseInfo_t) -> Self {
        let sys::nvmlVgpuLicenseExpiry_t { year, month, day, hour, min, sec, status } =
            raw.licenseExpiry;
        let expiry = sys::nvmlGridLicenseExpiry_t { year, month, day, hour, min, sec, status };
        Self {
            licensed: raw.isLicensed != 0,
            state: LicenseState::from_raw(raw.currentState),
            expiry: LicenseExpiry::from_raw(expiry),
        }
    }

    fn from_status(status: u32) -> Self {
        Self { licensed: status != 0, state: LicenseState::Unknown, expiry: LicenseExpiry::Unknown }
    }
}
