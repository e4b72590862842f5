//! The records that describe a vGPU and a GPU for migration.

use std::fmt;
use std::ops::RangeInclusive;

use super::VgpuInstance;
use super::record::Record;
use crate::base::Result;
use crate::ffi::text;
use crate::nvml::shapes::Handle;
use crate::nvml::{Device, list, sys};

/// What a vGPU needs from the GPU that it runs on, for [`Nvml::vgpu_compatibility`](crate::nvml::Nvml::vgpu_compatibility).
#[derive(Clone, PartialEq)]
pub struct VgpuMetadata(pub(super) Record<sys::nvmlVgpuMetadata_t>);

/// What a GPU offers to vGPUs, for [`Nvml::vgpu_compatibility`](crate::nvml::Nvml::vgpu_compatibility).
#[derive(Clone, PartialEq)]
pub struct GpuMetadata(pub(super) Record<sys::nvmlVgpuPgpuMetadata_t>);

impl VgpuInstance {
    /// The record that says which GPUs this vGPU could move to.
    ///
    /// Calls [`nvmlVgpuInstanceGetMetadata`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpuMigration.html).
    #[doc(alias = "nvmlVgpuInstanceGetMetadata")]
    pub fn metadata(&self) -> Result<VgpuMetadata> {
        // SAFETY: the call writes at most `size` bytes, for which `Record::read` has made room.
        let record = Record::read(&|record, size| unsafe {
            call!(self.library().raw(), nvmlVgpuInstanceGetMetadata(self.id(), record, size))
        });
        record.map(VgpuMetadata)
    }
}

impl Device {
    /// The record that says which vGPUs could move to this GPU.
    ///
    /// Calls [`nvmlDeviceGetVgpuMetadata`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpuMigration.html).
    #[doc(alias = "nvmlDeviceGetVgpuMetadata")]
    pub fn vgpu_metadata(&self) -> Result<GpuMetadata> {
        // SAFETY: the handle is live, and the call writes at most `size` bytes, for which
        // `Record::read` has made room.
        let record = Record::read(&|record, size| unsafe {
            call!(self.nvml().raw(), nvmlDeviceGetVgpuMetadata(self.raw(), record, size))
        });
        record.map(GpuMetadata)
    }

    /// The properties of this GPU that matter to a migration, as the driver's own text.
    ///
    /// Calls [`nvmlDeviceGetPgpuMetadataString`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpuMigration.html).
    #[doc(alias = "nvmlDeviceGetPgpuMetadataString")]
    pub fn vgpu_metadata_text(&self) -> Result<String> {
        // SAFETY: the handle is live, and the call writes at most `size` bytes.
        let characters = list::read(0, &mut |size, buffer| unsafe {
            call!(self.nvml().raw(), nvmlDeviceGetPgpuMetadataString(self.raw(), buffer, size))
        });
        Ok(text(&characters?))
    }
}

impl VgpuMetadata {
    /// The version of the host's driver.
    pub fn host_driver_version(&self) -> String {
        text(&self.0.header().hostDriverVersion)
    }

    /// The version of the guest's driver, or `None` until the guest has told the host.
    pub fn guest_driver_version(&self) -> Option<String> {
        self.guest().map(|header| text(&header.guestDriverVersion))
    }

    /// The vGPU version of the guest's driver, or `None` until the guest has told the host.
    pub fn guest_vgpu_version(&self) -> Option<u32> {
        self.guest().map(|header| header.guestVgpuVersion)
    }

    /// Whether the vGPU can be migrated.
    pub fn supports_migration(&self) -> bool {
        self.0.header().vgpuVirtualizationCaps & sys::NVML_VGPU_VIRTUALIZATION_CAP_MIGRATION_YES
            != 0
    }

    /// The whole record, to keep or to send to another host.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// Restores a record. One that is cut short is an invalid argument.
    ///
    /// # Safety
    ///
    /// Bytes that are long enough must be a record that NVML wrote for a vGPU. The driver parses the
    /// opaque part, which this crate cannot check.
    pub unsafe fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Record::from_bytes(bytes).map(Self)
    }

    fn guest(&self) -> Option<&sys::nvmlVgpuMetadata_t> {
        let known = sys::nvmlVgpuGuestInfoState_t::NVML_VGPU_INSTANCE_GUEST_INFO_STATE_INITIALIZED;
        Some(self.0.header()).filter(|header| header.guestInfoState == known)
    }
}

impl GpuMetadata {
    /// The version of the host's driver.
    pub fn host_driver_version(&self) -> String {
        text(&self.0.header().hostDriverVersion)
    }

    /// The vGPU versions that the host's driver supports.
    pub fn vgpu_versions(&self) -> RangeInclusive<u32> {
        let range = self.0.header().hostSupportedVgpuRange;
        range.minVersion..=range.maxVersion
    }

    /// Whether vGPUs can be migrated to and from this GPU.
    pub fn supports_migration(&self) -> bool {
        self.0.header().pgpuVirtualizationCaps
            & sys::NVML_VGPU_PGPU_VIRTUALIZATION_CAP_MIGRATION_YES
            != 0
    }

    /// The whole record, to keep or to send to another host.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// Restores a record. One that is cut short is an invalid argument.
    ///
    /// # Safety
    ///
    /// Bytes that are long enough must be a record that NVML wrote for a GPU. The driver parses the
    /// opaque part, which this crate cannot check.
    pub unsafe fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Record::from_bytes(bytes).map(Self)
    }
}

impl fmt::Debug for VgpuMetadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VgpuMetadata")
            .field("host_driver_version", &self.host_driver_version())
            .field("guest_driver_version", &self.guest_driver_version())
            .field("guest_vgpu_version", &self.guest_vgpu_version())
            .field("supports_migration", &self.supports_migration())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for GpuMetadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GpuMetadata")
            .field("host_driver_version", &self.host_driver_version())
            .field("vgpu_versions", &self.vgpu_versions())
            .field("supports_migration", &self.supports_migration())
            .finish_non_exhaustive()
    }
}
