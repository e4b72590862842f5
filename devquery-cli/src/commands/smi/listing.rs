//! The lines of `-L`.

use std::fmt::Write;

use devquery::{Gpu, Uuid};

use crate::render::escape_controls;

pub(super) fn write(gpu: &Gpu, text: &mut String) {
    let _ = writeln!(
        text,
        "GPU {}: {} (UUID: {})",
        gpu.nvml_index,
        escape_controls(&gpu.name),
        gpu.uuid
    );
    for slice in &gpu.mig {
        let (profile, index, uuid) =
            (escape_controls(&slice.mig_profile), slice.mig_index.unwrap_or(0), slice.uuid);
        // The drivers that use the long UUIDs do not pad.
        let (name_width, index_width) =
            if uuid.get().is_some_and(Uuid::is_old_mig) { (0, 0) } else { (11, 2) };
        let _ = writeln!(
            text,
            "  MIG {profile:name_width$} Device {index:index_width$}: (UUID: {uuid})"
        );
    }
}
