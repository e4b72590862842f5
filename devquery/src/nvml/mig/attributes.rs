//! What one slice is made of.

use super::MigEngines;
use crate::base::Result;
use crate::base::error::OrOlder;
use crate::nvml::{Device, sys};

/// What a MIG slice is made of. What the earliest drivers do not report is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MigAttributes {
    /// Its multiprocessors.
    pub multiprocessors: u32,
    /// The engines that it shares with the rest of its GPU instance.
    pub shared_engines: MigEngines,
    /// Its GPU instance's share of the GPU, most often in sevenths.
    pub gpu_instance_slices: Option<u32>,
    /// Its own share of the GPU.
    pub compute_instance_slices: Option<u32>,
    /// The memory of its GPU instance.
    pub memory_bytes: Option<u64>,
}

impl Device {
    /// What a MIG slice is made of. A whole GPU does not say.
    ///
    /// Calls [`nvmlDeviceGetAttributes_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetAttributes_v2",
        alias = "nvmlDeviceGetAttributes",
        alias = "attributes"
    )]
    pub fn mig_attributes(&self) -> Result<MigAttributes> {
        let slice: sys::nvmlDeviceAttributes_t = get!(self, nvmlDeviceGetAttributes_v2())
            .or_older(|| get!(self, nvmlDeviceGetAttributes()))?;
        // The first version of the struct ends before the shares, and leaves them zero.
        let has_shares = slice.gpuInstanceSliceCount != 0;
        Ok(MigAttributes {
            multiprocessors: slice.multiprocessorCount,
            shared_engines: MigEngines {
                copy: slice.sharedCopyEngineCount,
                decoders: slice.sharedDecoderCount,
                encoders: slice.sharedEncoderCount,
                jpeg: slice.sharedJpegCount,
                optical_flow: slice.sharedOfaCount,
            },
            gpu_instance_slices: has_shares.then_some(slice.gpuInstanceSliceCount),
            compute_instance_slices: has_shares.then_some(slice.computeInstanceSliceCount),
            memory_bytes: has_shares.then(|| slice.memorySizeMB.saturating_mul(1 << 20)),
        })
    }
}
