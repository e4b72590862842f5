//! Notices threads that are together in a function that real drivers mishandle in parallel.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// The threads of this process that use fields, and that take or compare GPM samples.
#[derive(Default)]
pub(super) struct Inside([AtomicU32; 2]);

/// A thread's stay in such a function.
pub(super) struct Visit<'a> {
    threads: &'a AtomicU32,
    pub overlaps: bool,
}

impl Inside {
    pub(super) fn enter(&self, function: &str) -> Option<Visit<'_>> {
        let threads = match function {
            "nvmlDeviceGetFieldValues" | "nvmlDeviceClearFieldValues" => &self.0[0],
            "nvmlGpmSampleGet" | "nvmlGpmMigSampleGet" | "nvmlGpmMetricsGet" => &self.0[1],
            _ => return None,
        };
        Some(Visit { threads, overlaps: threads.fetch_add(1, SeqCst) > 0 })
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.threads.fetch_sub(1, SeqCst);
    }
}
