//! The video encoder (NVENC).

use std::time::Duration;

use super::vgpu_owner;
use crate::base::Result;
use crate::nvml::Device;
use crate::nvml::sys::{self, nvmlEncoderType_t as Codec};

coded_enum! {
    /// A format of video.
    pub enum EncoderCodec: Codec {
        /// H.264, or AVC.
        H264 = Codec::NVML_ENCODER_QUERY_H264,
        /// H.265, or HEVC.
        Hevc = Codec::NVML_ENCODER_QUERY_HEVC,
        /// AV1.
        Av1 = Codec::NVML_ENCODER_QUERY_AV1,
        /// The driver does not know.
        Unknown = Codec::NVML_ENCODER_QUERY_UNKNOWN,
    }
}

/// All encoder sessions together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EncoderStats {
    /// How many sessions are active.
    pub session_count: u32,
    /// Their recent frames per second.
    pub average_fps: u32,
    /// How long a frame recently took.
    pub average_latency: Duration,
}

impl EncoderStats {
    pub(crate) fn from_raw(session_count: u32, average_fps: u32, latency_micros: u32) -> Self {
        let average_latency = Duration::from_micros(latency_micros.into());
        Self { session_count, average_fps, average_latency }
    }
}

/// One stream that is being encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EncoderSession {
    /// The session's own id.
    pub id: u32,
    /// The process that owns it.
    pub pid: u32,
    /// The vGPU that owns it, on a vGPU host.
    pub vgpu_instance_id: Option<u32>,
    /// The format that it writes.
    pub codec: EncoderCodec,
    /// The width of a frame.
    pub width_pixels: u32,
    /// The height of a frame.
    pub height_pixels: u32,
    /// Its recent frames per second.
    pub average_fps: u32,
    /// How long a frame recently took.
    pub average_latency: Duration,
}

impl EncoderSession {
    pub(crate) fn from_raw(raw: &sys::nvmlEncoderSessionInfo_t) -> Self {
        Self {
            id: raw.sessionId,
            pid: raw.pid,
            vgpu_instance_id: vgpu_owner(raw.vgpuInstance),
            codec: EncoderCodec::from_raw(raw.codecType),
            width_pixels: raw.hResolution,
            height_pixels: raw.vResolution,
            average_fps: raw.averageFps,
            average_latency: Duration::from_micros(raw.averageLatency.into()),
        }
    }
}

impl Device {
    /// The encoder's present capacity for a codec, as a share of its greatest, from Maxwell on.
    ///
    /// Calls [`nvmlDeviceGetEncoderCapacity`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetEncoderCapacity", alias = "encoder_capacity")]
    pub fn encoder_capacity_percent(&self, codec: EncoderCodec) -> Result<u32> {
        get!(self, nvmlDeviceGetEncoderCapacity(codec.raw()))
    }

    /// The number, speed and latency of all encoder sessions, from Maxwell on.
    ///
    /// Calls [`nvmlDeviceGetEncoderStats`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetEncoderStats")]
    pub fn encoder_stats(&self) -> Result<EncoderStats> {
        let (mut count, mut fps, mut micros) = (0, 0, 0);
        // SAFETY: the handle is live, and the call writes one integer through each pointer.
        unsafe {
            call!(
                self.nvml().raw(),
                nvmlDeviceGetEncoderStats(self.raw(), &mut count, &mut fps, &mut micros)
            )
        }?;
        Ok(EncoderStats::from_raw(count, fps, micros))
    }

    /// Each active encoder session, from Maxwell on.
    ///
    /// Calls [`nvmlDeviceGetEncoderSessions`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetEncoderSessions")]
    pub fn encoder_sessions(&self) -> Result<Vec<EncoderSession>> {
        let sessions = get_list!(self, nvmlDeviceGetEncoderSessions(), 0)?;
        Ok(sessions.iter().map(EncoderSession::from_raw).collect())
    }
}
