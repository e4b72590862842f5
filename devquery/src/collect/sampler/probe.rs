//! One look at one device, in which metrics that come from the same call share it.

use std::ops::{Deref, RangeInclusive};

use crate::base::Result;
use crate::nvml::{ClockEvents, Device, Memory, PciIds, RemappedRows, Toggle, Utilization};

/// A device, with the last shared answer that it gave in this sample. That is enough, since the
/// metrics of one call are neighbours in the table.
pub(super) struct Probe<'a> {
    device: &'a Device,
    last: Shared,
}

macro_rules! shared_calls {
    ($($name:ident: $type:ty = $method:ident,)+) => {
        /// The answer to a call that serves several metrics.
        #[allow(non_camel_case_types)]
        enum Shared {
            None,
            $($name(Result<$type>),)+
        }

        impl Probe<'_> {$(
            #[inline(always)]
            pub(super) fn $name(&mut self) -> Result<&$type> {
                if !matches!(self.last, Shared::$name(_)) {
                    self.last = Shared::$name(self.device.$method());
                }
                match &self.last {
                    Shared::$name(answer) => answer.as_ref().map_err(Clone::clone),
                    _ => unreachable!("it was just set"),
                }
            }
        )+}
    };
}

shared_calls! {
    memory: Memory = memory,
    bar1: Memory = bar1_memory,
    utilization: Utilization = utilization,
    power_range: RangeInclusive<f64> = power_limit_range_watts,
    clock_events: ClockEvents = clock_events,
    ecc_mode: Toggle = ecc_mode,
    remapped_rows: RemappedRows = remapped_rows,
    mig_mode: Toggle = mig_mode,
    pci_ids: PciIds = pci_ids,
}

impl<'a> Probe<'a> {
    pub(super) fn new(device: &'a Device) -> Self {
        Self { device, last: Shared::None }
    }

    pub(super) fn clock_event(&mut self, event: ClockEvents) -> Result<bool> {
        Ok(self.clock_events()?.contains(event))
    }
}

/// Calls that serve one metric go straight to the device.
impl Deref for Probe<'_> {
    type Target = Device;

    fn deref(&self) -> &Device {
        self.device
    }
}
