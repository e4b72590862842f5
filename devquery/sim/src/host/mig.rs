//! A GPU in MIG mode.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Activity, Bar1, Memory, parse_uuid};

/// The instances of a GPU whose MIG mode is on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Mig {
    /// Whether asking for the whole GPU's memory gives `NO_PERMISSION`.
    pub deny_parent_memory: bool,
    /// The MIG devices, by rising index.
    pub slices: Vec<Slice>,
    /// The GPU instances that have no compute instance, and so no slice.
    pub empty_instances: Vec<GpuInstance>,
}

/// A GPU instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GpuInstance {
    /// Its id, from which its place in the GPU's memory follows.
    pub id: u32,
    /// Such as `3g.40gb`.
    pub profile: String,
}

/// A MIG device: one compute instance of one GPU instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Slice {
    /// The index under the parent, below 7. Indices may have holes.
    pub index: u32,
    /// Such as `3g.40gb`, or `1c.3g.40gb` for a part of that GPU instance.
    pub profile: String,
    /// With its `MIG-`. Without one, or before driver 470, it is `MIG-GPU-<parent>/<gi>/<ci>`.
    pub uuid: Option<String>,
    /// The id of the GPU instance.
    pub gpu_instance: u32,
    /// The id of the compute instance within it.
    #[serde(default)]
    pub compute_instance: u32,
    /// The first of the GPU instance's compute slices that it takes.
    #[serde(default)]
    pub compute_start: u32,
    /// The number of SMs.
    pub multiprocessors: u16,
    /// The memory of the GPU instance.
    pub memory: Memory,
    /// The GPU instance's copy engines.
    #[serde(default)]
    pub copy_engines: u32,
    /// Its video decoders.
    #[serde(default)]
    pub decoders: u32,
    /// Its JPEG decoders.
    #[serde(default)]
    pub jpeg_decoders: u32,
    /// Its share of the BAR1 window.
    pub bar1: Option<Bar1>,
    /// What GPM measures for the GPU instance. Its first slice speaks for it.
    #[serde(default)]
    pub gpm: Activity,
}

impl Mig {
    /// How many MIG devices a GPU has room for.
    pub(crate) const CAPACITY: u32 = 7;

    /// Every GPU instance, by rising id.
    pub(crate) fn instances(&self) -> Vec<GpuInstance> {
        let filled = self.slices.iter().map(Slice::instance);
        let mut all = Vec::from_iter(filled.chain(self.empty_instances.iter().cloned()));
        all.sort_by_key(|instance| instance.id);
        all.dedup_by_key(|instance| instance.id);
        all
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            self.slices.is_sorted_by(|a, b| a.index < b.index)
                && self.slices.iter().all(|slice| slice.index < Self::CAPACITY),
            "MIG indices must rise, and stay below {}",
            Self::CAPACITY
        );
        for slice in &self.slices {
            slice.uuid_bytes()?;
            ensure!(slice.share('g').is_some(), "profile {:?} is not like 3g.40gb", slice.profile);
            slice.memory.check()?;
        }
        Ok(())
    }
}

impl GpuInstance {
    /// The instance with this id and profile.
    pub fn new(id: u32, profile: &str) -> Self {
        Self { id, profile: profile.to_owned() }
    }
}

impl Slice {
    /// The GPU instance that it is part of.
    pub(crate) fn instance(&self) -> GpuInstance {
        let profile = self.profile.split_once("c.").map_or(&*self.profile, |(_, whole)| whole);
        GpuInstance::new(self.gpu_instance, profile)
    }

    /// How many of its GPU instance's compute slices it takes.
    pub(crate) fn compute_size(&self) -> u32 {
        self.share('c').or(self.share('g')).unwrap_or(0)
    }

    /// The number before `unit` in the profile: `g` for the GPU instance, `c` for its part.
    pub(crate) fn share(&self, unit: char) -> Option<u32> {
        self.profile.split('.').find_map(|part| part.strip_suffix(unit)?.parse().ok())
    }

    pub(crate) fn uuid_bytes(&self) -> Result<Option<[u8; 16]>> {
        let parse = |uuid: &String| {
            parse_uuid(uuid, "MIG-")
                .with_context(|| format!("{uuid:?} is not MIG- and 8-4-4-4-12 hex digits"))
        };
        self.uuid.as_ref().map(parse).transpose()
    }
}
