//! A value, or the reason that there is none.

use std::fmt;

use crate::base::{ErrorKind, Result};

/// One field of an [`Inventory`](crate::Inventory).
///
/// In JSON a field that was not asked for is absent. One that could not be read is `null`, and
/// its reason is in the `unavailable` object of the device.
///
/// ```
/// use devquery::{Reading, Reason};
///
/// let fan: Reading<u32> = Reading::Unavailable(Reason::NotSupported);
/// assert_eq!(fan.value(), None);
/// assert_eq!(fan.to_string(), "[not supported]");
/// assert_eq!(Reading::Value(40).map(|percent| percent * 2).value(), Some(80));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reading<T> {
    /// The query did not ask for it.
    #[default]
    NotAsked,
    /// It was asked for, and could not be read.
    Unavailable(Reason),
    /// It was read.
    Value(T),
}

named_enum! {
    /// Why a field could not be read.
    pub enum Reason {
        /// The device, the driver or the platform does not have it.
        NotSupported = "not_supported",
        /// This user or container may not read it.
        NoPermission = "no_permission",
        /// The GPU has fallen off the bus, or needs a reset.
        GpuLost = "gpu_lost",
        /// The driver did not answer in time.
        TimedOut = "timed_out",
        /// Reading it would have woken a GPU, this one or another.
        Asleep = "asleep",
        /// Another failure, which the inventory's problems describe.
        #[cfg_attr(feature = "serde", serde(other))]
        Error = "error",
    }
}

impl Reason {
    /// Whether something is wrong, as opposed to absent or forbidden.
    pub const fn is_failure(self) -> bool {
        matches!(self, Self::GpuLost | Self::TimedOut | Self::Error)
    }
}

impl From<ErrorKind> for Reason {
    fn from(kind: ErrorKind) -> Self {
        use ErrorKind::*;
        match kind {
            NotSupported | MissingSymbol | StructVersion | Deprecated => Self::NotSupported,
            LibraryNotFound | StubLibrary | DriverNotLoaded => Self::NotSupported,
            NoPermission => Self::NoPermission,
            GpuLost => Self::GpuLost,
            TimedOut => Self::TimedOut,
            _ => Self::Error,
        }
    }
}

impl<T> Reading<T> {
    pub(crate) const NOT_SUPPORTED: Self = Self::Unavailable(Reason::NotSupported);

    /// The value, if it was read.
    pub const fn get(&self) -> Option<&T> {
        match self {
            Self::Value(value) => Some(value),
            _ => None,
        }
    }

    /// A copy of the value, if it was read.
    pub fn value(&self) -> Option<T>
    where
        T: Copy,
    {
        self.get().copied()
    }

    /// Why it could not be read, if it was asked for.
    pub const fn reason(&self) -> Option<Reason> {
        match self {
            Self::Unavailable(reason) => Some(*reason),
            _ => None,
        }
    }

    /// Whether the query asked for it.
    pub const fn is_asked(&self) -> bool {
        !matches!(self, Self::NotAsked)
    }

    /// Borrows the value.
    pub const fn as_ref(&self) -> Reading<&T> {
        match self {
            Self::NotAsked => Reading::NotAsked,
            Self::Unavailable(reason) => Reading::Unavailable(*reason),
            Self::Value(value) => Reading::Value(value),
        }
    }

    /// Converts the value, and keeps a reason.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Reading<U> {
        self.and_then(|value| Reading::Value(convert(value)))
    }

    /// Derives another reading from the value, and keeps a reason.
    pub fn and_then<U>(self, derive: impl FnOnce(T) -> Reading<U>) -> Reading<U> {
        match self {
            Self::NotAsked => Reading::NotAsked,
            Self::Unavailable(reason) => Reading::Unavailable(reason),
            Self::Value(value) => derive(value),
        }
    }

    /// A value that the source may not have.
    pub(crate) fn if_supported(value: Option<T>) -> Self {
        value.map_or(Self::NOT_SUPPORTED, Self::Value)
    }
}

impl<T> From<Result<T>> for Reading<T> {
    fn from(result: Result<T>) -> Self {
        result.map_or_else(|error| Self::Unavailable(error.kind().into()), Self::Value)
    }
}

/// The value, or the reason in brackets.
impl<T: fmt::Display> fmt::Display for Reading<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAsked => f.pad("[not asked]"),
            Self::Unavailable(reason) => f.pad(&format!("[{}]", reason.name().replace('_', " "))),
            Self::Value(value) => value.fmt(f),
        }
    }
}

#[cfg(feature = "serde")]
mod json {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Reading, Reason};

    impl<T: Serialize> Serialize for Reading<T> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            self.get().serialize(serializer)
        }
    }

    /// A `null` reads as [`Reason::Error`] until the device's `unavailable` object says otherwise.
    impl<'de, T: Deserialize<'de>> Deserialize<'de> for Reading<T> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            Ok(Option::deserialize(deserializer)?
                .map_or(Self::Unavailable(Reason::Error), Self::Value))
        }
    }
}
