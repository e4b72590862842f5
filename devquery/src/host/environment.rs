//! The variables and files that decide CUDA's list.

use std::env;

use crate::locate::Sysroot;
use crate::model::{CudaEnvironment, DeviceOrder};

/// This process's settings.
pub(crate) fn read(root: &Sysroot) -> CudaEnvironment {
    let text = |name| env::var_os(name).map(|value| value.to_string_lossy().into_owned());
    CudaEnvironment {
        mask: text(CudaEnvironment::MASK),
        device_order: match text(CudaEnvironment::ORDER).as_deref() {
            None | Some("FASTEST_FIRST") => DeviceOrder::FastestFirst,
            Some("PCI_BUS_ID") => DeviceOrder::PciBusId,
            Some(_) => DeviceOrder::Unrecognized,
        },
        mps: text("CUDA_MPS_PIPE_DIRECTORY").is_some()
            || root.path("tmp/nvidia-mps/control").exists(),
    }
}
