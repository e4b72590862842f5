//! The vGPUs that are running.

use std::fmt;

use super::{USUAL_COUNT, VgpuType};
use crate::base::{PciAddress, Result};
use crate::nvml::device::enabled;
use crate::nvml::shapes::Handle;
use crate::nvml::{Device, GpuInstance, Nvml, list, sys};

/// A running vGPU. It keeps NVML started for as long as it lives.
///
/// Once its virtual machine has stopped, calls give [`ErrorKind::NotFound`](crate::ErrorKind::NotFound).
#[derive(Clone)]
pub struct VgpuInstance {
    nvml: Nvml,
    id: sys::nvmlVgpuInstance_t,
}

coded_enum! {
    /// How a hypervisor identifies its virtual machines.
    pub enum VmIdKind: sys::nvmlVgpuVmIdType_t {
        /// By the number of a domain.
        DomainId = sys::nvmlVgpuVmIdType_t::NVML_VGPU_VM_ID_DOMAIN_ID,
        /// By a UUID.
        Uuid = sys::nvmlVgpuVmIdType_t::NVML_VGPU_VM_ID_UUID,
    }
}

/// The hypervisor's id of a virtual machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct VmId {
    /// What sort of id it is.
    pub kind: VmIdKind,
    /// The id itself.
    pub text: String,
}

impl Nvml {
    /// The vGPU with an [id](VgpuInstance::id). The driver checks the id at each use, and not here.
    pub fn vgpu_instance(&self, id: u32) -> VgpuInstance {
        VgpuInstance { nvml: self.clone(), id }
    }

    fn vgpu_instances(&self, ids: Vec<u32>) -> Vec<VgpuInstance> {
        ids.into_iter().map(|id| self.vgpu_instance(id)).collect()
    }
}

impl Device {
    /// The vGPUs that are running on this GPU.
    ///
    /// Calls [`nvmlDeviceGetActiveVgpus`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlDeviceGetActiveVgpus")]
    pub fn active_vgpus(&self) -> Result<Vec<VgpuInstance>> {
        let ids = get_list!(self, nvmlDeviceGetActiveVgpus(), USUAL_COUNT)?;
        Ok(self.nvml().vgpu_instances(ids))
    }
}

impl GpuInstance {
    /// The vGPUs that are running in this GPU instance.
    ///
    /// Calls [`nvmlGpuInstanceGetActiveVgpus`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlGpuInstanceGetActiveVgpus")]
    pub fn active_vgpus(&self) -> Result<Vec<VgpuInstance>> {
        let nvml = self.library();
        let ids = list::read(USUAL_COUNT, &mut |count, ids| {
            let mut list = sys::nvmlActiveVgpuInstanceInfo_t {
                version: sys::nvmlActiveVgpuInstanceInfo_v1,
                vgpuCount: *count,
                vgpuInstances: ids,
            };
            // SAFETY: the handle is live, and the call writes at most `vgpuCount` ids.
            let result = unsafe {
                call!(nvml.raw(), nvmlGpuInstanceGetActiveVgpus(self.handle(), &mut list))
            };
            *count = list.vgpuCount;
            result
        });
        Ok(nvml.vgpu_instances(ids?))
    }
}

impl VgpuInstance {
    /// The number that NVML knows it by.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Its type.
    ///
    /// Calls [`nvmlVgpuInstanceGetType`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetType", alias = "instance_type")]
    pub fn vgpu_type(&self) -> Result<VgpuType> {
        get!(self, nvmlVgpuInstanceGetType()).map(|id| self.nvml.vgpu_type(id))
    }

    /// Its UUID, as the driver spells it.
    ///
    /// Calls [`nvmlVgpuInstanceGetUUID`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetUUID")]
    pub fn uuid(&self) -> Result<String> {
        get_text!(self, nvmlVgpuInstanceGetUUID(), NVML_DEVICE_UUID_BUFFER_SIZE)
    }

    /// The UUID of its mediated device. Only KVM supports this.
    ///
    /// Calls [`nvmlVgpuInstanceGetMdevUUID`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetMdevUUID")]
    pub fn mdev_uuid(&self) -> Result<String> {
        get_text!(self, nvmlVgpuInstanceGetMdevUUID(), NVML_DEVICE_UUID_BUFFER_SIZE)
    }

    /// The virtual machine that has it.
    ///
    /// Calls [`nvmlVgpuInstanceGetVmID`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetVmID")]
    pub fn vm_id(&self) -> Result<VmId> {
        let mut kind = Default::default();
        // SAFETY: the call writes at most `length` bytes, and one code.
        let text = unsafe {
            read_text!(self.nvml.raw(), sys::NVML_DEVICE_UUID_BUFFER_SIZE, (buffer, length) =>
                nvmlVgpuInstanceGetVmID(self.id, buffer, length, &mut kind))
        }?;
        Ok(VmId { kind: VmIdKind::from_raw(kind), text })
    }

    /// The version of the guest's driver, or `None` until the guest has loaded one.
    ///
    /// Calls [`nvmlVgpuInstanceGetVmDriverVersion`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetVmDriverVersion", alias = "driver_version")]
    pub fn guest_driver_version(&self) -> Result<Option<String>> {
        let version = get_text!(
            self,
            nvmlVgpuInstanceGetVmDriverVersion(),
            NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE
        )?;
        Ok((version != "Not Available").then_some(version))
    }

    /// Its PCI address inside the guest, or `None` if the guest has no driver. A guest whose driver
    /// is not running can also give [`ErrorKind::DriverNotLoaded`](crate::ErrorKind::DriverNotLoaded).
    ///
    /// Calls [`nvmlVgpuInstanceGetGpuPciId`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetGpuPciId", alias = "gpu_pci_id")]
    pub fn guest_pci_address(&self) -> Result<Option<PciAddress>> {
        const NONE: PciAddress = PciAddress { domain: 0, bus: 0, device: 0, function: 0 };
        // SAFETY: the call writes at most `length` bytes.
        let text = unsafe {
            read_text!(self.nvml.raw(), sys::NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE, (buffer, length) =>
                nvmlVgpuInstanceGetGpuPciId(self.id, buffer, &mut { length }))
        }?;
        Ok(Some(text.parse()?).filter(|&address| address != NONE))
    }

    /// The id of the GPU instance that backs it, or `None` if MIG does not.
    ///
    /// Calls [`nvmlVgpuInstanceGetGpuInstanceId`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetGpuInstanceId")]
    pub fn gpu_instance_id(&self) -> Result<Option<u32>> {
        let id = get!(self, nvmlVgpuInstanceGetGpuInstanceId())?;
        Ok((id != sys::INVALID_GPU_INSTANCE_ID).then_some(id))
    }

    /// How much of its frame buffer the guest is using.
    ///
    /// Calls [`nvmlVgpuInstanceGetFbUsage`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetFbUsage", alias = "fb_usage")]
    pub fn memory_used_bytes(&self) -> Result<u64> {
        get!(self, nvmlVgpuInstanceGetFbUsage())
    }

    /// The most memory that its state takes while it runs, apart from its frame buffer.
    ///
    /// Calls [`nvmlVgpuInstanceGetRuntimeStateSize`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlVgpuInstanceGetRuntimeStateSize", alias = "runtime_state_size")]
    pub fn runtime_state_bytes(&self) -> Result<u64> {
        get!(self, nvmlVgpuInstanceGetRuntimeStateSize())
            .map(|state: sys::nvmlVgpuRuntimeState_t| state.size)
    }

    /// The most frames that it draws in a second. It is not supported while the limiter is off.
    ///
    /// Calls [`nvmlVgpuInstanceGetFrameRateLimit`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetFrameRateLimit", alias = "frame_rate_limit")]
    pub fn frame_rate_limit_fps(&self) -> Result<u32> {
        get!(self, nvmlVgpuInstanceGetFrameRateLimit())
    }

    /// Whether its memory has error correction turned on.
    ///
    /// Calls [`nvmlVgpuInstanceGetEccMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuInstanceGetEccMode")]
    pub fn ecc_mode(&self) -> Result<bool> {
        get!(self, nvmlVgpuInstanceGetEccMode()).and_then(enabled)
    }
}

impl Handle for VgpuInstance {
    type Raw = sys::nvmlVgpuInstance_t;

    fn library(&self) -> &Nvml {
        &self.nvml
    }

    fn handle(&self) -> Self::Raw {
        self.id
    }
}

impl PartialEq for VgpuInstance {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for VgpuInstance {}

impl fmt::Debug for VgpuInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("VgpuInstance").field(&self.id).finish()
    }
}
