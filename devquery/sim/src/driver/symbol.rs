//! The table of simulated functions, and the libraries that export them.

use std::{ops::Range, sync::LazyLock};

use anyhow::{Result, ensure};

use super::{cuda, nvml, runtime};
use crate::Host;

/// Every simulated function, by name. Its position here is its *slot*.
pub(crate) static SYMBOLS: LazyLock<Vec<&Symbol>> = LazyLock::new(|| {
    let topics = [cuda::TOPICS, nvml::TOPICS, runtime::TOPICS];
    let mut symbols: Vec<_> = topics.into_iter().flatten().copied().flatten().collect();
    symbols.extend(nvml::generic::SYMBOLS.iter());
    // The sort is stable, so of two with one name the hand-written one stays.
    symbols.sort_by_key(|symbol| symbol.name);
    symbols.dedup_by_key(|symbol| symbol.name);
    symbols
});

/// What a shim needs to know to forward a function.
pub(crate) struct Symbol {
    pub name: &'static str,
    /// The values of [`Library::version`] that export it.
    pub versions: Range<u32>,
    pub argument_bytes: &'static [usize],
    pub result_bytes: usize,
    /// Whether it is answered from NVML's table, for lack of a hand-written body.
    pub is_generic: bool,
}

impl Symbol {
    pub(crate) fn library(&self) -> Library {
        match self.name {
            name if name.starts_with("nvml") => Library::Nvml,
            name if name.starts_with("cuda") => Library::Runtime,
            _ => Library::Cuda,
        }
    }

    pub(crate) fn is_exported(&self, host: &Host) -> bool {
        let version = self.library().version(host);
        version.is_some_and(|version| self.versions.contains(&version))
            && !host.missing_symbols.iter().any(|pattern| matches(pattern, self.name))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Library {
    Cuda,
    Nvml,
    Runtime,
}

impl Library {
    pub(crate) const ALL: [Self; 3] = [Self::Cuda, Self::Nvml, Self::Runtime];

    /// The driver branch (565) for NVML, else a CUDA version (12070). `None` if the host lacks it.
    pub(crate) fn version(self, host: &Host) -> Option<u32> {
        let driver = host.driver.as_ref();
        match self {
            Self::Cuda => Some(driver.filter(|driver| driver.cuda)?.cuda_version),
            Self::Nvml => driver.filter(|driver| driver.nvml)?.branch(),
            Self::Runtime => host.runtime,
        }
    }

    pub(crate) fn soname(self, host: &Host) -> String {
        match (self, host.runtime.map(|version| version / 1000)) {
            (Self::Cuda, _) => "libcuda.so.1".to_owned(),
            (Self::Nvml, _) => "libnvidia-ml.so.1".to_owned(),
            (Self::Runtime, None) => "libcudart.so".to_owned(),
            (Self::Runtime, Some(11)) => "libcudart.so.11.0".to_owned(),
            (Self::Runtime, Some(major)) => format!("libcudart.so.{major}"),
        }
    }

    /// The variable that gives devquery this library's path.
    pub(crate) fn variable(self) -> &'static str {
        match self {
            Self::Cuda => "DEVQUERY_CUDA_LIBRARY",
            Self::Nvml => "DEVQUERY_NVML_LIBRARY",
            Self::Runtime => "DEVQUERY_CUDART_LIBRARY",
        }
    }
}

/// Compares names, taking a trailing `*` in `pattern` as a wildcard.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix),
        None => name == pattern,
    }
}

/// Refuses a pattern that could never have an effect.
pub(crate) fn check_pattern(pattern: &str) -> Result<()> {
    ensure!(
        SYMBOLS.iter().any(|symbol| matches(pattern, symbol.name)),
        "no simulated function matches {pattern:?}"
    );
    Ok(())
}
