//! Switching accounting, and forgetting what it has kept.

use crate::base::Result;
use crate::nvml::Control;
use crate::nvml::sys::nvmlEnableState_t as State;

impl Control {
    /// Turns accounting on or off until the driver is unloaded. Turning it off forgets every process.
    /// It takes root, and is unsupported while MIG is on.
    ///
    /// Calls [`nvmlDeviceSetAccountingMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlAccountingStats.html).
    #[doc(alias = "nvmlDeviceSetAccountingMode", alias = "set_accounting")]
    pub fn set_accounting_mode(&self, enabled: bool) -> Result<()> {
        let state =
            if enabled { State::NVML_FEATURE_ENABLED } else { State::NVML_FEATURE_DISABLED };
        command!(self, nvmlDeviceSetAccountingMode(state))
    }

    /// Forgets the accounts of processes that have ended. It takes root.
    ///
    /// Calls [`nvmlDeviceClearAccountingPids`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlAccountingStats.html).
    #[doc(alias = "nvmlDeviceClearAccountingPids")]
    pub fn clear_accounting_pids(&self) -> Result<()> {
        command!(self, nvmlDeviceClearAccountingPids())
    }
}
