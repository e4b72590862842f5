//! Switching GPM's stream.

use crate::base::Result;
use crate::nvml::Control;

impl Control {
    /// Turns the streaming of GPM's counters on or off, from Hopper on.
    ///
    /// Calls [`nvmlGpmSetStreamingEnabled`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlGpmFunctions.html).
    #[doc(alias = "nvmlGpmSetStreamingEnabled", alias = "set_gpm_streaming_enabled")]
    pub fn set_gpm_streaming(&self, enabled: bool) -> Result<()> {
        command!(self, nvmlGpmSetStreamingEnabled(u32::from(enabled)))
    }
}
