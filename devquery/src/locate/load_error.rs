//! The sys crates' failures to load a library, as errors of this crate.

use std::fmt::Display;
use std::path::Path;

use super::load_failure;
use crate::base::{Api, Error, ErrorKind};

impl From<cuda_sys::LoadError> for Error {
    fn from(error: cuda_sys::LoadError) -> Self {
        let message = error.to_string();
        let file = library_in(&message).file_name().unwrap_or_default().to_string_lossy();
        convert(if file.contains("cudart") { Api::Cudart } else { Api::Cuda }, &error)
    }
}

impl From<nvml_sys::LoadError> for Error {
    fn from(error: nvml_sys::LoadError) -> Self {
        convert(Api::Nvml, &error)
    }
}

/// Tells a library that is absent from one that is there and will not load.
fn convert(api: Api, error: &dyn Display) -> Error {
    let message = error.to_string();
    let failure = load_failure(api, library_in(&message), error);
    let kind = failure.map_or(ErrorKind::LibraryNotFound, |failure| failure.kind());
    Error::new(kind, message).with_api(api)
}

/// The name in `cannot load NAME: REASON`, which is all that a `LoadError` shows.
fn library_in(message: &str) -> &Path {
    let rest = message.strip_prefix("cannot load ").unwrap_or(message);
    Path::new(rest.split_once(": ").map_or(rest, |(name, _)| name))
}
