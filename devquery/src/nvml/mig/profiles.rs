//! The sizes in which instances come.

use std::ffi::c_char;

use crate::ffi::text;
use crate::nvml::sys;

/// A size of GPU instance.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuInstanceProfile {
    /// The number that other calls take, and that `nvidia-smi mig -lgip` shows.
    pub id: u32,
    /// The name, such as `3g.40gb`. Early drivers have none, and others may need MIG to be on.
    pub name: Option<String>,
    /// The share of the GPU's multiprocessors, most often in sevenths.
    pub slices: u32,
    /// How many such instances an empty GPU has room for.
    pub max_instances: u32,
    /// The multiprocessors of each.
    pub multiprocessors: u32,
    /// The other engines of each.
    pub engines: MigEngines,
    /// The memory of each.
    pub memory_bytes: u64,
    /// Whether it can reach a peer's memory.
    pub supports_peer_access: bool,
    /// Whether it can run graphics.
    pub supports_graphics: bool,
}

/// A size of compute instance.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComputeInstanceProfile {
    /// The number that other calls take, and that `nvidia-smi mig -lcip` shows.
    pub id: u32,
    /// The name, such as `1c.3g.40gb`. Early drivers have none.
    pub name: Option<String>,
    /// The share of the GPU's multiprocessors, most often in sevenths.
    pub slices: u32,
    /// How many such instances an empty GPU instance has room for.
    pub max_instances: u32,
    /// The multiprocessors of each.
    pub multiprocessors: u32,
    /// The engines that it shares with the rest of its GPU instance.
    pub shared_engines: MigEngines,
    /// Whether it can run graphics.
    pub supports_graphics: bool,
}

/// How many of each engine an instance has, besides its multiprocessors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MigEngines {
    /// Copy engines.
    pub copy: u32,
    /// Video decoders.
    pub decoders: u32,
    /// Video encoders.
    pub encoders: u32,
    /// JPEG decoders.
    pub jpeg: u32,
    /// Optical flow accelerators.
    pub optical_flow: u32,
}

/// The fields that every version of a GPU instance's profile has.
macro_rules! gpu_profile {
    ($info:ident) => {
        GpuInstanceProfile {
            id: $info.id,
            slices: $info.sliceCount,
            max_instances: $info.instanceCount,
            multiprocessors: $info.multiprocessorCount,
            engines: MigEngines {
                copy: $info.copyEngineCount,
                decoders: $info.decoderCount,
                encoders: $info.encoderCount,
                jpeg: $info.jpegCount,
                optical_flow: $info.ofaCount,
            },
            memory_bytes: $info.memorySizeMB.saturating_mul(1 << 20),
            ..Default::default()
        }
    };
}

/// The fields that every version of a compute instance's profile has.
macro_rules! compute_profile {
    ($info:ident) => {
        ComputeInstanceProfile {
            id: $info.id,
            slices: $info.sliceCount,
            max_instances: $info.instanceCount,
            multiprocessors: $info.multiprocessorCount,
            shared_engines: MigEngines {
                copy: $info.sharedCopyEngineCount,
                decoders: $info.sharedDecoderCount,
                encoders: $info.sharedEncoderCount,
                jpeg: $info.sharedJpegCount,
                optical_flow: $info.sharedOfaCount,
            },
            ..Default::default()
        }
    };
}

impl GpuInstanceProfile {
    pub(super) fn from_v1(info: sys::nvmlGpuInstanceProfileInfo_t) -> Self {
        Self { supports_peer_access: info.isP2pSupported != 0, ..gpu_profile!(info) }
    }

    pub(super) fn from_v2(info: sys::nvmlGpuInstanceProfileInfo_v2_t) -> Self {
        Self {
            name: name(&info.name),
            supports_peer_access: info.isP2pSupported != 0,
            ..gpu_profile!(info)
        }
    }

    pub(super) fn from_v3(info: sys::nvmlGpuInstanceProfileInfo_v3_t) -> Self {
        Self {
            name: name(&info.name),
            supports_peer_access: info.capabilities & sys::NVML_GPU_INSTANCE_PROFILE_CAPS_P2P != 0,
            supports_graphics: info.capabilities & sys::NVML_GPU_INSTANCE_PROFILE_CAPS_GFX != 0,
            ..gpu_profile!(info)
        }
    }
}

impl ComputeInstanceProfile {
    pub(super) fn from_v1(info: sys::nvmlComputeInstanceProfileInfo_t) -> Self {
        compute_profile!(info)
    }

    pub(super) fn from_v2(info: sys::nvmlComputeInstanceProfileInfo_v2_t) -> Self {
        Self { name: name(&info.name), ..compute_profile!(info) }
    }

    pub(super) fn from_v3(info: sys::nvmlComputeInstanceProfileInfo_v3_t) -> Self {
        Self {
            name: name(&info.name),
            supports_graphics: info.capabilities & sys::NVML_COMPUTE_INSTANCE_PROFILE_CAPS_GFX != 0,
            ..compute_profile!(info)
        }
    }
}

/// A profile's name as [`Device::mig_profile`](crate::nvml::Device::mig_profile) has it.
fn name(buffer: &[c_char]) -> Option<String> {
    let name = text(buffer);
    let name = name.strip_prefix("MIG ").unwrap_or(&name);
    (!name.is_empty()).then(|| name.to_owned())
}
