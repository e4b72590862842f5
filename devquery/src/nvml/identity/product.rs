//! What kind of product a GPU is, and what it can do.

use crate::base::Result;
use crate::nvml::device::available;
use crate::nvml::sys::{
    self, nvmlBrandType_t as RawBrand, nvmlDeviceAddressingModeType_t as RawAddressing,
};
use crate::nvml::{Device, supported};

coded_enum! {
    /// A product line.
    pub enum Brand: RawBrand {
        /// Quadro.
        Quadro = RawBrand::NVML_BRAND_QUADRO,
        /// Tesla.
        Tesla = RawBrand::NVML_BRAND_TESLA,
        /// NVS.
        Nvs = RawBrand::NVML_BRAND_NVS,
        /// GRID, which only old drivers report.
        Grid = RawBrand::NVML_BRAND_GRID,
        /// GeForce.
        GeForce = RawBrand::NVML_BRAND_GEFORCE,
        /// Titan.
        Titan = RawBrand::NVML_BRAND_TITAN,
        /// A virtual GPU for applications.
        VirtualApplications = RawBrand::NVML_BRAND_NVIDIA_VAPPS,
        /// A virtual GPU for desktops.
        VirtualPc = RawBrand::NVML_BRAND_NVIDIA_VPC,
        /// A virtual GPU for computing.
        VirtualCompute = RawBrand::NVML_BRAND_NVIDIA_VCS,
        /// A virtual GPU for workstations.
        VirtualWorkstation = RawBrand::NVML_BRAND_NVIDIA_VWS,
        /// A virtual GPU for playing games.
        CloudGaming = RawBrand::NVML_BRAND_NVIDIA_CLOUD_GAMING,
        /// Quadro RTX.
        QuadroRtx = RawBrand::NVML_BRAND_QUADRO_RTX,
        /// NVIDIA RTX.
        NvidiaRtx = RawBrand::NVML_BRAND_NVIDIA_RTX,
        /// NVIDIA, with no further name.
        Nvidia = RawBrand::NVML_BRAND_NVIDIA,
        /// GeForce RTX. Drivers report such cards as [`Brand::GeForce`].
        GeForceRtx = RawBrand::NVML_BRAND_GEFORCE_RTX,
        /// Titan RTX, a code that drivers do not use.
        TitanRtx = RawBrand::NVML_BRAND_TITAN_RTX,
        /// A deep learning accelerator.
        Dla = RawBrand::NVML_BRAND_NVIDIA_DLA,
        /// A virtual GPU for developing games.
        VirtualGameDevelopment = RawBrand::NVML_BRAND_NVIDIA_VGAMEDEV,
        /// A neural processing unit.
        Npu = RawBrand::NVML_BRAND_NVIDIA_NPU,
    }
}

coded_enum! {
    /// A generation of chips.
    pub enum Architecture: u32 {
        /// Kepler.
        Kepler = sys::NVML_DEVICE_ARCH_KEPLER,
        /// Maxwell.
        Maxwell = sys::NVML_DEVICE_ARCH_MAXWELL,
        /// Pascal.
        Pascal = sys::NVML_DEVICE_ARCH_PASCAL,
        /// Volta.
        Volta = sys::NVML_DEVICE_ARCH_VOLTA,
        /// Turing.
        Turing = sys::NVML_DEVICE_ARCH_TURING,
        /// Ampere.
        Ampere = sys::NVML_DEVICE_ARCH_AMPERE,
        /// Ada Lovelace.
        Ada = sys::NVML_DEVICE_ARCH_ADA,
        /// Hopper.
        Hopper = sys::NVML_DEVICE_ARCH_HOPPER,
        /// Blackwell.
        Blackwell = sys::NVML_DEVICE_ARCH_BLACKWELL,
        /// The first deep learning accelerator.
        Dla = sys::NVML_DEVICE_ARCH_DLA,
        /// The second deep learning accelerator.
        Dla2 = sys::NVML_DEVICE_ARCH_DLA2,
        /// Rubin.
        Rubin = sys::NVML_DEVICE_ARCH_RUBIN,
        /// The neural processing unit NPU3.
        Npu3 = sys::NVML_DEVICE_ARCH_NPU3,
    }
}

coded_enum! {
    /// How a GPU reaches the memory that a process got from `malloc` or `mmap`.
    pub enum AddressingMode: u32 {
        /// It cannot.
        None = RawAddressing::NVML_DEVICE_ADDRESSING_MODE_NONE.0,
        /// Through a copy of the CPU's page tables, which the kernel keeps up to date.
        Hmm = RawAddressing::NVML_DEVICE_ADDRESSING_MODE_HMM.0,
        /// Through the CPU's own page tables.
        Ats = RawAddressing::NVML_DEVICE_ADDRESSING_MODE_ATS.0,
    }
}

/// A set of a GPU's optional abilities, as NVML's bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DeviceCapabilities(pub u32);

impl DeviceCapabilities {
    /// Extended GPU memory (EGM).
    pub const EXTENDED_MEMORY: Self = Self(sys::NVML_DEV_CAP_EGM);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl Device {
    /// The product line. There is no answer if the driver does not know it.
    ///
    /// Calls [`nvmlDeviceGetBrand`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetBrand")]
    pub fn brand(&self) -> Result<Brand> {
        let brand = get!(self, nvmlDeviceGetBrand())?;
        supported((brand != RawBrand::NVML_BRAND_UNKNOWN).then(|| Brand::from_raw(brand)))
    }

    /// The generation of the chip. There is no answer if the driver does not know it.
    ///
    /// Calls [`nvmlDeviceGetArchitecture`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetArchitecture")]
    pub fn architecture(&self) -> Result<Architecture> {
        get!(self, nvmlDeviceGetArchitecture()).and_then(available).map(Architecture::from_raw)
    }

    /// How it reaches a process's ordinary memory, from Turing on. Only Linux supports it.
    ///
    /// Calls [`nvmlDeviceGetAddressingMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlAffinity.html).
    #[doc(alias = "nvmlDeviceGetAddressingMode")]
    pub fn addressing_mode(&self) -> Result<AddressingMode> {
        let mode: sys::nvmlDeviceAddressingMode_t = get!(self, nvmlDeviceGetAddressingMode())?;
        Ok(AddressingMode::from_raw(mode.value))
    }

    /// Its optional abilities.
    ///
    /// Calls [`nvmlDeviceGetCapabilities`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetCapabilities")]
    pub fn capabilities(&self) -> Result<DeviceCapabilities> {
        let found: sys::nvmlDeviceCapabilities_t = get!(self, nvmlDeviceGetCapabilities())?;
        Ok(DeviceCapabilities(found.capMask))
    }
}
