//! The profiles of the A100 and the H100, and the places that their instances can take.

use std::ops::Range;

use nvml_sys::*;

use crate::{Gpu, Mig};

/// A size of GPU instance.
pub(super) struct Profile {
    /// Its `NVML_GPU_INSTANCE_PROFILE_*`.
    pub kind: u32,
    pub id: u32,
    /// Its compute slices, of seven.
    pub slices: u32,
    /// Its memory slices, of eight.
    size: u32,
    pub most: u32,
    pub name: &'static str,
    pub mebibytes: u64,
    pub multiprocessors: u32,
    pub copy_engines: u32,
    pub decoders: u32,
    pub jpeg: u32,
    pub optical_flow: u32,
}

/// What both models share: the kind, the id, the compute and memory slices, and the most instances.
const SHAPES: [[u32; 5]; 7] = [
    [NVML_GPU_INSTANCE_PROFILE_1_SLICE, 19, 1, 1, 7],
    [NVML_GPU_INSTANCE_PROFILE_1_SLICE_REV1, 20, 1, 1, 1],
    [NVML_GPU_INSTANCE_PROFILE_1_SLICE_REV2, 15, 1, 2, 4],
    [NVML_GPU_INSTANCE_PROFILE_2_SLICE, 14, 2, 2, 3],
    [NVML_GPU_INSTANCE_PROFILE_3_SLICE, 9, 3, 4, 2],
    [NVML_GPU_INSTANCE_PROFILE_4_SLICE, 5, 4, 4, 1],
    [NVML_GPU_INSTANCE_PROFILE_7_SLICE, 0, 7, 8, 1],
];

/// For each shape: the name, MiB, and the multiprocessors, copy engines, decoders, JPEG decoders and
/// optical flow accelerators.
type Model = [(&'static str, u64, [u32; 5]); 7];

const A100: Model = [
    ("1g.5gb", 4864, [14, 1, 0, 0, 0]),
    ("1g.5gb+me", 4864, [14, 1, 1, 1, 1]),
    ("1g.10gb", 9856, [14, 1, 1, 0, 0]),
    ("2g.10gb", 9856, [28, 2, 1, 0, 0]),
    ("3g.20gb", 19968, [42, 3, 2, 0, 0]),
    ("4g.20gb", 19968, [56, 4, 2, 0, 0]),
    ("7g.40gb", 40192, [98, 7, 5, 1, 1]),
];

const H100: Model = [
    ("1g.10gb", 9984, [16, 1, 1, 1, 0]),
    ("1g.10gb+me", 9984, [16, 1, 1, 1, 1]),
    ("1g.20gb", 20096, [26, 1, 1, 1, 0]),
    ("2g.20gb", 20096, [32, 2, 2, 2, 0]),
    ("3g.40gb", 40448, [60, 3, 3, 3, 0]),
    ("4g.40gb", 40448, [64, 4, 4, 4, 0]),
    ("7g.80gb", 81152, [132, 8, 7, 7, 1]),
];

/// The profiles of a GPU, which has none without a MIG mode.
pub(super) fn profiles(gpu: &Gpu) -> impl Iterator<Item = Profile> + use<> {
    let model: &[_] = match gpu.compute_capability {
        _ if !gpu.mig_capable && gpu.mig.is_none() => &[],
        (8, _) => &A100,
        _ => &H100,
    };
    SHAPES.into_iter().zip(model).map(
        |([kind, id, slices, size, most], &(name, mebibytes, engines))| {
            let [multiprocessors, copy_engines, decoders, jpeg, optical_flow] = engines;
            Profile {
                kind,
                id,
                slices,
                size,
                most,
                name,
                mebibytes,
                multiprocessors,
                copy_engines,
                decoders,
                jpeg,
                optical_flow,
            }
        },
    )
}

/// The memory slices of the GPU instance with this id. Ids number a binary tree: 0 is the whole, 1
/// and 2 are its halves, 3 to 6 its quarters, and 7 to 14 its eighths.
pub(super) fn place_of(id: u32) -> Range<u32> {
    let depth = id.saturating_add(1).ilog2();
    let size = 8_u32.checked_shr(depth).unwrap_or(0);
    let start = (id - ((1 << depth) - 1)) * size;
    start..start + size
}

pub(super) fn overlap(a: &Range<u32>, b: &Range<u32>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Profile {
    /// The ids that its instances can have. Only seven compute slices lie over the eight of memory.
    pub(super) fn ids(&self) -> impl Iterator<Item = u32> {
        (0..15).filter(|&id| {
            let place = place_of(id);
            place.len() == self.size as usize && place.start + self.slices <= 7
        })
    }

    /// The ids whose places are free, as many as it can still have.
    pub(super) fn free_ids(&self, mig: &Mig) -> Vec<u32> {
        let instances = mig.instances();
        if instances.iter().filter(|it| it.profile == self.name).count() >= self.most as usize {
            return Vec::new();
        }
        let is_free =
            |&id: &u32| !instances.iter().any(|it| overlap(&place_of(it.id), &place_of(id)));
        self.ids().filter(is_free).collect()
    }
}

/// A size of compute instance, within one GPU instance. Its id is its kind.
pub(super) struct ComputeProfile {
    pub id: u32,
    pub slices: u32,
    pub most: u32,
    pub name: String,
    pub multiprocessors: u32,
}

impl ComputeProfile {
    /// `None` for a kind that a GPU instance of `whole` does not offer.
    pub(super) fn of(gpu: &Gpu, whole: &Profile, kind: u32) -> Option<Self> {
        let slices = match kind {
            NVML_COMPUTE_INSTANCE_PROFILE_1_SLICE => 1,
            NVML_COMPUTE_INSTANCE_PROFILE_2_SLICE => 2,
            NVML_COMPUTE_INSTANCE_PROFILE_3_SLICE if whole.slices != 4 => 3,
            NVML_COMPUTE_INSTANCE_PROFILE_4_SLICE => 4,
            NVML_COMPUTE_INSTANCE_PROFILE_7_SLICE => 7,
            _ => return None,
        };
        let (name, multiprocessors) = match slices == whole.slices {
            true => (whole.name.to_owned(), whole.multiprocessors),
            false => (
                format!("{slices}c.{}", whole.name),
                slices * profiles(gpu).next()?.multiprocessors,
            ),
        };
        let most = whole.slices / slices;
        (most > 0).then_some(Self { id: kind, slices, most, name, multiprocessors })
    }

    /// The compute slices that its instances can take.
    pub(super) fn places(&self) -> impl Iterator<Item = Range<u32>> {
        (0..self.most).map(|number| number * self.slices..(number + 1) * self.slices)
    }
}
