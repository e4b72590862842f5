//! Hardware errors as Common Platform Error Records, the format of the UEFI specification.

use std::{fmt, ptr};

use crate::base::{Error, ErrorKind, Result, Uuid};
use crate::ffi::text;
use crate::nvml::{Nvml, c_text, sys};

/// Far more than the driver keeps. A larger size is a driver's fault.
const MAX_BYTES: u32 = 64 << 20;
const ATTEMPTS: usize = 6;

/// A position in the driver's log of error records, from [`Nvml::cper_reader`].
pub struct CperReader {
    nvml: Nvml,
    cursor: sys::nvmlCPERCursor_v1_t,
}

impl Nvml {
    /// A reader at the start of the error records of one GPU, or of all GPUs. Making one calls
    /// nothing.
    pub fn cper_reader(&self, gpu: Option<Uuid>) -> Result<CperReader> {
        let uuid = gpu.map(|uuid| uuid.to_string()).unwrap_or_default();
        let cursor = sys::nvmlCPERCursor_v1_t {
            cperTypeMask: sys::nvmlCPERType_t::NVML_CPER_ACCESS_TYPE_GPU.0,
            uuid: c_text::field("UUID", &uuid)?,
            handle: sys::NVML_CPER_CURSOR_HANDLE_INIT,
        };
        Ok(CperReader { nvml: self.clone(), cursor })
    }
}

impl CperReader {
    /// The bytes of the next records, or `None` if there are no more. It needs root.
    ///
    /// Calls [`nvmlSystemGetCPER_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlSystemQueries.html).
    #[doc(alias = "nvmlSystemGetCPER_v1")]
    pub fn read(&mut self) -> Result<Option<Vec<u8>>> {
        let mut room = 0;
        for _ in 0..ATTEMPTS {
            let mut records = vec![0; room as usize];
            let buffer = if room == 0 { ptr::null_mut() } else { records.as_mut_ptr() };
            let mut request =
                sys::nvmlGetCPER_v1_t { cursor: self.cursor, buffer, bufferSize: room };
            // SAFETY: `buffer` has `bufferSize` bytes, and the cursor is as the driver last left it.
            let outcome = unsafe { call!(self.nvml.raw(), nvmlSystemGetCPER_v1(&mut request)) };
            self.cursor = request.cursor;
            match (outcome, request.bufferSize) {
                (Ok(()), 0) => return Ok(None),
                (Ok(()), size) if size <= room => {
                    records.truncate(size as usize);
                    return Ok(Some(records));
                }
                (Err(error), _) if error.kind() != ErrorKind::BufferTooSmall => return Err(error),
                (_, size) if size > MAX_BYTES => {
                    let detail = format_args!("the driver has {size} bytes of error records");
                    return Err(Error::new(ErrorKind::InvalidData, detail));
                }
                (_, size) => room = size,
            }
        }
        let detail = format_args!("the error records outgrew their buffer {ATTEMPTS} times");
        Err(Error::new(ErrorKind::BufferTooSmall, detail))
    }
}

impl fmt::Debug for CperReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CperReader").field("gpu", &text(&self.cursor.uuid)).finish_non_exhaustive()
    }
}
