//! The types of vGPU that a GPU offers.

use std::fmt;

use super::USUAL_COUNT;
use crate::base::{Error, ErrorKind, Result};
use crate::nvml::shapes::Handle;
use crate::nvml::{Device, GpuInstance, Nvml, PciIds, list, sys};

/// A kind of vGPU, such as `NVIDIA A40-4Q`. It keeps NVML started for as long as it lives.
#[derive(Clone)]
pub struct VgpuType {
    nvml: Nvml,
    id: sys::nvmlVgpuTypeId_t,
}

/// The size of a display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resolution {
    /// Its width.
    pub width_pixels: u32,
    /// Its height.
    pub height_pixels: u32,
}

impl Nvml {
    /// The type with an [id](VgpuType::id). The driver checks the id at each use, and not here.
    pub fn vgpu_type(&self, id: u32) -> VgpuType {
        VgpuType { nvml: self.clone(), id }
    }

    fn vgpu_types(&self, ids: Vec<u32>) -> Vec<VgpuType> {
        ids.into_iter().map(|id| self.vgpu_type(id)).collect()
    }
}

impl Device {
    /// Every type that this GPU can run.
    ///
    /// Calls [`nvmlDeviceGetSupportedVgpus`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlDeviceGetSupportedVgpus", alias = "vgpu_supported_types")]
    pub fn supported_vgpu_types(&self) -> Result<Vec<VgpuType>> {
        let ids = get_list!(self, nvmlDeviceGetSupportedVgpus(), USUAL_COUNT)?;
        Ok(self.nvml().vgpu_types(ids))
    }

    /// The types that could be started beside the vGPUs that are running now.
    ///
    /// Calls [`nvmlDeviceGetCreatableVgpus`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlDeviceGetCreatableVgpus", alias = "vgpu_creatable_types")]
    pub fn creatable_vgpu_types(&self) -> Result<Vec<VgpuType>> {
        let ids = get_list!(self, nvmlDeviceGetCreatableVgpus(), USUAL_COUNT)?;
        Ok(self.nvml().vgpu_types(ids))
    }

    /// How many vGPUs of a type fit on this GPU.
    ///
    /// Calls [`nvmlVgpuTypeGetMaxInstances`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetMaxInstances", alias = "max_instances")]
    pub fn max_vgpus(&self, vgpu_type: &VgpuType) -> Result<u32> {
        get!(self, nvmlVgpuTypeGetMaxInstances(vgpu_type))
    }
}

impl GpuInstance {
    /// The types that could be started in this GPU instance now.
    ///
    /// Calls [`nvmlGpuInstanceGetCreatableVgpus`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlGpuInstanceGetCreatableVgpus")]
    pub fn creatable_vgpu_types(&self) -> Result<Vec<VgpuType>> {
        let nvml = self.library();
        let ids = list::read(USUAL_COUNT, &mut |count, ids| {
            let mut list = sys::nvmlVgpuTypeIdInfo_t {
                version: sys::nvmlVgpuTypeIdInfo_v1,
                vgpuCount: *count,
                vgpuTypeIds: ids,
            };
            // SAFETY: the handle is live, and the call writes at most `vgpuCount` ids.
            let result = unsafe {
                call!(nvml.raw(), nvmlGpuInstanceGetCreatableVgpus(self.handle(), &mut list))
            };
            *count = list.vgpuCount;
            result
        });
        Ok(nvml.vgpu_types(ids?))
    }
}

impl VgpuType {
    /// The number that NVML knows it by.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Its name, such as `NVIDIA A40-4Q`.
    ///
    /// Calls [`nvmlVgpuTypeGetName`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetName")]
    pub fn name(&self) -> Result<String> {
        // SAFETY: the call writes at most `length` bytes.
        unsafe {
            read_text!(self.nvml.raw(), sys::NVML_VGPU_NAME_BUFFER_SIZE, (buffer, length) =>
                nvmlVgpuTypeGetName(self.id, buffer, &mut { length }))
        }
    }

    /// Its class, such as `Compute`.
    ///
    /// Calls [`nvmlVgpuTypeGetClass`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetClass", alias = "class_name")]
    pub fn class(&self) -> Result<String> {
        // SAFETY: the call writes at most `length` bytes.
        unsafe {
            read_text!(self.nvml.raw(), sys::NVML_VGPU_NAME_BUFFER_SIZE, (buffer, length) =>
                nvmlVgpuTypeGetClass(self.id, buffer, &mut { length }))
        }
    }

    /// The PCI ids that a guest sees.
    ///
    /// Calls [`nvmlVgpuTypeGetDeviceID`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetDeviceID", alias = "device_id")]
    pub fn pci_ids(&self) -> Result<PciIds> {
        let (device, subsystem): (u64, u64) = get_pair!(self, nvmlVgpuTypeGetDeviceID())?;
        // Each is a pair of 16-bit ids, in a type that is wider than they need.
        Ok(PciIds { device: device as u32, subsystem: subsystem as u32 })
    }

    /// The id of the MIG profile that backs it, or `None` if it is not a MIG type.
    ///
    /// Calls [`nvmlVgpuTypeGetGpuInstanceProfileId`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetGpuInstanceProfileId", alias = "instance_profile_id")]
    pub fn gpu_instance_profile_id(&self) -> Result<Option<u32>> {
        let id = get!(self, nvmlVgpuTypeGetGpuInstanceProfileId())?;
        Ok((id != sys::INVALID_GPU_INSTANCE_PROFILE_ID).then_some(id))
    }

    /// The size of its frame buffer.
    ///
    /// Calls [`nvmlVgpuTypeGetFramebufferSize`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetFramebufferSize", alias = "framebuffer_size")]
    pub fn memory_bytes(&self) -> Result<u64> {
        get!(self, nvmlVgpuTypeGetFramebufferSize())
    }

    /// How much frame buffer is set aside for it.
    ///
    /// Calls [`nvmlVgpuTypeGetFbReservation`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlVgpuTypeGetFbReservation", alias = "fb_reservation")]
    pub fn reserved_memory_bytes(&self) -> Result<u64> {
        get!(self, nvmlVgpuTypeGetFbReservation())
    }

    /// The size of its heap in the GSP firmware.
    ///
    /// Calls [`nvmlVgpuTypeGetGspHeapSize`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlVgpuTypeGetGspHeapSize", alias = "gsp_heap_size")]
    pub fn gsp_heap_bytes(&self) -> Result<u64> {
        get!(self, nvmlVgpuTypeGetGspHeapSize())
    }

    /// The size of its BAR1 aperture.
    ///
    /// Calls [`nvmlVgpuTypeGetBAR1Info`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetBAR1Info", alias = "bar1_info")]
    pub fn bar1_bytes(&self) -> Result<u64> {
        let info: sys::nvmlVgpuTypeBar1Info_t = get!(self, nvmlVgpuTypeGetBAR1Info())?;
        info.bar1Size.checked_mul(1 << 20).ok_or_else(|| {
            let detail = format_args!("the driver gave {} MiB for BAR1", info.bar1Size);
            Error::new(ErrorKind::InvalidData, detail)
        })
    }

    /// How many displays it can drive.
    ///
    /// Calls [`nvmlVgpuTypeGetNumDisplayHeads`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetNumDisplayHeads", alias = "num_display_heads")]
    pub fn display_count(&self) -> Result<u32> {
        get!(self, nvmlVgpuTypeGetNumDisplayHeads())
    }

    /// The highest resolution of a display, counted from zero.
    ///
    /// Calls [`nvmlVgpuTypeGetResolution`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetResolution", alias = "resolution")]
    pub fn max_resolution(&self, display: u32) -> Result<Resolution> {
        get_pair!(self, nvmlVgpuTypeGetResolution(display))
            .map(|(width_pixels, height_pixels)| Resolution { width_pixels, height_pixels })
    }

    /// The most frames that it draws in a second. It is not supported while the limiter is off.
    ///
    /// Calls [`nvmlVgpuTypeGetFrameRateLimit`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetFrameRateLimit", alias = "frame_rate_limit")]
    pub fn frame_rate_limit_fps(&self) -> Result<u32> {
        get!(self, nvmlVgpuTypeGetFrameRateLimit())
    }

    /// The licences of which it needs one, each a name and a version such as `GRID-Virtual-PC,2.0`.
    ///
    /// Calls [`nvmlVgpuTypeGetLicense`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetLicense", alias = "license")]
    pub fn accepted_licenses(&self) -> Result<Vec<String>> {
        let all = get_text!(self, nvmlVgpuTypeGetLicense(), NVML_GRID_LICENSE_BUFFER_SIZE)?;
        Ok(all.split_terminator(';').map(str::to_owned).collect())
    }

    /// How many of it one virtual machine can have.
    ///
    /// Calls [`nvmlVgpuTypeGetMaxInstancesPerVm`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetMaxInstancesPerVm", alias = "max_instances_per_vm")]
    pub fn max_per_vm(&self) -> Result<u32> {
        get!(self, nvmlVgpuTypeGetMaxInstancesPerVm())
    }

    /// How many of it fit in one GPU instance. Only MIG types support this.
    ///
    /// Calls [`nvmlVgpuTypeGetMaxInstancesPerGpuInstance`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetMaxInstancesPerGpuInstance")]
    pub fn max_per_gpu_instance(&self) -> Result<u32> {
        let mut most = sys::nvmlVgpuTypeMaxInstance_t { vgpuTypeId: self.id, ..Default::default() };
        call_plain!(self.nvml, nvmlVgpuTypeGetMaxInstancesPerGpuInstance(&mut most))?;
        Ok(most.maxInstancePerGI)
    }
}

impl Handle for VgpuType {
    type Raw = sys::nvmlVgpuTypeId_t;

    fn library(&self) -> &Nvml {
        &self.nvml
    }

    fn handle(&self) -> Self::Raw {
        self.id
    }
}

impl PartialEq for VgpuType {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for VgpuType {}

impl fmt::Debug for VgpuType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("VgpuType").field(&self.id).finish()
    }
}
