//! Where NVIDIA's libraries are, and why one would not load.

pub(crate) mod env;
mod load_error;
mod sysroot;
#[cfg(windows)]
mod windows;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) use sysroot::{Sysroot, value_of};
#[cfg(windows)]
use windows::system_folder;

use crate::base::{Api, Error, ErrorKind};

/// Folders that hold the driver's libraries on one kind of Linux host or another.
const DRIVER_FOLDERS: [&str; 10] = [
    "usr/lib/wsl/lib",
    "usr/lib/x86_64-linux-gnu",
    "usr/lib/aarch64-linux-gnu",
    "usr/lib/aarch64-linux-gnu/nvidia",
    "usr/lib/aarch64-linux-gnu/tegra",
    "usr/lib64",
    "usr/local/nvidia/lib64",
    "run/nvidia/driver/usr/lib/x86_64-linux-gnu",
    "run/nvidia/driver/usr/lib/aarch64-linux-gnu",
    "run/nvidia/driver/usr/lib64",
];

/// Where Windows drivers from before DCH keep NVML, below `Program Files`.
const NVSMI: &str = r"NVIDIA Corporation\NVSMI";

/// NVIDIA has no driver for macOS, whose loader would seek a bare name in the working directory.
pub(crate) const HAS_DRIVER: bool = !cfg!(target_os = "macos");

const VARIABLES: [&str; 4] = [
    "DEVQUERY_CUDA_LIBRARY",
    "DEVQUERY_CUDART_LIBRARY",
    "DEVQUERY_NVML_LIBRARY",
    "DEVQUERY_SYSROOT",
];

/// The caller's say in which libraries and which system files are read.
#[derive(Clone, Debug)]
pub(crate) struct Locations {
    pub(crate) cuda: Option<PathBuf>,
    pub(crate) cudart: Option<PathBuf>,
    pub(crate) nvml: Option<PathBuf>,
    pub(crate) sysroot: Sysroot,
}

impl Locations {
    pub(crate) fn from_env() -> Self {
        let [cuda, cudart, nvml, sysroot] = VARIABLES.map(env::path);
        Self { cuda, cudart, nvml, sysroot: sysroot.map_or_else(Sysroot::of_host, Sysroot::new) }
    }

    /// Passes these to a helper.
    pub(crate) fn export(&self, command: &mut Command) {
        let values = [&self.cuda, &self.cudart, &self.nvml, &Some(self.sysroot.path(""))];
        for (name, value) in VARIABLES.into_iter().zip(values) {
            command.env(name, value.as_deref().unwrap_or(Path::new("")));
        }
    }

    /// What to try for libcuda, in order.
    pub(crate) fn cuda_candidates(&self) -> Vec<PathBuf> {
        match &self.cuda {
            Some(path) => vec![exact(path)],
            None if cfg!(windows) => windows_candidates("nvcuda.dll", [system_folder()]),
            None => self.unix_candidates("libcuda.so", Vec::new()),
        }
    }

    /// What to try for NVML, in order. The library path is included, since its first copy may be
    /// a stub.
    pub(crate) fn nvml_candidates(&self) -> Vec<PathBuf> {
        match &self.nvml {
            Some(path) => vec![exact(path)],
            None if cfg!(windows) => {
                let nvsmi = env::path("ProgramW6432").map(|root| root.join(NVSMI));
                windows_candidates("nvml.dll", [system_folder(), nvsmi])
            }
            None => self.unix_candidates("libnvidia-ml.so", env::paths("LD_LIBRARY_PATH")),
        }
    }

    /// The loader's choice, then known folders, then the unversioned name, which is often a stub.
    fn unix_candidates(&self, name: &str, folders: Vec<PathBuf>) -> Vec<PathBuf> {
        if !HAS_DRIVER {
            return Vec::new();
        }
        let versioned = format!("{name}.1");
        let folders =
            folders.into_iter().chain(DRIVER_FOLDERS.map(|folder| self.sysroot.path(folder)));
        let files = folders.map(|folder| folder.join(&versioned)).filter(|file| file.exists());
        [PathBuf::from(&versioned)].into_iter().chain(files).chain([name.into()]).collect()
    }
}

/// Whole paths only. Given a bare name, Windows looks first beside the program, which is often the
/// working directory too.
fn windows_candidates(
    name: &str,
    folders: impl IntoIterator<Item = Option<PathBuf>>,
) -> Vec<PathBuf> {
    let files = folders.into_iter().flatten().map(|folder| folder.join(name));
    files.filter(|file| file.is_absolute()).collect()
}

#[cfg(not(windows))]
fn system_folder() -> Option<PathBuf> {
    None
}

/// Makes sure that the loader opens this very file, and does not search for its name.
pub(crate) fn exact(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// Opens the first of `candidates` that exists. A broken one is not passed over, since it is what
/// other programs get.
pub(crate) fn open_first<L, E: Display>(
    api: Api,
    candidates: &[PathBuf],
    open: impl Fn(&Path) -> Result<L, E>,
) -> Result<L, Error> {
    for candidate in candidates {
        match open(candidate) {
            Ok(library) => return Ok(library),
            Err(error) => load_failure(api, candidate, &error).map_or(Ok(()), Err)?,
        }
    }
    Err(not_found(api, candidates))
}

/// The error for a candidate that exists and will not load; `None` if it is simply not there.
pub(crate) fn load_failure(api: Api, candidate: &Path, error: &dyn Display) -> Option<Error> {
    let message = error.to_string();
    let exists = if candidate.is_absolute() {
        candidate.exists()
    } else if cfg!(windows) {
        // Any code but `ERROR_MOD_NOT_FOUND` is about a file.
        !message.ends_with("(os error 126)")
    } else {
        // After the name that was asked for, glibc blames a file only if it found one: the library
        // itself, or a dependency that is missing.
        let blames_a_file = message.split(": ").nth(1).is_some_and(|part| part.contains(".so"));
        cfg!(all(target_os = "linux", target_env = "gnu"))
            && (blames_a_file || message.contains("wrong ELF class"))
    };
    let detail = format_args!("{} cannot be loaded: {message}", api.title());
    exists.then(|| Error::new(ErrorKind::LoadFailed, detail).with_api(api))
}

pub(crate) fn not_found(api: Api, candidates: &[PathBuf]) -> Error {
    let tried: Vec<_> = candidates.iter().map(|path| path.to_string_lossy()).collect();
    let why = match tried.as_slice() {
        [] => "NVIDIA has none for this system".to_owned(),
        tried => format!("tried {}", tried.join(", ")),
    };
    let detail = format_args!("{} was not found ({why})", api.title());
    Error::new(ErrorKind::LibraryNotFound, detail).with_api(api)
}

/// Names the file behind a library that would not start.
pub(crate) fn in_file(error: Error, path: Option<&Path>) -> Error {
    match path {
        Some(path) => error.with_detail(path.display()),
        None => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_is_given_only_absolute_paths() {
        let system = std::env::temp_dir();
        let folders = [None, Some("".into()), Some(".".into()), Some(system.clone())];
        assert_eq!(windows_candidates("nvml.dll", folders), [system.join("nvml.dll")]);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn each_kind_of_linux_host_is_searched_between_the_two_names() {
        for folder in [
            "usr/lib/wsl/lib",
            "usr/lib/x86_64-linux-gnu",
            "usr/lib/aarch64-linux-gnu",
            "usr/lib/aarch64-linux-gnu/nvidia",
            "usr/lib/aarch64-linux-gnu/tegra",
            "usr/lib64",
            "run/nvidia/driver/usr/lib64",
            "run/nvidia/driver/usr/lib/aarch64-linux-gnu",
        ] {
            let root = tempfile::tempdir().unwrap();
            let file = root.path().join(folder).join("libcuda.so.1");
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(&file, "").unwrap();
            let sysroot = Sysroot::new(root.path());
            let locations = Locations { cuda: None, cudart: None, nvml: None, sysroot };
            let expected = ["libcuda.so.1".into(), file, "libcuda.so".into()];
            assert_eq!(locations.cuda_candidates(), expected);
        }
    }
}
