//! Frame buffer capture (NvFBC), which records a display.

use std::time::Duration;

use super::vgpu_owner;
use crate::base::Result;
use crate::nvml::Device;
use crate::nvml::sys::{self, nvmlFBCSessionType_t as Kind};

coded_enum! {
    /// Where a capture session puts its frames.
    pub enum FbcSessionKind: Kind {
        /// The driver does not know.
        Unknown = Kind::NVML_FBC_SESSION_TYPE_UNKNOWN,
        /// In the host's memory.
        SystemMemory = Kind::NVML_FBC_SESSION_TYPE_TOSYS,
        /// In a CUDA buffer.
        Cuda = Kind::NVML_FBC_SESSION_TYPE_CUDA,
        /// In video memory.
        VideoMemory = Kind::NVML_FBC_SESSION_TYPE_VID,
        /// Into the video encoder.
        Encoder = Kind::NVML_FBC_SESSION_TYPE_HWENC,
    }
}

/// The options of a capture session, as a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FbcFlags(pub u32);

impl FbcFlags {
    /// It maps what changed between frames.
    pub const DIFFERENCE_MAP: Self = Self(sys::NVML_NVFBC_SESSION_FLAG_DIFFMAP_ENABLED);
    /// It classifies the regions of a frame.
    pub const CLASSIFICATION_MAP: Self =
        Self(sys::NVML_NVFBC_SESSION_FLAG_CLASSIFICATIONMAP_ENABLED);
    /// A capture does not wait for a new frame.
    pub const NO_WAIT: Self = Self(sys::NVML_NVFBC_SESSION_FLAG_CAPTURE_WITH_WAIT_NO_WAIT);
    /// A capture waits for a new frame without limit.
    pub const WAIT_FOREVER: Self = Self(sys::NVML_NVFBC_SESSION_FLAG_CAPTURE_WITH_WAIT_INFINITE);
    /// A capture waits for a new frame until a timeout.
    pub const WAIT_WITH_TIMEOUT: Self =
        Self(sys::NVML_NVFBC_SESSION_FLAG_CAPTURE_WITH_WAIT_TIMEOUT);

    /// Whether all of `flags` are set.
    pub const fn contains(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }
}

/// All capture sessions together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FbcStats {
    /// How many sessions are active.
    pub session_count: u32,
    /// The new frames that they recently captured per second.
    pub average_fps: u32,
    /// How long a capture recently took.
    pub average_latency: Duration,
}

impl FbcStats {
    pub(crate) fn from_raw(raw: &sys::nvmlFBCStats_t) -> Self {
        Self {
            session_count: raw.sessionsCount,
            average_fps: raw.averageFPS,
            average_latency: Duration::from_micros(raw.averageLatency.into()),
        }
    }
}

/// One display that is being captured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FbcSession {
    /// The session's own id.
    pub id: u32,
    /// The process that owns it.
    pub pid: u32,
    /// The vGPU that owns it, on a vGPU host.
    pub vgpu_instance_id: Option<u32>,
    /// Which display it captures.
    pub display_ordinal: u32,
    /// Where it puts its frames.
    pub kind: FbcSessionKind,
    /// Its options.
    pub flags: FbcFlags,
    /// The greatest width that it can capture.
    pub max_width_pixels: u32,
    /// The greatest height that it can capture.
    pub max_height_pixels: u32,
    /// The width that its owner asked for.
    pub width_pixels: u32,
    /// The height that its owner asked for.
    pub height_pixels: u32,
    /// The new frames that it recently captured per second.
    pub average_fps: u32,
    /// How long a capture recently took.
    pub average_latency: Duration,
}

impl FbcSession {
    pub(crate) fn from_raw(raw: &sys::nvmlFBCSessionInfo_t) -> Self {
        Self {
            id: raw.sessionId,
            pid: raw.pid,
            vgpu_instance_id: vgpu_owner(raw.vgpuInstance),
            display_ordinal: raw.displayOrdinal,
            kind: FbcSessionKind::from_raw(raw.sessionType),
            flags: FbcFlags(raw.sessionFlags),
            max_width_pixels: raw.hMaxResolution,
            max_height_pixels: raw.vMaxResolution,
            width_pixels: raw.hResolution,
            height_pixels: raw.vResolution,
            average_fps: raw.averageFPS,
            average_latency: Duration::from_micros(raw.averageLatency.into()),
        }
    }
}

impl Device {
    /// The number, speed and latency of all frame buffer capture sessions, from Maxwell on.
    ///
    /// Calls [`nvmlDeviceGetFBCStats`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetFBCStats")]
    pub fn fbc_stats(&self) -> Result<FbcStats> {
        Ok(FbcStats::from_raw(&get!(self, nvmlDeviceGetFBCStats())?))
    }

    /// Each active frame buffer capture session, from Maxwell on. The size, speed and latency of one
    /// may be zero until it has captured a frame.
    ///
    /// Calls [`nvmlDeviceGetFBCSessions`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(
        alias = "nvmlDeviceGetFBCSessions",
        alias = "fbc_sessions_info",
        alias = "fbc_session_count"
    )]
    pub fn fbc_sessions(&self) -> Result<Vec<FbcSession>> {
        let sessions = get_list!(self, nvmlDeviceGetFBCSessions(), 0)?;
        Ok(sessions.iter().map(FbcSession::from_raw).collect())
    }
}
