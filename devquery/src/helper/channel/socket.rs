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
    timeout: Duration,
}

impl Channel {
    pub(super) fn spawn(mut command: Command) -> io::Result<(Child, Self)> {
        let (ours, theirs) = UnixStream::pair()?;
        // In a group of its own, the helper is spared the Ctrl-C that its parent may want to handle.
        let child =
            command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).process_group(0).spawn()?;
        Ok((
            child,
            Self { reader: BufReader::with_capacity(64 << 10, ours), timeout: Duration::ZERO },
        ))
    }

    pub(super) fn send(&mut self, lines: &[u8]) -> io::Result<()> {
        self.reader.get_ref().write_all(lines)
    }

    /// Appends what has arrived to `bytes`, and returns how much: 0 at the end of the stream.
    pub(super) fn receive(&mut self, bytes: &mut Vec<u8>, timeout: Duration) -> io::Result<usize> {
        if timeout != self.timeout {
            let limit = Some(timeout.max(Duration::from_millis(1)));
            match self.reader.get_ref().set_read_timeout(limit) {
                // macOS refuses once the helper has gone. What it sent can still be read, at once.
                Err(error) if error.kind() == io::ErrorKind::InvalidInput => {}
                result => result?,
            }
            self.timeout = timeout;
        }
        let arrived = self.reader.fill_buf().map_err(|error| match error.kind() {
            io::ErrorKind::WouldBlock => io::ErrorKind::TimedOut.into(),
            _ => error,
        })?;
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

/// The helper's end. If the parent goes away, the process ends even while a driver call hangs.
pub(super) fn connect() -> io::Result<(impl Read, Box<dyn Write + Send>)> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let watched = socket.try_clone()?;
    thread::Builder::new().stack_size(64 << 10).spawn(move || {
        let mut hangup = libc::pollfd { fd: watched.as_raw_fd(), events: 0, revents: 0 };
        // SAFETY: `poll` gets one valid entry. `_exit` runs no handlers, which could wait on the
        // driver.
        unsafe {
            while libc::poll(&mut hangup, 1, -1) < 1 {}
            libc::_exit(0)
        }
    })?;
    Ok((socket.try_clone()?, Box::new(socket)))
}
