//! Where memory errors were.

use super::EccErrorKind;
use crate::base::Result;
use crate::nvml::device::{available_count, enabled};
use crate::nvml::sys::{self, nvmlEccCounterType_t as Since, nvmlMemoryLocation_t as Location};
use crate::nvml::{Device, list};

coded_enum! {
    /// A kind of memory that counts its errors. Which ones do depends on the architecture.
    pub enum MemoryLocation: Location {
        /// The L1 cache.
        L1Cache = Location::NVML_MEMORY_LOCATION_L1_CACHE,
        /// The L2 cache.
        L2Cache = Location::NVML_MEMORY_LOCATION_L2_CACHE,
        /// The device memory.
        Dram = Location::NVML_MEMORY_LOCATION_DRAM,
        /// The registers.
        RegisterFile = Location::NVML_MEMORY_LOCATION_REGISTER_FILE,
        /// The texture memory.
        TextureMemory = Location::NVML_MEMORY_LOCATION_TEXTURE_MEMORY,
        /// The shared memory.
        SharedMemory = Location::NVML_MEMORY_LOCATION_TEXTURE_SHM,
        /// The convergence barrier unit.
        Cbu = Location::NVML_MEMORY_LOCATION_CBU,
        /// All of the memory on the chip, from Turing on.
        Sram = Location::NVML_MEMORY_LOCATION_SRAM,
    }
}

/// A place in the memory on the chip that has had uncorrected errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SramErrorSite {
    /// The index of the SRAM unit.
    pub unit: u32,
    /// The location in that unit.
    pub location: u32,
    /// The sublocation.
    pub sublocation: u32,
    /// The extended location.
    pub extended_location: u32,
    /// The address in that unit.
    pub address: u32,
    /// Whether they were parity errors.
    pub is_parity: bool,
    /// How many there were.
    pub count: u32,
}

impl Device {
    /// Whether ECC is on by default.
    ///
    /// Calls [`nvmlDeviceGetDefaultEccMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetDefaultEccMode")]
    pub fn default_ecc_mode(&self) -> Result<bool> {
        get!(self, nvmlDeviceGetDefaultEccMode()).and_then(enabled)
    }

    /// The errors in one kind of memory since the driver was loaded. ECC must be on.
    ///
    /// Calls [`nvmlDeviceGetMemoryErrorCounter`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMemoryErrorCounter", alias = "memory_error_counter")]
    pub fn ecc_errors_in(&self, kind: EccErrorKind, location: MemoryLocation) -> Result<u64> {
        let since = Since::NVML_VOLATILE_ECC;
        get!(self, nvmlDeviceGetMemoryErrorCounter(kind.raw(), since, location.raw()))
            .and_then(available_count)
    }

    /// The errors in one kind of memory in the GPU's life. ECC must be on.
    ///
    /// Calls [`nvmlDeviceGetMemoryErrorCounter`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMemoryErrorCounter", alias = "memory_error_counter")]
    pub fn lifetime_ecc_errors_in(
        &self,
        kind: EccErrorKind,
        location: MemoryLocation,
    ) -> Result<u64> {
        let since = Since::NVML_AGGREGATE_ECC;
        get!(self, nvmlDeviceGetMemoryErrorCounter(kind.raw(), since, location.raw()))
            .and_then(available_count)
    }

    /// Each place on the chip that has had uncorrected errors, from Blackwell on. ECC must be on.
    ///
    /// Calls [`nvmlDeviceGetSramUniqueUncorrectedEccErrorCounts`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetSramUniqueUncorrectedEccErrorCounts")]
    pub fn sram_error_sites(&self) -> Result<Vec<SramErrorSite>> {
        let sites = list::read(0, &mut |count, entries| {
            let mut request = sys::nvmlEccSramUniqueUncorrectedErrorCounts_t {
                version: sys::nvmlEccSramUniqueUncorrectedErrorCounts_v1,
                entryCount: *count,
                entries,
            };
            // SAFETY: the handle is live, and the call writes at most `entryCount` entries, for which
            // `list::read` has made room.
            let outcome = unsafe {
                call!(
                    self.nvml().raw(),
                    nvmlDeviceGetSramUniqueUncorrectedEccErrorCounts(self.raw(), &mut request)
                )
            };
            *count = request.entryCount;
            outcome
        })?;
        let site = |site: &sys::nvmlEccSramUniqueUncorrectedErrorEntry_v1_t| SramErrorSite {
            unit: site.unit,
            location: site.location,
            sublocation: site.sublocation,
            extended_location: site.extlocation,
            address: site.address,
            is_parity: site.isParity != 0,
            count: site.count,
        };
        Ok(sites.iter().map(site).collect())
    }
}
