//! The stored form of a device's metrics.

use std::collections::BTreeMap;

use serde::de::{Error, IgnoredAny};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Metrics, Value};
use crate::base::Reading;
use crate::base::fields::{Field, Reasons};
use crate::base::member::{AsMember, Member, UNAVAILABLE};

impl Serialize for Metrics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (metric, reading) in self.iter() {
            map.serialize_entry(&metric, &reading.get())?;
        }
        let mut reasons = Reasons::new();
        self.list_reasons("", &mut reasons);
        if !reasons.is_empty() {
            map.serialize_entry(UNAVAILABLE, &reasons)?;
        }
        map.end()
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Entry {
    Reading(AsMember<Reading<Value>>),
    Reasons(Reasons),
    Other(IgnoredAny),
}

/// Metrics that a later release added are left out.
impl<'de> Deserialize<'de> for Metrics {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut entries = BTreeMap::<String, Entry>::deserialize(deserializer)?;
        let reasons = entries.remove(UNAVAILABLE);
        let mut metrics = Self::default();
        for (name, entry) in entries {
            let Ok(metric) = name.parse() else { continue };
            let Entry::Reading(AsMember(reading)) = entry else {
                return Err(D::Error::custom(format_args!("{name} is not a single value")));
            };
            metrics.set(metric, reading);
        }
        if let Some(Entry::Reasons(reasons)) = reasons {
            metrics.restore_reasons("", &reasons);
        }
        Ok(metrics)
    }
}

impl Member for Metrics {
    fn serialize_member<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(metric, reading)| (metric, reading.value())))
    }

    fn deserialize_member<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}
