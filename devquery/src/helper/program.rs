//! Which program is the helper, unless the caller names one.

use std::env;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use super::serve;

pub(super) fn default_program() -> PathBuf {
    if !serve::OPTED_IN.load(Ordering::Relaxed) {
        return if cfg!(windows) { installed_on_windows() } else { "devquery".into() };
    }
    match env::current_exe() {
        Ok(path) if path.exists() => path,
        // After an upgrade the path is stale, and Linux still has the running file.
        _ if cfg!(target_os = "linux") => "/proc/self/exe".into(),
        path => path.unwrap_or_default(),
    }
}

/// Beside this program, or on `PATH`. The standard library's search would follow an entry such as
/// `.` into the working directory.
fn installed_on_windows() -> PathBuf {
    const FILE: &str = "devquery.exe";
    let beside = env::current_exe().ok().map(|program| program.with_file_name(FILE));
    let on_path = crate::locate::env::paths("PATH").into_iter().map(|folder| folder.join(FILE));
    let found = beside.clone().into_iter().chain(on_path).find(|file| file.is_file());
    found.or(beside).unwrap_or_default()
}
