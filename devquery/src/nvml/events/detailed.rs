//! The newer way to wait, which also delivers operational events and their context.

use std::ffi::c_char;
use std::time::{Duration, SystemTime};

use super::operational::{OperationalEvent, OperationalFilter};
use super::{EventKind, Events, keep_waiting};
use crate::base::{Error, ErrorKind, Result, Uuid};
use crate::ffi::text;
use crate::nvml::device::available;
use crate::nvml::shapes::Code;
use crate::nvml::sys::{
    self, nvmlEventDataType_t as DataType, nvmlGpuOperationalEventContextType_t as ContextType,
};
use crate::nvml::value::time_from_micros;
use crate::nvml::{Device, Nvml, Xid, list};

/// Far more context records than an event can have. A larger count is a driver's fault.
const MAX_CONTEXTS: u32 = 4096;

/// Something that happened to a GPU, from [`DetailedEvents::wait`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DetailedEvent {
    /// The whole GPU, if the driver knows it.
    pub uuid: Option<Uuid>,
    /// When it happened, if the driver knows.
    pub time: Option<SystemTime>,
    /// The MIG GPU instance concerned, if only one is.
    pub gpu_instance_id: Option<u32>,
    /// The MIG compute instance concerned, if only one is.
    pub compute_instance_id: Option<u32>,
    /// What happened.
    pub content: EventContent,
}

impl Default for DetailedEvent {
    fn default() -> Self {
        Self {
            uuid: None,
            time: None,
            gpu_instance_id: None,
            compute_instance_id: None,
            content: EventContent::Plain { kind: EventKind::Xid, xid: None },
        }
    }
}

/// What a [`DetailedEvent`] reports. One incident can be reported both ways.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventContent {
    /// One of the kinds given to [`DetailedEvents::register`].
    Plain {
        /// Which kind.
        kind: EventKind,
        /// Which error an [`EventKind::Xid`] is, if the driver knows.
        xid: Option<Xid>,
    },
    /// A report that passed the filter of [`DetailedEvents::register_operational`].
    Operational(OperationalEvent),
}

/// A record that came with an operational event.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventContext {
    /// The type of `data`, as the event's source numbers them.
    pub source_type: u32,
    /// The version of that type.
    pub format_version: u16,
    /// The record itself.
    pub data: Vec<u8>,
    /// The Xid that it holds, if it is a record of one.
    pub xid: Option<Xid>,
}

/// Plain and operational events, from [`Nvml::detailed_events`]. Dropping it frees the driver's set.
#[derive(Debug)]
pub struct DetailedEvents(Events);

impl Nvml {
    /// An empty set that can also deliver operational events. Waiting on it takes Linux, Turing or
    /// later, and a driver of CUDA 13.5's time; [`events`](Self::events) works on older ones.
    ///
    /// Calls [`nvmlEventSetCreate`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlEvents.html).
    #[doc(alias = "nvmlEventSetCreate", alias = "create_event_set")]
    pub fn detailed_events(&self) -> Result<DetailedEvents> {
        Events::create(self).map(DetailedEvents)
    }
}

impl DetailedEvents {
    /// Starts recording those of `kinds` that the device supports, which must be at least one. A MIG
    /// slice stands for its GPU.
    ///
    /// Calls [`nvmlDeviceRegisterEvents`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlEvents.html).
    #[doc(alias = "nvmlDeviceRegisterEvents", alias = "register_events")]
    pub fn register(&mut self, device: &Device, kinds: &[EventKind]) -> Result<()> {
        let gpu = self.0.gpu_of(device)?;
        self.0.register(&gpu, kinds)
    }

    /// Starts recording the device's operational events. A MIG slice stands for its GPU.
    ///
    /// Calls [`nvmlEventSetRegisterGpuOperationalEvents_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlEvents.html).
    #[doc(alias = "nvmlEventSetRegisterGpuOperationalEvents_v1")]
    pub fn register_operational(
        &mut self,
        device: &Device,
        filter: OperationalFilter,
    ) -> Result<()> {
        // Zero lets every level or severity through.
        let mut config = sys::nvmlGpuOperationalEventConfig_v1_t {
            minLogLevel: filter.min_log_level.map_or(0, |level| level.raw().number()),
            minSeverity: filter.min_severity.map_or(0, |severity| severity.raw().number()),
            ..Default::default()
        };
        // A GPU's UUID has 40 characters, so zeros are left to end it.
        let uuid = self.0.gpu_of(device)?.uuid()?.to_string();
        for (place, byte) in config.uuid.iter_mut().zip(uuid.bytes()) {
            *place = c_char::from_ne_bytes([byte]);
        }
        command!(&self.0, nvmlEventSetRegisterGpuOperationalEvents_v1(&mut config))
    }

    /// Blocks until the next event, or gives `None` once `timeout` has passed.
    ///
    /// Calls [`nvmlEventSetWait_v3`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlEvents.html).
    #[doc(alias = "nvmlEventSetWait_v3")]
    pub fn wait(&mut self, timeout: Duration) -> Result<Option<DetailedEvent>> {
        keep_waiting(timeout, |milliseconds| {
            let request = sys::nvmlEventSetWait_v3_t {
                timeoutMs: milliseconds,
                gpuInstanceId: sys::NVML_GPU_INSTANCE_ID_ANY,
                computeInstanceId: sys::NVML_COMPUTE_INSTANCE_ID_ANY,
                ..Default::default()
            };
            // SAFETY: the set is live, and the call fills one struct, which holds no pointer.
            let raw = unsafe {
                read!(self.0.nvml.raw(), request, out => nvmlEventSetWait_v3(self.0.raw, out))
            }?;
            Ok(DetailedEvent::from_raw(&raw))
        })
    }

    /// The records that came with the last event that [`wait`](Self::wait) gave.
    ///
    /// Calls [`nvmlEventSetGetContextCount_v1`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlEvents.html).
    #[doc(
        alias = "nvmlEventSetGetContextCount_v1",
        alias = "nvmlEventSetGetContextInfo_v1",
        alias = "nvmlEventSetGetContextData_v1",
        alias = "nvmlEventSetGetGpuOperationalEventContextLegacyXid_v1"
    )]
    pub fn contexts(&mut self) -> Result<Vec<EventContext>> {
        let sys::nvmlEventSetGetContextCount_v1_t { count } =
            get!(&self.0, nvmlEventSetGetContextCount_v1())?;
        if count > MAX_CONTEXTS {
            let detail = format_args!("the driver counts {count} context records");
            return Err(Error::new(ErrorKind::InvalidData, detail));
        }
        (0..count).map(|index| self.context(index)).collect()
    }

    fn context(&self, index: u32) -> Result<EventContext> {
        let request = sys::nvmlEventSetGetContextInfo_v1_t { index, ..Default::default() };
        let info = get!(&self.0, nvmlEventSetGetContextInfo_v1(), request)?;
        let is_xid = info.nvmlGpuOperationalEventContextType
            == ContextType::NVML_GPU_OPERATIONAL_EVENT_CONTEXT_TYPE_LEGACY_XID.number();
        Ok(EventContext {
            source_type: info.sourceEventContextType,
            format_version: info.dataFormatVersion,
            data: self.context_data(index)?,
            xid: is_xid.then(|| self.context_xid(index)).transpose()?,
        })
    }

    fn context_data(&self, index: u32) -> Result<Vec<u8>> {
        list::read::<u8>(0, &mut |size, bytes| {
            let mut request =
                sys::nvmlEventSetGetContextData_v1_t { data: bytes.cast(), index, dataSize: *size };
            // SAFETY: the set is live, and the buffer has room for the size beside it.
            let outcome = unsafe {
                call!(self.0.nvml.raw(), nvmlEventSetGetContextData_v1(self.0.raw, &mut request))
            };
            *size = request.dataSize;
            outcome
        })
    }

    fn context_xid(&self, index: u32) -> Result<Xid> {
        let request =
            sys::nvmlEventSetGetGpuOperationalEventContextLegacyXid_v1_t { index, xidCode: 0 };
        get!(&self.0, nvmlEventSetGetGpuOperationalEventContextLegacyXid_v1(), request)
            .map(|answer| Xid(answer.xidCode.into()))
    }
}

impl DetailedEvent {
    /// `None` is an event of a kind that nobody here can have registered for.
    fn from_raw(raw: &sys::nvmlEventSetWait_v3_t) -> Option<Self> {
        let content = match DataType::from_number(raw.dataType) {
            DataType::NVML_EVENT_DATA_TYPE_GPU_OPERATIONAL_EVENT => {
                EventContent::Operational(OperationalEvent::from_raw(raw))
            }
            _ => {
                let kind = EventKind::all_in(raw.eventType).next()?;
                EventContent::Plain { kind, xid: kind.xid(raw.eventData) }
            }
        };
        Some(Self {
            uuid: text(&raw.uuid).parse().ok(),
            time: time_from_micros(raw.timestampUsec).ok().filter(|_| raw.timestampUsec != 0),
            gpu_instance_id: available(raw.gpuInstanceId).ok(),
            compute_instance_id: available(raw.computeInstanceId).ok(),
            content,
        })
    }
}
