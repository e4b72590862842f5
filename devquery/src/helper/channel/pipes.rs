//! The line between parent and helper on Windows: the helper's stdin and stdout, with a thread
//! that makes reads time out.

#[path = "job.rs"]
mod job;

use std::io::{self, Read, Write};
use std::os::windows::io::OwnedHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use windows_sys::Win32::System::Threading::DETACHED_PROCESS;

/// The parent's end.
#[derive(Debug)]
pub(super) struct Channel {
    tasks: Option<ChildStdin>,
    chunks: Receiver<Vec<u8>>,
    _job: Option<OwnedHandle>,
}

impl Channel {
    pub(super) fn spawn(mut command: Command) -> io::Result<(Child, Self)> {
        // With no console, the helper opens no window, and is spared the Ctrl-C that its parent may
        // want to handle.
        command.creation_flags(DETACHED_PROCESS);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let _job = job::confine(&child);
        let mut output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, chunks) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let mut buffer = [0; 8 << 10];
            while let Ok(length @ 1..) = output.read(&mut buffer)
                && sender.send(buffer[..length].to_vec()).is_ok()
            {}
        })?;
        let tasks = child.stdin.take();
        Ok((child, Self { tasks, chunks, _job }))
    }

    pub(super) fn send(&mut self, lines: &[u8]) -> io::Result<()> {
        self.tasks.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(lines)
    }

    /// Appends what has arrived to `bytes`, and returns how much: 0 at the end of the stream.
    pub(super) fn receive(&mut self, bytes: &mut Vec<u8>, timeout: Duration) -> io::Result<usize> {
        match self.chunks.recv_timeout(timeout) {
            Ok(chunk) => bytes.write(&chunk),
            Err(RecvTimeoutError::Timeout) => Err(io::ErrorKind::TimedOut.into()),
            Err(RecvTimeoutError::Disconnected) => Ok(0),
        }
    }

    /// Tells the helper that no more tasks will come.
    pub(super) fn finish(&mut self) {
        self.tasks = None;
    }
}

/// The helper's end.
pub(super) fn connect() -> io::Result<(impl Read, Box<dyn Write + Send>)> {
    Ok((io::stdin().lock(), Box::new(io::stdout())))
}

/// The parent's job object sees to that.
pub(super) fn end_with_parent() {}
