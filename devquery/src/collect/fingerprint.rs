//! Telling that an NVML index still means the same GPU, with the same MIG slices.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::base::{Reason, Result, Uuid};
use crate::model::Gpu;
use crate::nvml::Device;

/// A hash of a GPU's UUID, its MIG mode and its slices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "isolated", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Fingerprint(u64);

impl Fingerprint {
    /// That of a GPU as NVML identified it.
    pub(crate) fn of(gpu: &Gpu) -> Self {
        let whole = Self(0).with(gpu.has_mig_on().into(), gpu.uuid.value());
        gpu.mig.iter().fold(whole, |fingerprint, slice| {
            fingerprint.with(slice.mig_index.unwrap_or(u32::MAX), slice.uuid.value())
        })
    }

    /// That of the GPU now. It takes two calls where MIG is off, and allocates nothing.
    pub(super) fn read(gpu: &Device) -> Result<Self> {
        let has_mig_on = if_given(gpu.mig_mode())?.is_some_and(|mode| mode.current);
        let mut fingerprint = Self(0).with(has_mig_on.into(), if_given(gpu.uuid())?);
        if has_mig_on {
            for (index, slice) in if_given(gpu.mig_devices())?.into_iter().flatten() {
                if let Some(slice) = if_given(slice)? {
                    fingerprint = fingerprint.with(index, if_given(slice.uuid())?);
                }
            }
        }
        Ok(fingerprint)
    }

    fn with(self, number: u32, uuid: Option<Uuid>) -> Self {
        let mut hasher = DefaultHasher::new();
        (self.0, number, uuid).hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// Leaves out what is unsupported or denied, as a listing does. A failure says nothing of the host.
fn if_given<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if !Reason::from(error.kind()).is_failure() => Ok(None),
        result => result.map(Some),
    }
}
