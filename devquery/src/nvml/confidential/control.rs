//! Changing how GPUs compute confidentially.

use crate::base::{Error, ErrorKind, Result};
use crate::nvml::{Control, SystemControl, sys};

impl SystemControl {
    /// Lets confidential GPUs accept work, or makes them refuse it, from Ampere on. Attest them first.
    ///
    /// Calls [`nvmlSystemSetConfComputeGpusReadyState`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlSystemSetConfComputeGpusReadyState",
        alias = "set_confidential_compute_state"
    )]
    pub fn set_confidential_gpus_ready(&self, ready: bool) -> Result<()> {
        let state = if ready {
            sys::NVML_CC_ACCEPTING_CLIENT_REQUESTS_TRUE
        } else {
            sys::NVML_CC_ACCEPTING_CLIENT_REQUESTS_FALSE
        };
        call_plain!(self.nvml(), nvmlSystemSetConfComputeGpusReadyState(state))
    }

    /// Sets the bound on an attacker's advantage at which keys are replaced, from Hopper on. The
    /// driver takes 50 to 65, starts with 60, and refuses a change once the GPUs are ready.
    ///
    /// Calls [`nvmlSystemSetConfComputeKeyRotationThresholdInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlSystemSetConfComputeKeyRotationThresholdInfo")]
    pub fn set_key_rotation_threshold(&self, attacker_advantage: u64) -> Result<()> {
        let mut request = sys::nvmlConfComputeSetKeyRotationThresholdInfo_t {
            maxAttackerAdvantage: attacker_advantage,
            ..Default::default()
        };
        call_plain!(self.nvml(), nvmlSystemSetConfComputeKeyRotationThresholdInfo(&mut request))
    }
}

impl Control {
    /// Sets how much of a confidential GPU's memory is left unprotected, from Ampere on. It must be a
    /// whole number of KiB.
    ///
    /// Calls [`nvmlDeviceSetConfComputeUnprotectedMemSize`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceSetConfComputeUnprotectedMemSize")]
    pub fn set_unprotected_memory_bytes(&self, bytes: u64) -> Result<()> {
        if !bytes.is_multiple_of(1024) {
            let detail = format_args!("{bytes} bytes are not a whole number of KiB");
            return Err(Error::new(ErrorKind::InvalidArgument, detail));
        }
        command!(self, nvmlDeviceSetConfComputeUnprotectedMemSize(bytes / 1024))
    }
}
