//! The driver and its libraries.

use std::iter;

use devquery::{DriverInfo, Inventory, LibraryInfo, LibraryState};

use super::escape_controls;
use super::sheet::Sheet;

pub(crate) fn line(driver: &DriverInfo) -> String {
    let parts = [
        driver.version.get().cloned(),
        driver.cuda_version.get().map(|version| format!("CUDA {version}")),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    if parts.is_empty() {
        String::new()
    } else {
        format!("Driver: {}\n", escape_controls(parts.join(", ")))
    }
}

pub(crate) fn libraries(driver: &DriverInfo) -> String {
    let mut sheet = Sheet::default();
    sheet.heading("Libraries:");
    for (name, library) in
        [("NVML", &driver.nvml), ("CUDA driver", &driver.cuda), ("CUDA runtime", &driver.runtime)]
    {
        // Only a library's first line has its name.
        let labels = iter::once(name.to_owned()).chain(iter::repeat(String::new()));
        sheet.add(labels.zip(library.iter().flat_map(describe)));
    }
    sheet.finish()
}

fn describe(library: &LibraryInfo) -> Vec<String> {
    let version = library.version.as_ref().map(|version| format!("version {version}"));
    let state = match library.state {
        LibraryState::NoDevice => "no device",
        state => state.name(),
    };
    let summary = [Some(state.to_owned()), version, library.path.clone()];
    [summary.into_iter().flatten().collect::<Vec<_>>().join(", ")]
        .into_iter()
        .chain(library.error.iter().map(ToString::to_string))
        .chain(library.skipped.iter().map(|cause| format!("passed over: {cause}")))
        .collect()
}

/// The one line for a host on which nothing is broken and no GPU was found.
pub(crate) fn no_gpu_message(inventory: &Inventory) -> String {
    let libraries = || inventory.driver.nvml.iter().chain(&inventory.driver.cuda);
    let what = if libraries().any(|library| library.state == LibraryState::Ready) {
        "the NVIDIA driver lists no GPU"
    } else if libraries().any(|library| library.state == LibraryState::NoDevice) {
        "no NVIDIA driver is running, or it offers no GPU"
    } else {
        "no NVIDIA driver found"
    };
    let stubs = libraries().filter(|library| library.state == LibraryState::Stub);
    let stubs = stubs.filter_map(|library| Some(format!("{} is a stub", library.path.as_ref()?)));
    let details: Vec<_> = match inventory.problems.as_slice() {
        [] => stubs.collect(),
        problems => problems.iter().map(ToString::to_string).collect(),
    };
    let details =
        if details.is_empty() { String::new() } else { format!(" ({})", details.join("; ")) };
    format!("{what}{details}; --demo shows a sample host")
}
