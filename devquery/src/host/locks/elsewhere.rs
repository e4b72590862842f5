//! Reservations need Linux. Elsewhere no folder of locks can be opened.

use std::io;
use std::ops::Range;
use std::path::Path;

#[derive(Debug)]
pub(super) enum Folder {}

#[derive(Clone, Copy, Debug)]
pub(super) enum LockFile {}

impl Folder {
    pub(super) fn open(_: &Path, create: bool) -> io::Result<Self> {
        let kind = if create { io::ErrorKind::Unsupported } else { io::ErrorKind::NotFound };
        Err(io::Error::new(kind, "reservations are supported only on Linux"))
    }

    pub(super) fn file(&self, _: &str, _: bool) -> io::Result<LockFile> {
        match *self {}
    }
}

impl LockFile {
    pub(super) fn locker(self, _: Range<i64>) -> io::Result<Option<u32>> {
        match self {}
    }

    pub(super) fn try_lock(self, _: i64) -> io::Result<bool> {
        match self {}
    }

    pub(super) fn unlock(self, _: i64) {}

    pub(super) fn keep_across_exec(self) -> io::Result<()> {
        match self {}
    }

    pub(super) fn touch(self) {}
}
