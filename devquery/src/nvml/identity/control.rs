//! Naming a GPU.

use crate::base::Result;
use crate::nvml::{Control, c_text, sys};

impl Control {
    /// Gives the GPU a hostname of at most 63 bytes, until it is reset or the driver is reloaded. It
    /// needs root, Linux, and Blackwell or later.
    ///
    /// Calls [`nvmlDeviceSetHostname_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceSetHostname_v1")]
    pub fn set_hostname(&self, hostname: &str) -> Result<()> {
        let mut hostname = sys::nvmlHostname_v1_t { value: c_text::field("hostname", hostname)? };
        command!(self, nvmlDeviceSetHostname_v1(&mut hostname))
    }
}
