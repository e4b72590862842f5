//! One CUDA device.

use super::{ArrayFormat, Attribute, Driver, ExecutionAffinity, sys};
use crate::base::error::OrOlder;
use crate::base::{ComputeCapability, CudaOrdinal, PciAddress, Result, Uuid};
use crate::ffi::{byte, unsigned};

/// A GPU or a MIG slice that CUDA gives this process.
#[derive(Clone, Debug)]
pub struct Device {
    driver: Driver,
    raw: sys::CUdevice,
    ordinal: CudaOrdinal,
}

/// What Windows and its graphics APIs know an adapter by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Luid {
    /// The locally unique identifier.
    pub bytes: [u8; 8],
    /// The device's bit among the adapter's nodes.
    pub node_mask: u32,
}

impl Device {
    pub(super) fn new(driver: Driver, raw: sys::CUdevice, ordinal: CudaOrdinal) -> Self {
        Self { driver, raw, ordinal }
    }

    /// The `N` of `cuda:N`.
    pub fn ordinal(&self) -> CudaOrdinal {
        self.ordinal
    }

    /// The handle, for calls through [`Driver::raw`].
    pub fn raw(&self) -> sys::CUdevice {
        self.raw
    }

    /// The library that it came from.
    pub fn driver(&self) -> &Driver {
        &self.driver
    }

    /// The product name.
    #[doc(alias = "cuDeviceGetName", alias = "get_name")]
    pub fn name(&self) -> Result<String> {
        // SAFETY: the call writes at most `length` bytes.
        unsafe {
            read_text!(self.driver.raw(), 256, (buffer, length) => cuDeviceGetName(
                buffer, length, self.raw
            ))
        }
    }

    /// The UUID. CUDA gives bytes without a prefix, so a MIG slice is told by its name.
    #[doc(alias = "cuDeviceGetUuid_v2", alias = "get_uuid")]
    pub fn uuid(&self) -> Result<Uuid> {
        let table = self.driver.raw();
        let bytes = |uuid: sys::CUuuid| uuid.bytes.map(byte);
        // SAFETY: both versions write one `CUuuid`.
        unsafe {
            read!(table, out => cuDeviceGetUuid_v2(out, self.raw))
                .map(|uuid| uuid_of(&self.name().unwrap_or_default(), bytes(uuid)))
                // Under MIG the old version gives the parent GPU's UUID.
                .or_older(|| {
                    read!(table, out => cuDeviceGetUuid(out, self.raw)).map(bytes).map(Uuid::gpu)
                })
        }
    }

    /// The PCI address, which MIG slices share with their GPU.
    #[doc(alias = "cuDeviceGetPCIBusId")]
    pub fn pci_address(&self) -> Result<PciAddress> {
        // SAFETY: the call writes at most `length` bytes.
        let text = unsafe {
            read_text!(self.driver.raw(), 32, (buffer, length) => cuDeviceGetPCIBusId(
                buffer, length, self.raw
            ))
        }?;
        Ok(text.parse()?)
    }

    /// The memory that CUDA can use, which is less than NVML's total by the driver's reservation.
    #[doc(alias = "cuDeviceTotalMem_v2", alias = "total_mem")]
    pub fn total_memory_bytes(&self) -> Result<u64> {
        // SAFETY: the call writes one `size_t`.
        unsafe {
            read!(self.driver.raw(), 0_usize, out => cuDeviceTotalMem_v2(
                out, self.raw
            ))
        }
        .map(|bytes| bytes as u64)
    }

    /// The architecture version.
    #[doc(alias = "cuDeviceComputeCapability")]
    pub fn compute_capability(&self) -> Result<ComputeCapability> {
        Ok(ComputeCapability::new(
            unsigned(self.attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?)?,
            unsigned(self.attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?)?,
        ))
    }

    /// One attribute. A driver that is older than the attribute calls it an invalid argument.
    #[doc(alias = "cuDeviceGetAttribute", alias = "get_attribute")]
    pub fn attribute(&self, attribute: Attribute) -> Result<i32> {
        // SAFETY: the call writes one integer, and checks the attribute.
        unsafe {
            read!(self.driver.raw(), out => cuDeviceGetAttribute(
                out, attribute, self.raw
            ))
        }
    }

    /// Every attribute of CUDA 13.5, each read as the iterator reaches it.
    pub fn attributes(&self) -> impl Iterator<Item = (Attribute, Result<i32>)> {
        Attribute::ALL.iter().map(|&attribute| (attribute, self.attribute(attribute)))
    }

    /// The most elements in a 1D texture over linear memory, where each has `channels` values of
    /// `format`. It needs CUDA 11.1.
    #[doc(alias = "cuDeviceGetTexture1DLinearMaxWidth")]
    pub fn max_texture_1d_linear_width_elements(
        &self,
        format: ArrayFormat,
        channels: u32,
    ) -> Result<u64> {
        // SAFETY: the call writes one `size_t`, and takes the rest by value.
        unsafe {
            read!(self.driver.raw(), 0_usize, out => cuDeviceGetTexture1DLinearMaxWidth(
                out, format, channels, self.raw
            ))
        }
        .map(|elements| elements as u64)
    }

    /// Whether a context on this device can be limited in this way, such as to a number of
    /// multiprocessors. It needs CUDA 11.4.
    #[doc(alias = "cuDeviceGetExecAffinitySupport")]
    pub fn supports_execution_affinity(&self, affinity: ExecutionAffinity) -> Result<bool> {
        // SAFETY: the call writes one integer, and takes the rest by value.
        unsafe {
            read!(self.driver.raw(), 0, out => cuDeviceGetExecAffinitySupport(
                out, affinity, self.raw
            ))
        }
        .map(|supported| supported != 0)
    }

    /// The identifier that Windows gives the adapter. It means nothing on other systems.
    #[doc(alias = "cuDeviceGetLuid")]
    pub fn luid(&self) -> Result<Luid> {
        let mut luid = [0; 8];
        // SAFETY: the call writes an 8-byte LUID and one integer.
        let node_mask = unsafe {
            read!(self.driver.raw(), out => cuDeviceGetLuid(
                luid.as_mut_ptr(),
                out,
                self.raw
            ))
        }?;
        Ok(Luid { bytes: luid.map(byte), node_mask })
    }
}

/// The UUID of the device with this name, which for a slice ends as in `MIG 1g.10gb`.
pub(crate) fn uuid_of(name: &str, bytes: [u8; 16]) -> Uuid {
    if name.contains(" MIG ") { Uuid::mig(bytes) } else { Uuid::gpu(bytes) }
}
