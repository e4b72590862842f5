//! Switching accounting, and forgetting what it has kept.

use crate::base::Result;
use crate::nvml::Control;
use crate::nvml::modes::enable_state;

impl Control {
    /// Turns accounting on or off until the driver is unloaded. Turning it off forgets every process.
    /// It takes root, and is unsupported while MIG is on.
    ///
    /// Calls [`nvmlDeviceSetAccountingMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlAccountingStats.html).
    #[doc(alias = "nvmlDeviceSetAccountingMode", alias = "set_accounting")]
    pub fn set_accounting_mode(&self, enabled: bool) -> Result<()> {
        command!(self, nvmlDeviceSetAccountingMode(enable_state(enabled)))
    }

    /// Forgets the accounts of processes that have ended. It takes root.
    ///
    /// Calls [`nvmlDeviceClearAccountingPids`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlAccountingStats.html).
    #[doc(alias = "nvmlDeviceClearAccountingPids")]
    pub fn clear_accounting_pids(&self) -> Result<()> {
        command!(self, nvmlDeviceClearAccountingPids())
    }
}
