//! Finding a device by its serial number, or by the bytes of its UUID.

use super::{Device, Nvml, c_text, sys};
use crate::base::error::OrOlder;
use crate::base::{ErrorKind, Result, Uuid};

impl Nvml {
    /// The GPU whose board has this serial number. The search may initialise other GPUs.
    ///
    /// A board with two GPUs gives [`ErrorKind::InvalidArgument`], so prefer a UUID.
    ///
    /// Calls [`nvmlDeviceGetHandleBySerial`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetHandleBySerial")]
    pub fn device_by_serial(&self, serial: &str) -> Result<Device> {
        let serial = c_text::terminated("serial number", serial.as_bytes())?;
        // SAFETY: the call reads a terminated string, and writes one handle.
        let raw =
            unsafe { read!(self.raw(), out => nvmlDeviceGetHandleBySerial(serial.as_ptr(), out)) };
        Ok(Device::new(self.clone(), raw?))
    }

    /// The GPU or MIG slice with a UUID as CUDA and Vulkan give it, which does not say which of the
    /// two it names. The search may initialise other GPUs.
    ///
    /// Calls [`nvmlDeviceGetHandleByUUIDV`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetHandleByUUIDV")]
    pub fn device_by_uuid_bytes(&self, bytes: [u8; 16]) -> Result<Device> {
        let mut uuid = sys::nvmlUUID_t {
            type_: sys::nvmlUUIDType_t::NVML_UUID_TYPE_BINARY.0,
            ..Default::default()
        };
        uuid.value.bytes = bytes;
        get_system!(self, nvmlDeviceGetHandleByUUIDV(&mut uuid))
            .and_then(|raw| self.gpu_or_slice(raw))
            .or_older(|| match self.device_by_uuid(Uuid::gpu(bytes)) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    self.device_by_uuid(Uuid::mig(bytes))
                }
                found => found,
            })
    }

    fn gpu_or_slice(&self, raw: sys::nvmlDevice_t) -> Result<Device> {
        let gpu = Device::new(self.clone(), raw);
        match get!(&gpu, nvmlDeviceIsMigDeviceHandle()) {
            Ok(0) => Ok(gpu),
            Ok(_) => Ok(Device::slice(self.clone(), raw)),
            Err(error) if error.kind() == ErrorKind::NotSupported => Ok(gpu),
            Err(error) => Err(error),
        }
    }
}
