//! Reading and writing a port's registers directly.

use crate::base::{Error, ErrorKind, Result};
use crate::nvml::{Control, sys};

const SIZE: usize = sys::NVML_PRM_DATA_MAX_SIZE as usize;

/// What a GPU answered to a request for a PRM register.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrmReply {
    /// The status of the command itself, which can have failed although the call succeeded.
    pub status: u32,
    /// The driver's whole buffer. It starts with the answer, whose records give their own lengths.
    pub data: Vec<u8>,
}

impl Control {
    /// Reads or writes a PRM register, as `request` says. It needs Linux and Blackwell or later, and
    /// the driver may ask for root.
    ///
    /// The request is at most 496 bytes of type-length-value records in network byte order.
    ///
    /// Calls [`nvmlDeviceReadWritePRM_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlGPUPRMAccess.html).
    #[doc(alias = "nvmlDeviceReadWritePRM_v1")]
    pub fn exchange_prm(&self, request: &[u8]) -> Result<PrmReply> {
        let mut data = [0; SIZE];
        let Some(start) = data.get_mut(..request.len()) else {
            let length = request.len();
            let detail = format_args!("the request has {length} bytes, and at most {SIZE} fit");
            return Err(Error::new(ErrorKind::InvalidArgument, detail));
        };
        start.copy_from_slice(request);
        let mut buffer =
            sys::nvmlPRMTLV_v1_t { dataSize: request.len() as u32, ..Default::default() };
        buffer.__bindgen_anon_1.inData = data;
        let gpu = self.device();
        // SAFETY: the handle is live, and `dataSize` is within the struct's array.
        unsafe { call!(gpu.nvml().raw(), nvmlDeviceReadWritePRM_v1(gpu.raw(), &mut buffer)) }?;
        // SAFETY: both members of the union are the same array of bytes.
        let data = unsafe { buffer.__bindgen_anon_1.outData };
        Ok(PrmReply { status: buffer.status, data: data.to_vec() })
    }
}
