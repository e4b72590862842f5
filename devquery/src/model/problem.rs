//! What went wrong in a query.

use std::fmt;

use crate::base::{Error, ErrorKind};
use crate::model::Gpu;

/// Something that went wrong, or is worth knowing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Problem {
    /// The category.
    pub kind: ErrorKind,
    /// What it means for the answer.
    #[cfg_attr(feature = "serde", serde(default))]
    pub severity: Severity,
    /// The cause and, where one is known, the remedy.
    pub message: String,
    /// The device concerned: its UUID, or else `nvml:N` or `cuda:N`.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub device: Option<String>,
    /// The C function that failed.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub function: Option<String>,
    /// The number that it returned.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub code: Option<u32>,
}

named_enum! {
    /// What a problem means for the answer, from least to worst.
    #[derive(Default, PartialOrd, Ord)]
    pub enum Severity {
        /// The answer is whole.
        Note = "note",
        /// Part of the answer is missing.
        #[default]
        Partial = "partial",
        /// A driver is present, and programs cannot use it.
        Unusable = "unusable",
    }
}

impl Problem {
    pub(crate) fn new(severity: Severity, kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, severity, message: message.into(), device: None, function: None, code: None }
    }

    /// Names the device concerned.
    pub(crate) fn about(self, gpu: &Gpu) -> Self {
        let label = gpu.label();
        Self {
            message: format!("{label}: {}", self.message),
            device: Some(gpu.uuid.get().map_or(label, ToString::to_string)),
            ..self
        }
    }

    /// Whether [`about`](Self::about) has named this device.
    pub(crate) fn is_about(&self, gpu: &Gpu) -> bool {
        self.device == Some(gpu.uuid.get().map_or_else(|| gpu.label(), ToString::to_string))
    }

    /// Whether it is the same failure of the same device. A lost GPU fails every call alike.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        (&self.device, self.kind, self.code) == (&other.device, other.kind, other.code)
    }

    pub(crate) fn from_error(severity: Severity, error: &Error) -> Self {
        Self {
            function: error.function().map(str::to_owned),
            code: error.code(),
            ..Self::new(severity, error.kind(), error.to_string())
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}
