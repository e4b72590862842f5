//! Something that happened to a GPU between two samples.

use std::time::SystemTime;

use crate::base::Uuid;
use crate::nvml::{EventKind, Xid};

/// An Xid or an ECC error, from [`Poller::events`](crate::Poller::events).
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Event {
    /// When the driver handed it over, which is at once. NVML keeps no time of its own.
    pub time: SystemTime,
    /// The whole GPU, also under MIG.
    pub uuid: Uuid,
    /// What happened.
    pub kind: EventKind,
    /// Which error an [`EventKind::Xid`] is, if the driver knows.
    pub xid: Option<Xid>,
    /// The MIG GPU instance concerned, if only one is.
    pub gpu_instance_id: Option<u32>,
    /// The MIG compute instance concerned, if only one is.
    pub compute_instance_id: Option<u32>,
}

impl Event {
    /// An event of a whole GPU, with no Xid number.
    pub fn new(time: SystemTime, uuid: Uuid, kind: EventKind) -> Self {
        Self { time, uuid, kind, xid: None, gpu_instance_id: None, compute_instance_id: None }
    }
}
