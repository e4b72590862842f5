//! Waiting for GPUs to be bound to the driver, and unbound.

use std::time::Duration;

use super::keep_waiting;
use crate::base::{Error, ErrorKind, PciAddress, Result};
use crate::nvml::{Nvml, sys};

/// What can happen to the host's set of GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SystemEventKind {
    /// The driver has taken a GPU.
    DriverBind,
    /// The driver has let go of a GPU.
    DriverUnbind,
}

impl SystemEventKind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::DriverBind, Self::DriverUnbind];

    const fn bit(self) -> u64 {
        match self {
            Self::DriverBind => sys::nvmlSystemEventTypeGpuDriverBind,
            Self::DriverUnbind => sys::nvmlSystemEventTypeGpuDriverUnbind,
        }
    }
}

/// Something that happened to the host's set of GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SystemEvent {
    /// What happened.
    pub kind: SystemEventKind,
    /// The kernel driver's id for the GPU.
    pub gpu_id: u32,
}

impl Default for SystemEvent {
    fn default() -> Self {
        Self { kind: SystemEventKind::DriverBind, gpu_id: 0 }
    }
}

impl SystemEvent {
    /// The address from which the driver made [`gpu_id`](Self::gpu_id). The id keeps only 16 bits of
    /// the domain, and means something else for a GPU that is not on a PCI bus.
    pub fn pci_address(&self) -> PciAddress {
        let [device, bus, ..] = self.gpu_id.to_le_bytes();
        PciAddress { domain: self.gpu_id >> 16, bus, device: device & 0x1F, function: 0 }
    }
}

/// The host's events, from [`Nvml::system_events`]. Dropping it frees the driver's set.
#[derive(Debug)]
pub struct SystemEvents {
    nvml: Nvml,
    raw: sys::nvmlSystemEventSet_t,
}

// SAFETY: a set is valid throughout the process, and `&mut self` keeps it to one thread at a time.
unsafe impl Send for SystemEvents {}

impl Nvml {
    /// Starts recording these kinds of event, on Linux.
    ///
    /// Calls [`nvmlSystemEventSetCreate`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlEvents.html).
    #[doc(alias = "nvmlSystemEventSetCreate", alias = "nvmlSystemRegisterEvents")]
    pub fn system_events(&self, kinds: &[SystemEventKind]) -> Result<SystemEvents> {
        if kinds.is_empty() {
            return Err(Error::new(ErrorKind::InvalidArgument, "no kind of event was given"));
        }
        let created: sys::nvmlSystemEventSetCreateRequest_t =
            get_system!(self, nvmlSystemEventSetCreate())?;
        let events = SystemEvents { nvml: self.clone(), raw: created.set };
        let mut request = sys::nvmlSystemRegisterEventRequest_t {
            version: sys::nvmlSystemRegisterEventRequest_v1,
            eventTypes: kinds.iter().fold(0, |mask, kind| mask | kind.bit()),
            set: events.raw,
        };
        // SAFETY: the request has its version, and its set is live.
        unsafe { call!(self.raw(), nvmlSystemRegisterEvents(&mut request)) }?;
        Ok(events)
    }
}

impl SystemEvents {
    /// Blocks until the next event, or gives `None` once `timeout` has passed.
    ///
    /// Calls [`nvmlSystemEventSetWait`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlEvents.html).
    #[doc(alias = "nvmlSystemEventSetWait")]
    pub fn wait(&mut self, timeout: Duration) -> Result<Option<SystemEvent>> {
        keep_waiting(timeout, |milliseconds| {
            let mut data = sys::nvmlSystemEventData_v1_t::default();
            let mut request = sys::nvmlSystemEventSetWaitRequest_t {
                version: sys::nvmlSystemEventSetWaitRequest_v1,
                timeoutms: milliseconds,
                set: self.raw,
                data: &mut data,
                dataSize: 1,
                numEvent: 0,
            };
            // SAFETY: the set is live, and `data` has room for the one event that is asked for.
            unsafe { call!(self.nvml.raw(), nvmlSystemEventSetWait(&mut request)) }?;
            let kind = SystemEventKind::ALL.iter().find(|kind| data.eventType & kind.bit() != 0);
            let kind = kind.filter(|_| request.numEvent != 0);
            Ok(kind.map(|&kind| SystemEvent { kind, gpu_id: data.gpuId }))
        })
    }
}

impl Drop for SystemEvents {
    fn drop(&mut self) {
        let mut request = sys::nvmlSystemEventSetFreeRequest_t {
            version: sys::nvmlSystemEventSetFreeRequest_v1,
            set: self.raw,
        };
        // SAFETY: the set is live, and is not used again. There is nobody to tell of a failure.
        let _ = unsafe { call!(self.nvml.raw(), nvmlSystemEventSetFree(&mut request)) };
    }
}
