//! A reading that is serialised alone, and so has to carry its own reason.

use serde::de::value::StrDeserializer;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{NoValue, Reading, Reason};

const NOT_ASKED: &str = "not_asked";

/// The form in JSON and other text.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a value, or an object with the key `unavailable`")]
enum Text<T> {
    Missing(Missing),
    Value(T),
}

/// `{"unavailable": NAME}`. As an enum it matches nothing else, where a struct would match a list.
#[derive(Serialize, Deserialize)]
enum Missing {
    #[serde(rename = "unavailable")]
    Unavailable(String),
}

/// The form in binary formats, many of which cannot tell the type of what they hold. The first two
/// variants are numbered as those of the `Option` that 0.1.0 wrote.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Reading")]
enum Binary<T> {
    Null,
    Value(T),
    Unavailable(String),
}

impl<T: Serialize> Serialize for Reading<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let result = self.as_ref().into_result().map_err(|missing| match missing {
            NoValue::NotAsked => NOT_ASKED.to_owned(),
            NoValue::Unavailable(reason) => reason.name().to_owned(),
        });
        if !serializer.is_human_readable() {
            return result.map_or_else(Binary::Unavailable, Binary::Value).serialize(serializer);
        }
        serializer.serialize_some(&match result {
            Ok(value) => Text::Value(value),
            Err(name) => Text::Missing(Missing::Unavailable(name)),
        })
    }
}

/// A `null` does not say why there is no value, and reads as [`Reason::Error`].
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Reading<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = if deserializer.is_human_readable() {
            match Option::deserialize(deserializer)? {
                None => Binary::Null,
                Some(Text::Value(value)) => Binary::Value(value),
                Some(Text::Missing(Missing::Unavailable(name))) => Binary::Unavailable(name),
            }
        } else {
            Binary::deserialize(deserializer)?
        };
        match stored {
            Binary::Null => Ok(Self::Unavailable(Reason::Error)),
            Binary::Value(value) => Ok(Self::Value(value)),
            Binary::Unavailable(name) if name == NOT_ASKED => Ok(Self::NotAsked),
            Binary::Unavailable(name) => {
                Reason::deserialize(StrDeserializer::new(&name)).map(Self::Unavailable)
            }
        }
    }
}

/// Serde's catch-all must be the last variant, and `Reason::Error` keeps its released number.
#[derive(Deserialize)]
#[serde(rename = "Reason", rename_all = "snake_case")]
pub(super) enum StoredReason {
    NotSupported,
    NoPermission,
    GpuLost,
    TimedOut,
    Asleep,
    Error,
    WrongType,
    #[serde(other)]
    FromALaterRelease,
}

impl From<StoredReason> for Reason {
    fn from(stored: StoredReason) -> Self {
        match stored {
            StoredReason::NotSupported => Self::NotSupported,
            StoredReason::NoPermission => Self::NoPermission,
            StoredReason::GpuLost => Self::GpuLost,
            StoredReason::TimedOut => Self::TimedOut,
            StoredReason::Asleep => Self::Asleep,
            StoredReason::WrongType => Self::WrongType,
            StoredReason::Error | StoredReason::FromALaterRelease => Self::Error,
        }
    }
}
