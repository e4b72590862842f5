//! The handles through which settings are changed.

use super::shapes::Handle;
use super::{Device, Nvml, sys};

/// Changes one device's settings, which most often takes root.
///
/// A change outlasts the program, and affects everyone who uses the GPU.
#[derive(Clone, Debug)]
pub struct Control(Device);

/// Changes the settings of the whole host, which most often takes root.
#[derive(Clone, Debug)]
pub struct SystemControl(Nvml);

impl Device {
    /// The handle that changes this device's settings. Making one changes nothing.
    pub fn control(&self) -> Control {
        Control(self.clone())
    }
}

impl Nvml {
    /// The handle that changes the host's settings. Making one changes nothing.
    pub fn control(&self) -> SystemControl {
        SystemControl(self.clone())
    }
}

impl Control {
    /// The device, for reading settings back.
    pub fn device(&self) -> &Device {
        &self.0
    }
}

impl SystemControl {
    /// The library, for reading settings back.
    pub fn nvml(&self) -> &Nvml {
        &self.0
    }
}

impl Handle for Control {
    type Raw = sys::nvmlDevice_t;

    fn library(&self) -> &Nvml {
        self.0.nvml()
    }

    fn handle(&self) -> Self::Raw {
        self.0.raw()
    }
}
