//! How a field is stored inside a struct whose `unavailable` object holds its reasons.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::{Reading, Reason};

/// The key of the object that says why each `null` is one.
pub(crate) const UNAVAILABLE: &str = "unavailable";

/// A member of a struct that [`readings!`] defines. A type that carries reasons when it is
/// serialised alone leaves them out here, and any other keeps its usual form.
pub(crate) trait Member: Sized {
    fn serialize_member<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;

    fn deserialize_member<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;
}

/// Gives serde the form that `T` has as a member.
#[derive(Default)]
pub(crate) struct AsMember<T>(pub(crate) T);

impl<T: Member> Serialize for AsMember<&T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize_member(serializer)
    }
}

impl<'de, T: Member> Deserialize<'de> for AsMember<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize_member(deserializer).map(Self)
    }
}

/// A `null` reads as [`Reason::Error`] until the `unavailable` object says otherwise.
impl<T: Serialize + for<'de> Deserialize<'de>> Member for Reading<T> {
    fn serialize_member<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }

    fn deserialize_member<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or(Self::Unavailable(Reason::Error), Self::Value))
    }
}

/// A member that is stored as it is when alone.
pub(crate) trait PlainMember: Serialize + for<'de> Deserialize<'de> {}

impl PlainMember for u32 {}
impl<T: Serialize + for<'de> Deserialize<'de>> PlainMember for Option<T> {}
impl<T: Serialize + for<'de> Deserialize<'de>> PlainMember for Vec<T> {}

impl<T: PlainMember> Member for T {
    fn serialize_member<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize(serializer)
    }

    fn deserialize_member<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}
