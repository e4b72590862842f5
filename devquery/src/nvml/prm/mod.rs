//! The registers of a GPU's NVLink ports, which NVML calls PRM registers.

#[cfg(feature = "control")]
mod control;
mod counter;

#[cfg(feature = "control")]
pub use control::PrmReply;
pub use counter::PrmCounter;

use super::{Device, supported, sys};
use crate::base::{Api, Error, ErrorKind, Result};
use crate::nvml::TypedValue;

impl Device {
    /// Some counters of one local port, in the order asked for and each with its own result. It
    /// needs Linux and Blackwell or later, and the driver may ask for root.
    ///
    /// Calls [`nvmlDeviceReadPRMCounters_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlGPUPRMAccess.html).
    #[doc(alias = "nvmlDeviceReadPRMCounters_v1")]
    pub fn prm_counters(&self, port: u32, counters: &[PrmCounter]) -> Result<Vec<Result<u64>>> {
        if counters.is_empty() {
            return Ok(Vec::new());
        }
        let count = u32::try_from(counters.len())
            .map_err(|_| Error::new(ErrorKind::InvalidArgument, "there are too many counters"))?;
        let mut entries: Vec<_> = counters.iter().map(|&counter| request(port, counter)).collect();
        let mut list =
            sys::nvmlPRMCounterList_v1_t { numCounters: count, counters: entries.as_mut_ptr() };
        // SAFETY: the handle is live, and the list points to `numCounters` entries.
        unsafe { call!(self.nvml().raw(), nvmlDeviceReadPRMCounters_v1(self.raw(), &mut list)) }?;
        Ok(entries.iter().map(|entry| answer(&entry.counterValue)).collect())
    }
}

/// An entry that the driver leaves alone must not read as a count of zero.
fn request(port: u32, counter: PrmCounter) -> sys::nvmlPRMCounter_v1_t {
    let mut entry = sys::nvmlPRMCounter_v1_t { counterId: counter.raw().0, ..Default::default() };
    entry.inData.localPort = port;
    entry.counterValue.status = sys::nvmlReturn_t::NVML_ERROR_NOT_SUPPORTED;
    entry
}

fn answer(found: &sys::nvmlPRMCounterValue_v1_t) -> Result<u64> {
    if let Some(error) = Error::from_code(Api::Nvml, "nvmlDeviceReadPRMCounters_v1", found.status.0)
    {
        return Err(error);
    }
    supported(TypedValue::from_raw(found.outputType, found.outputValue)?.as_u64())
}
