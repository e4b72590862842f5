//! Video encoding and frame buffer capture (FBC).

mod capture;
mod encoder;

pub use capture::{FbcFlags, FbcSession, FbcSessionKind, FbcStats};
pub use encoder::{EncoderCodec, EncoderSession, EncoderStats};

/// The vGPU that owns a session. The driver gives zero where there is none.
fn vgpu_owner(id: super::sys::nvmlVgpuInstance_t) -> Option<u32> {
    (id != 0).then_some(id)
}
