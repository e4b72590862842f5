//! What the driver, a GPU and a type can do.

use super::VgpuType;
use crate::base::Result;
use crate::nvml::sys::{
    nvmlDeviceVgpuCapability_t as DeviceCode, nvmlHostVgpuMode_t as ModeCode,
    nvmlVgpuCapability_t as TypeCode, nvmlVgpuDriverCapability_t as DriverCode,
};
use crate::nvml::{Device, Nvml};

coded_enum! {
    /// How the host presents a GPU to its virtual machines.
    pub enum HostMode: ModeCode {
        /// Without SR-IOV.
        NonSriov = ModeCode::NVML_HOST_VGPU_MODE_NON_SRIOV,
        /// As SR-IOV virtual functions.
        Sriov = ModeCode::NVML_HOST_VGPU_MODE_SRIOV,
    }
}

coded_enum! {
    /// Something that the host's driver may be able to do.
    pub enum DriverCapability: DriverCode {
        /// One virtual machine can have vGPUs of different types.
        HeterogeneousMultiVgpu = DriverCode::NVML_VGPU_DRIVER_CAP_HETEROGENEOUS_MULTI_VGPU,
        /// The driver can be updated without ending the virtual machines.
        WarmUpdate = DriverCode::NVML_VGPU_DRIVER_CAP_WARM_UPDATE,
    }
}

coded_enum! {
    /// Something that a GPU may be able to do with vGPUs.
    pub enum DeviceCapability: DeviceCode {
        /// A virtual machine can have several vGPUs that are each less than a whole GPU.
        FractionalMultiVgpu = DeviceCode::NVML_DEVICE_VGPU_CAP_FRACTIONAL_MULTI_VGPU,
        /// Time-sliced vGPUs of different types can run together.
        HeterogeneousTypes = DeviceCode::NVML_DEVICE_VGPU_CAP_HETEROGENEOUS_TIMESLICE_PROFILES,
        /// Time-sliced vGPUs with different amounts of memory can run together.
        HeterogeneousSizes = DeviceCode::NVML_DEVICE_VGPU_CAP_HETEROGENEOUS_TIMESLICE_SIZES,
        /// A migration can stream a vGPU's data.
        DeviceStreaming = DeviceCode::NVML_DEVICE_VGPU_CAP_DEVICE_STREAMING,
        /// The mini-quarter types are offered. This can be set.
        MiniQuarter = DeviceCode::NVML_DEVICE_VGPU_CAP_MINI_QUARTER_GPU,
        /// The compute types with media engines are offered. This can be set.
        ComputeMediaEngine = DeviceCode::NVML_DEVICE_VGPU_CAP_COMPUTE_MEDIA_ENGINE_GPU,
        /// The GPU's vGPUs survive an update of the host's driver.
        WarmUpdate = DeviceCode::NVML_DEVICE_VGPU_CAP_WARM_UPDATE,
        /// Placements are reported for vGPUs of one size too.
        HomogeneousPlacements = DeviceCode::NVML_DEVICE_VGPU_CAP_HOMOGENEOUS_PLACEMENTS,
        /// Several vGPUs can take turns on one MIG instance.
        MigTimeSlicingSupported = DeviceCode::NVML_DEVICE_VGPU_CAP_MIG_TIMESLICING_SUPPORTED,
        /// Time slicing on MIG is reported as on. This can be set, which changes only the report.
        MigTimeSlicingEnabled = DeviceCode::NVML_DEVICE_VGPU_CAP_MIG_TIMESLICING_ENABLED,
        /// A guest's unified memory can be stunned.
        UvmStun = DeviceCode::NVML_DEVICE_VGPU_CAP_UVM_STUN,
    }
}

coded_enum! {
    /// An ability or a restriction that a type may have.
    pub enum TypeCapability: TypeCode {
        /// It can reach its peers over NVLink.
        NvlinkP2p = TypeCode::NVML_VGPU_CAP_NVLINK_P2P,
        /// It can use GPUDirect.
        GpuDirect = TypeCode::NVML_VGPU_CAP_GPUDIRECT,
        /// It shares a virtual machine with no other type.
        MultiVgpuExclusive = TypeCode::NVML_VGPU_CAP_MULTI_VGPU_EXCLUSIVE,
        /// It shares a GPU with no other type.
        ExclusiveType = TypeCode::NVML_VGPU_CAP_EXCLUSIVE_TYPE,
        /// It shares a GPU with no type of another size.
        ExclusiveSize = TypeCode::NVML_VGPU_CAP_EXCLUSIVE_SIZE,
    }
}

impl Nvml {
    /// Whether the host's driver has a capability.
    ///
    /// Calls [`nvmlGetVgpuDriverCapabilities`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlGetVgpuDriverCapabilities", alias = "vgpu_driver_capabilities")]
    pub fn has_vgpu_capability(&self, capability: DriverCapability) -> Result<bool> {
        get_system!(self, nvmlGetVgpuDriverCapabilities(capability.raw())).map(is_set)
    }
}

impl Device {
    /// Whether the host shares this GPU through SR-IOV.
    ///
    /// Calls [`nvmlDeviceGetHostVgpuMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlDeviceGetHostVgpuMode")]
    pub fn vgpu_host_mode(&self) -> Result<HostMode> {
        get!(self, nvmlDeviceGetHostVgpuMode()).map(HostMode::from_raw)
    }

    /// Whether this GPU has a capability.
    ///
    /// Calls [`nvmlDeviceGetVgpuCapabilities`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlDeviceGetVgpuCapabilities", alias = "vgpu_capabilities")]
    pub fn has_vgpu_capability(&self, capability: DeviceCapability) -> Result<bool> {
        get!(self, nvmlDeviceGetVgpuCapabilities(capability.raw())).map(is_set)
    }

    /// How fast the host can expect to read a vGPU's device buffer.
    ///
    /// Calls [`nvmlDeviceGetVgpuCapabilities`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlDeviceGetVgpuCapabilities", alias = "vgpu_capabilities")]
    pub fn vgpu_buffer_read_megabytes_per_second(&self) -> Result<u32> {
        let bandwidth = DeviceCode::NVML_DEVICE_VGPU_CAP_READ_DEVICE_BUFFER_BW;
        get!(self, nvmlDeviceGetVgpuCapabilities(bandwidth)).and_then(nonzero)
    }

    /// How fast the host can expect to write a vGPU's device buffer.
    ///
    /// Calls [`nvmlDeviceGetVgpuCapabilities`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlDeviceGetVgpuCapabilities", alias = "vgpu_capabilities")]
    pub fn vgpu_buffer_write_megabytes_per_second(&self) -> Result<u32> {
        let bandwidth = DeviceCode::NVML_DEVICE_VGPU_CAP_WRITE_DEVICE_BUFFER_BW;
        get!(self, nvmlDeviceGetVgpuCapabilities(bandwidth)).and_then(nonzero)
    }
}

impl VgpuType {
    /// Whether this type has a capability.
    ///
    /// Calls [`nvmlVgpuTypeGetCapabilities`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlVgpuTypeGetCapabilities", alias = "capabilities")]
    pub fn has_capability(&self, capability: TypeCapability) -> Result<bool> {
        get!(self, nvmlVgpuTypeGetCapabilities(capability.raw())).map(is_set)
    }
}

fn is_set(answer: u32) -> bool {
    answer != 0
}

/// A capability that is a figure is zero where the GPU lacks it.
fn nonzero(answer: u32) -> Result<u32> {
    crate::nvml::supported(is_set(answer).then_some(answer))
}
