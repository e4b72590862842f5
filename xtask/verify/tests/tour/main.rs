//! The tour on the simulator: what each wrapper sends to NVML, is given, and makes of it.
//!
//! Each topic is a module that passes [`snapshot`] a closure of [`visit!`]s.

#![cfg(target_os = "linux")]

mod board;
mod coverage;
mod fabric;
mod mig;
mod partitioning;
mod telemetry;
mod tuning;
mod vgpu;

use std::fmt::{Debug, Write};

use devquery::{
    NvmlIndex,
    nvml::{Device, Nvml},
};
use devquery_sim::{Host, Sim};
use devquery_verify::tour::Tour;

/// Stages `host`, and opens its first GPU.
fn open(host: &Host) -> (Sim, Device) {
    let sim = host.stage();
    let gpu = Nvml::init_from(sim.nvml_path()).unwrap().device(NvmlIndex(0)).unwrap();
    sim.take_transcript();
    (sim, gpu)
}

/// Asserts the snapshot `name` of what `visits` does with the first GPU of `host`.
///
/// Each visit shows as its source text, the C calls since the visit before, and its result. Calls
/// after the last visit, such as those of a `Drop`, come at the end.
fn snapshot(name: &str, host: Host, visits: impl FnOnce(&mut Tour<'_>, &Device)) {
    let (sim, gpu) = open(&host);
    let calls =
        || -> String { sim.take_transcript().iter().map(|it| format!("  {it}\n")).collect() };
    let mut text = String::new();
    let mut observe = |source: &str, result: devquery::Result<&dyn Debug>| {
        // Line breaks within the source text depend on the compiler.
        let source = source.split_whitespace().collect::<Vec<_>>().join(" ").replace(" .", ".");
        let result = match result {
            Ok(value) => format!("{value:?}"),
            Err(error) => format!("error {:?}: {error}", error.kind()),
        };
        writeln!(text, "{source}\n{}  = {}", calls(), without_addresses(&result)).unwrap();
    };
    visits(&mut Tour(&mut observe), &gpu);
    let rest = calls();
    if !rest.is_empty() {
        write!(text, "afterwards\n{rest}").unwrap();
    }
    let folder = sim.library_dir();
    let text = text.replace(folder.to_str().unwrap(), "lib");
    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(name, text);
    });
}

/// Hides the pointers that `Debug` shows in handles, which differ from run to run.
fn without_addresses(text: &str) -> String {
    let mut parts = text.split(" 0x");
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        let is_handle = ["handle:", "raw:", "set:"].iter().any(|field| kept.ends_with(field));
        kept += &if is_handle { format!(" _{rest}") } else { format!(" 0x{part}") };
    }
    kept
}
