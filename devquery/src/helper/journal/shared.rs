//! What a helper has not yet sent, kept in memory that its parent can read after a hang or a crash.
//!
//! It holds a stretch of the helper's output: where in the stream that starts and ends, then the
//! bytes. The helper inherits it as its stderr, which needs no `fork` in the parent.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::os::fd::FromRawFd;
use std::os::unix::fs::FileExt;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering, fence};

const START: usize = 0;
const END: usize = 8;
const BYTES: usize = 16;
const SIZE: usize = 64 << 10;
/// They mark the file as a journal, and keep the helper's mapping of it valid.
const SEALS: libc::c_int = libc::F_SEAL_SHRINK | libc::F_SEAL_SEAL;

/// The parent's end.
#[derive(Debug)]
pub(super) struct Reader(File);

impl Reader {
    /// A journal, and the helper's stderr. A sandbox or a limit may allow none.
    pub(super) fn create() -> Option<(Self, File)> {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call writes one `rlimit`.
        unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
        // Passing that limit is a fatal signal.
        if limit.rlim_cur < 2 * SIZE as libc::rlim_t {
            return None;
        }
        let flags = libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING;
        // SAFETY: the name is terminated. As a system call it needs no glibc 2.27.
        let fd = unsafe { libc::syscall(libc::SYS_memfd_create, c"devquery".as_ptr(), flags) };
        let fd = libc::c_int::try_from(fd).ok().filter(|&fd| fd >= 0)?;
        // SAFETY: the descriptor is new, so the file is its only owner.
        let mut file = unsafe { File::from_raw_fd(fd) };
        file.set_len(SIZE as u64).ok()?;
        // Whatever the helper prints before it has mapped the journal lands behind it.
        file.seek(SeekFrom::End(0)).ok()?;
        // SAFETY: the descriptor is open, and this command takes an integer.
        (unsafe { libc::fcntl(fd, libc::F_ADD_SEALS, SEALS) } == 0).then_some(())?;
        let theirs = file.try_clone().ok()?;
        Some((Self(file), theirs))
    }

    /// The helper's output after its first `from` bytes, if the journal has any. A helper that is
    /// writing at this very moment can make it seem to have none.
    pub(super) fn read(&self, from: u64) -> Option<Vec<u8>> {
        let (start, end) = (self.word(START)?, self.word(END)?);
        let (offset, length) = (from.checked_sub(start)?, end.checked_sub(from)?);
        if length == 0 || end - start > (SIZE - BYTES) as u64 {
            return None;
        }
        let mut bytes = vec![0; length as usize];
        self.0.read_exact_at(&mut bytes, BYTES as u64 + offset).ok()?;
        // If the helper has moved on meanwhile, it has sent these bytes and may have reused them.
        (self.word(START)? == start).then_some(bytes)
    }

    fn word(&self, offset: usize) -> Option<u64> {
        let read = || {
            let mut bytes = [0; 8];
            fence(Ordering::SeqCst);
            self.0.read_exact_at(&mut bytes, offset as u64).ok()?;
            fence(Ordering::SeqCst);
            Some(u64::from_ne_bytes(bytes))
        };
        // The kernel may copy a word in pieces.
        (0..16).find_map(|_| read().filter(|&first| read() == Some(first)))
    }
}

/// The helper's end.
pub(super) struct Writer {
    map: *mut u8,
    start: u64,
    length: usize,
}

// SAFETY: the mapping is never removed, and in this process only its owner touches it.
unsafe impl Send for Writer {}

impl Writer {
    /// Maps the journal if stderr is one, and makes stderr the same sink as stdout.
    pub(super) fn open() -> Option<Self> {
        let (fd, access) = (libc::STDERR_FILENO, libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: none of the calls takes memory, and the mapping replaces none.
        let map = unsafe {
            if libc::fcntl(fd, libc::F_GET_SEALS).max(0) & SEALS != SEALS
                || libc::lseek(fd, 0, libc::SEEK_END) < SIZE as libc::off_t
            {
                return None;
            }
            let map = libc::mmap(ptr::null_mut(), SIZE, access, libc::MAP_SHARED, fd, 0);
            libc::dup2(libc::STDOUT_FILENO, fd);
            map
        };
        (map != libc::MAP_FAILED).then_some(Self { map: map.cast(), start: 0, length: 0 })
    }

    /// Keeps `unsent`, which follows `start` bytes that were sent, and only grows until more are.
    /// Returns false if it does not fit.
    pub(super) fn record(&mut self, start: u64, unsent: &[u8]) -> bool {
        if unsent.len() > SIZE - BYTES {
            return false;
        }
        if start != self.start {
            (self.start, self.length) = (start, 0);
            self.word(START).store(start, Ordering::Relaxed);
            fence(Ordering::Release);
        }
        let new = &unsent[self.length..];
        // SAFETY: all of `unsent` fits behind the header, and nothing in this process refers there.
        unsafe {
            self.map.add(BYTES + self.length).copy_from_nonoverlapping(new.as_ptr(), new.len())
        };
        self.length = unsent.len();
        self.word(END).store(start + self.length as u64, Ordering::Release);
        true
    }

    fn word(&self, offset: usize) -> &AtomicU64 {
        // SAFETY: both words are aligned, inside the mapping, and written only through this.
        unsafe { AtomicU64::from_ptr(self.map.add(offset).cast()) }
    }
}
