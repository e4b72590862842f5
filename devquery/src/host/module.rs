//! What the NVIDIA kernel module says of itself.

use crate::locate::Sysroot;

/// The loaded module's version. Reading it touches no GPU.
pub(crate) fn version(root: &Sysroot) -> Option<String> {
    parse_version(&root.read("proc/driver/nvidia/version")?).map(str::to_owned)
}

/// The open and the proprietary module word the line differently, and its date is localised.
fn parse_version(text: &str) -> Option<&str> {
    text.lines().next()?.split_whitespace().find(|word| {
        word.contains('.')
            && word.split('.').all(|part| crate::base::text::digits(part, 10).is_some())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_modules_give_their_version() {
        for (line, version) in [
            (
                "NVRM version: NVIDIA UNIX Open Kernel Module for aarch64  615.71.09  Release Build",
                Some("615.71.09"),
            ),
            (
                "NVRM version: NVIDIA UNIX x86_64 Kernel Module  595.84  Di 3. Mär 2026",
                Some("595.84"),
            ),
            ("NVRM version:\nGCC version:  gcc version 12.2.0", None),
        ] {
            assert_eq!(parse_version(line), version);
        }
    }
}
