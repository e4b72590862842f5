//! Events, scripted or raised.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// Something that happens to a GPU, once for each event set that registers for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Event {
    /// One `nvmlEventType` bit.
    pub kind: u64,
    /// The number of an Xid.
    pub data: u64,
    /// The time from the registration. A host file gives it as text: `"250ms"`.
    #[serde(with = "humantime_serde")]
    pub after: Duration,
    /// The ids of the GPU instance and compute instance that it concerns.
    pub instance: Option<(u32, u32)>,
}

impl Event {
    /// An event with this `nvmlEventType` bit, due at once.
    pub fn new(kind: u64) -> Self {
        Self { kind, ..Self::default() }
    }

    /// An Xid error, due at once.
    pub fn xid(number: u64) -> Self {
        Self { data: number, ..Self::new(nvml_sys::nvmlEventTypeXidCriticalError) }
    }

    /// Makes it due this long after the registration.
    #[must_use]
    pub fn after(self, after: Duration) -> Self {
        Self { after, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(self.kind.is_power_of_two(), "event kind {:#x} is not one bit", self.kind);
        Ok(())
    }
}
