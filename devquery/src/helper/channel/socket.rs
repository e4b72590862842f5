//! The line between parent and helper: a socket, as the helper's stdin. That leaves its stdout
//! free for whatever a driver prints.

#![allow(unsafe_code)]

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

/// The parent's end.
#[derive(Debug)]
pub(super) struct Channel {
    reader: BufReader<UnixStream>,
}

impl Channel {
    pub(super) fn spawn(mut command: Command) -> io::Result<(Child, Self)> {
        let (ours, theirs) = UnixStream::pair()?;
        // In a group of its own, the helper is spared the Ctrl-C that its parent may want to handle.
        let child =
            command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).process_group(0).spawn()?;
        Ok((child, Self::new(ours)))
    }

    pub(super) fn new(socket: UnixStream) -> Self {
        Self { reader: BufReader::with_capacity(64 << 10, socket) }
    }

    pub(super) fn send(&mut self, lines: &[u8]) -> io::Result<()> {
        self.reader.get_ref().write_all(lines)
    }

    /// Appends what has arrived to `bytes`, and returns how much: 0 at the end of the stream.
    pub(super) fn receive(&mut self, bytes: &mut Vec<u8>, timeout: Duration) -> io::Result<usize> {
        let fd = self.reader.get_ref().as_raw_fd();
        let mut readable = libc::pollfd { fd, events: libc::POLLIN, revents: 0 };
        let milliseconds =
            timeout.as_micros().div_ceil(1000).try_into().unwrap_or(libc::c_int::MAX);
        // SAFETY: `poll` gets one valid entry.
        match unsafe { libc::poll(&mut readable, 1, milliseconds) } {
            -1 => return Err(io::Error::last_os_error()),
            0 => return Err(io::ErrorKind::TimedOut.into()),
            _ => {}
        }
        let arrived = self.reader.fill_buf()?;
        bytes.extend_from_slice(arrived);
        let length = arrived.len();
        self.reader.consume(length);
        Ok(length)
    }

    /// Tells the helper that no more tasks will come.
    pub(super) fn finish(&mut self) {
        let _ = self.reader.get_ref().shutdown(Shutdown::Write);
    }
}

/// The helper's end.
pub(super) fn connect() -> io::Result<(impl Read, Box<dyn Write + Send>)> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    Ok((socket.try_clone()?, Box::new(socket)))
}

/// Has the helper end when its parent goes away, even while a driver call hangs. Where no thread can
/// be had for that, the parent still kills a hung helper at its deadline.
pub(super) fn end_with_parent() {
    let _ = thread::Builder::new().stack_size(64 << 10).spawn(|| {
        let mut hangup = libc::pollfd { fd: libc::STDIN_FILENO, events: 0, revents: 0 };
        // SAFETY: `poll` gets one valid entry. `_exit` runs no handlers, which could wait on the
        // driver.
        unsafe {
            while libc::poll(&mut hangup, 1, -1) < 1 {}
            libc::_exit(0)
        }
    });
}
