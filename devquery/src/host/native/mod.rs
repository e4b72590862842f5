//! What the processor and the system's own calls know, for a host without procfs.

#![allow(unsafe_code)]

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(all(unix, not(target_os = "macos")), path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub(crate) use system::*;

/// The lines of `/proc/cpuinfo` that name the processor.
#[cfg(target_arch = "x86_64")]
pub(super) fn cpuinfo() -> Option<String> {
    use std::arch::x86_64::__cpuid;

    let text = |words: &[u32]| {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes());
        bytes.take_while(|&byte| byte != 0).map(char::from).collect::<String>()
    };
    let vendor = __cpuid(0);
    let vendor = text(&[vendor.ebx, vendor.edx, vendor.ecx]);
    let brand = [0x8000_0002, 0x8000_0003, 0x8000_0004].map(__cpuid);
    let brand = text(brand.map(|leaf| [leaf.eax, leaf.ebx, leaf.ecx, leaf.edx]).as_flattened());
    Some(format!("vendor_id: {vendor}\nmodel name: {brand}"))
}

/// The lines of `/proc/cpuinfo` that tell the vendor and, on a Mac, the model.
#[cfg(not(target_arch = "x86_64"))]
pub(super) fn cpuinfo() -> Option<String> {
    let line = match std::env::consts::ARCH {
        "aarch64" | "arm" => "CPU implementer: 0",
        "powerpc64" => "cpu: POWER",
        "s390x" => "vendor_id: IBM/S390",
        _ => return None,
    };
    #[cfg(target_os = "macos")]
    if let Some(name) = text(c"machdep.cpu.brand_string") {
        return Some(format!("{line}\nmodel name: {name}"));
    }
    Some(line.to_owned())
}
