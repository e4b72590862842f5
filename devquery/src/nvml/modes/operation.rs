//! Displays, the operation mode, the driver model, and the calls that are kept for root.

use crate::base::Result;
use crate::base::error::OrOlder;
use crate::nvml::Device;
use crate::nvml::device::enabled;
use crate::nvml::sys::{
    nvmlDriverModel_t as Model, nvmlGpuOperationMode_t as Gom, nvmlRestrictedAPI_t as Restricted,
};

/// A choice among several modes that changes only at a reboot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PendingMode<T> {
    /// The mode now.
    pub current: T,
    /// The mode afterwards.
    pub pending: T,
}

coded_enum! {
    /// Which features of a GPU are powered: its GPU operation mode (GOM).
    pub enum OperationMode: Gom {
        /// All of them, at full speed.
        AllOn = Gom::NVML_GOM_ALL_ON,
        /// All but graphics.
        Compute = Gom::NVML_GOM_COMPUTE,
        /// All but fast double precision.
        LowDoublePrecision = Gom::NVML_GOM_LOW_DP,
    }
}

coded_enum! {
    /// What Windows takes a GPU to be.
    pub enum DriverModel: Model {
        /// A display adapter.
        Wddm = Model::NVML_DRIVER_WDDM,
        /// A generic device, which NVML also calls WDM. MCDM replaces it.
        Tcc = Model::NVML_DRIVER_WDM,
        /// A compute device.
        Mcdm = Model::NVML_DRIVER_MCDM,
    }
}

coded_enum! {
    /// A group of setters that root can open to other users.
    pub enum RestrictedApi: Restricted {
        /// Those of the application clocks.
        ApplicationClocks = Restricted::NVML_RESTRICTED_API_SET_APPLICATION_CLOCKS,
        /// Those of auto boost.
        AutoBoost = Restricted::NVML_RESTRICTED_API_SET_AUTO_BOOSTED_CLOCKS,
    }
}

impl Device {
    /// Whether a monitor is plugged into it.
    ///
    /// Calls [`nvmlDeviceGetDisplayMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetDisplayMode")]
    pub fn is_display_connected(&self) -> Result<bool> {
        get!(self, nvmlDeviceGetDisplayMode()).and_then(enabled)
    }

    /// Whether a display server has set up a screen on it, with or without a monitor.
    ///
    /// Calls [`nvmlDeviceGetDisplayActive`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetDisplayActive")]
    pub fn is_display_active(&self) -> Result<bool> {
        get!(self, nvmlDeviceGetDisplayActive()).and_then(enabled)
    }

    /// The operation mode now and after the next reboot, on some Kepler and GeForce products.
    ///
    /// Calls [`nvmlDeviceGetGpuOperationMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetGpuOperationMode", alias = "gpu_operation_mode")]
    pub fn operation_mode(&self) -> Result<PendingMode<OperationMode>> {
        let (current, pending) = get_pair!(self, nvmlDeviceGetGpuOperationMode())?;
        Ok(PendingMode {
            current: OperationMode::from_raw(current),
            pending: OperationMode::from_raw(pending),
        })
    }

    /// The driver model now and after the next reboot. Only Windows supports it.
    ///
    /// Calls [`nvmlDeviceGetDriverModel_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetDriverModel_v2", alias = "nvmlDeviceGetDriverModel")]
    pub fn driver_model(&self) -> Result<PendingMode<DriverModel>> {
        let (current, pending) = get_pair!(self, nvmlDeviceGetDriverModel_v2())
            .or_older(|| get_pair!(self, nvmlDeviceGetDriverModel()))?;
        Ok(PendingMode {
            current: DriverModel::from_raw(current),
            pending: DriverModel::from_raw(pending),
        })
    }

    /// Whether only root may call a group of setters.
    ///
    /// Calls [`nvmlDeviceGetAPIRestriction`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetAPIRestriction")]
    pub fn is_api_restricted(&self, api: RestrictedApi) -> Result<bool> {
        get!(self, nvmlDeviceGetAPIRestriction(api.raw())).and_then(enabled)
    }
}
