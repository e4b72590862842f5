//! Operational events: the driver's structured reports of errors and of what it did about them.

use crate::ffi::text;
use crate::nvml::shapes::Code;
use crate::nvml::sys::{
    self, nvmlGpuOperationalEventLogLevel_t as Level, nvmlOperationalEventSeverity_t as Severity,
};

coded_enum! {
    /// How much an operational event is worth logging, from least to most.
    pub enum OperationalLogLevel: Level {
        /// A frequent measurement.
        Telemetry = Level::NVML_GPU_OPERATIONAL_EVENT_LOG_LEVEL_TELEMETRY,
        /// A help in finding a fault.
        Diagnostic = Level::NVML_GPU_OPERATIONAL_EVENT_LOG_LEVEL_DIAG,
        /// Something out of the ordinary.
        Notice = Level::NVML_GPU_OPERATIONAL_EVENT_LOG_LEVEL_NOTICE,
        /// A warning.
        Warning = Level::NVML_GPU_OPERATIONAL_EVENT_LOG_LEVEL_WARNING,
        /// An error.
        Error = Level::NVML_GPU_OPERATIONAL_EVENT_LOG_LEVEL_ERROR,
    }
}

coded_enum! {
    /// How much harm an operational event reports, from least to most.
    pub enum OperationalSeverity: Severity {
        /// No error.
        Informational = Severity::NVML_OPERATIONAL_EVENT_SEVERITY_INFORMATIONAL,
        /// An error that was corrected.
        Corrected = Severity::NVML_OPERATIONAL_EVENT_SEVERITY_CORRECTED,
        /// An error from which the GPU can recover.
        Recoverable = Severity::NVML_OPERATIONAL_EVENT_SEVERITY_RECOVERABLE,
        /// An error from which it cannot.
        Fatal = Severity::NVML_OPERATIONAL_EVENT_SEVERITY_FATAL,
    }
}

/// Which operational events to record. The default is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OperationalFilter {
    /// The lowest log level.
    pub min_log_level: Option<OperationalLogLevel>,
    /// The lowest severity.
    pub min_severity: Option<OperationalSeverity>,
}

/// What is true of an operational event, as a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct OperationalAttributes(pub u32);

impl OperationalAttributes {
    /// The error could not be contained.
    pub const UNCONTAINED: Self = Self(sys::NVML_OPERATIONAL_EVENT_ATTR_UNCONTAINED);
    /// The error has had no effect yet.
    pub const LATENT: Self = Self(sys::NVML_OPERATIONAL_EVENT_ATTR_LATENT);
    /// It began somewhere else.
    pub const PROPAGATED: Self = Self(sys::NVML_OPERATIONAL_EVENT_ATTR_PROPAGATED);
    /// A component was reset.
    pub const COMPONENT_RESET: Self = Self(sys::NVML_OPERATIONAL_EVENT_ATTR_COMPONENT_RESET);
    /// A threshold was passed.
    pub const THRESHOLD_EXCEEDED: Self = Self(sys::NVML_OPERATIONAL_EVENT_ATTR_THRESHOLD_EXCEEDED);
    /// It is the main event of its group.
    pub const PRIMARY: Self = Self(sys::NVML_OPERATIONAL_EVENT_ATTR_PRIMARY);
    /// Its source has dropped other events.
    pub const OVERFLOW: Self = Self(sys::NVML_OPERATIONAL_EVENT_ATTR_OVERFLOW);

    /// Whether all of `attributes` are set.
    pub const fn contains(self, attributes: Self) -> bool {
        self.0 & attributes.0 == attributes.0
    }
}

/// What is true of a group of operational events, as a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct OperationalGroupAttributes(pub u32);

impl OperationalGroupAttributes {
    /// The GPU has recovered.
    pub const RECOVERED: Self = Self(sys::NVML_OPERATIONAL_EVENT_GROUP_ATTR_RECOVERED);
    /// The group reports an earlier error.
    pub const PREVIOUS_ERROR: Self = Self(sys::NVML_OPERATIONAL_EVENT_GROUP_ATTR_PREVERR);
    /// A test made the events.
    pub const SIMULATED: Self = Self(sys::NVML_OPERATIONAL_EVENT_GROUP_ATTR_SIMULATED);

    /// Whether all of `attributes` are set.
    pub const fn contains(self, attributes: Self) -> bool {
        self.0 & attributes.0 == attributes.0
    }
}

/// A structured report from the driver. NVML's header gives no meanings for its plain numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OperationalEvent {
    /// How much harm it reports.
    pub severity: OperationalSeverity,
    /// How much it is worth logging.
    pub log_level: OperationalLogLevel,
    /// What else is true of it.
    pub attributes: OperationalAttributes,
    /// The module that reported it.
    pub source_module: String,
    /// Which instance of that module it was.
    pub module_instance: u32,
    /// That module's code for what happened.
    pub module_event_code: u32,
    /// That module's category for it.
    pub category_id: u32,
    /// The id of its scope.
    pub scope: u32,
    /// The id of its originator.
    pub originator: u32,
    /// The id of the chiplet concerned.
    pub chiplet_id: u32,
    /// Its number in the sequence of events.
    pub sequence_id: u64,
    /// The id of its trace.
    pub trace_id: u64,
    /// The id of the group of events that it belongs to.
    pub group_id: u64,
    /// Its place in that group, from zero.
    pub group_index: u8,
    /// How many events the group has.
    pub group_size: u8,
    /// What is true of the group.
    pub group_attributes: OperationalGroupAttributes,
    /// The size of the group's Common Platform Error Record, if it has one.
    pub group_cper_bytes: Option<u32>,
}

impl OperationalEvent {
    pub(super) fn from_raw(raw: &sys::nvmlEventSetWait_v3_t) -> Self {
        Self {
            severity: OperationalSeverity::from_raw(Code::from_number(raw.severity)),
            log_level: OperationalLogLevel::from_raw(Code::from_number(raw.logLevel)),
            attributes: OperationalAttributes(raw.attributes),
            source_module: text(&raw.sourceModule),
            module_instance: raw.moduleInstance,
            module_event_code: raw.moduleEventCode,
            category_id: raw.categoryId,
            scope: raw.scope,
            originator: raw.originator,
            chiplet_id: raw.chipletId,
            sequence_id: raw.instanceId,
            trace_id: raw.traceId,
            group_id: raw.groupCursor,
            group_index: raw.groupIndex,
            group_size: raw.groupSize,
            group_attributes: OperationalGroupAttributes(raw.groupAttributes),
            group_cper_bytes: (raw.groupCperSize != 0).then_some(raw.groupCperSize),
        }
    }
}
