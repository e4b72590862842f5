//! Starting a helper without `exec`, which would be much of a short command's time.
//!
//! A forked child can hang on a lock that another thread held, so only a process with one thread
//! does this.

#![allow(unsafe_code)]

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::{env, io, panic};

use super::channel::Channel;
use super::serve;

/// A forked helper.
#[derive(Debug)]
pub(super) struct Forked {
    pid: libc::pid_t,
    /// Set once it has been reaped, when its id may become another's.
    status: Option<ExitStatus>,
}

/// Forks a helper with the environment of `command`, or returns `None` if that is not safe.
pub(super) fn start(
    command: &Command,
    journal: Option<&File>,
) -> Option<io::Result<(Forked, Channel)>> {
    // The folder has a link for each thread, and two of its own.
    let is_alone = fs::metadata("/proc/self/task").is_ok_and(|threads| threads.nlink() == 3);
    is_alone.then(|| {
        let (ours, theirs) = UnixStream::pair()?;
        let null = File::options().write(true).open("/dev/null")?;
        // SAFETY: this is the only thread, so the child inherits no lock that is held.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                drop(ours);
                become_helper(command, &theirs, &null, journal.unwrap_or(&null))
            }
            pid => Ok((Forked { pid, status: None }, Channel::new(ours))),
        }
    })
}

/// Gives the child what `command` would have had, and serves.
fn become_helper(command: &Command, stdin: &UnixStream, stdout: &File, stderr: &File) -> ! {
    // SAFETY: the descriptors are open, and no other thread can be reading the environment.
    unsafe {
        // A parent that has died before this shows as the end of the tasks.
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
        libc::setpgid(0, 0);
        libc::dup2(stdin.as_raw_fd(), libc::STDIN_FILENO);
        libc::dup2(stdout.as_raw_fd(), libc::STDOUT_FILENO);
        libc::dup2(stderr.as_raw_fd(), libc::STDERR_FILENO);
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => env::set_var(name, value),
                None => env::remove_var(name),
            }
        }
    }
    // A panic must not unwind into the copy of the parent's frames.
    let has_failed = !matches!(panic::catch_unwind(serve::serve), Ok(Ok(())));
    // SAFETY: `_exit` takes a number, and runs none of the parent's handlers.
    unsafe { libc::_exit(has_failed.into()) }
}

impl Forked {
    pub(super) fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        if self.status.is_none() {
            let mut status = 0;
            // SAFETY: the call writes one integer.
            match unsafe { libc::waitpid(self.pid, &mut status, libc::WNOHANG) } {
                -1 => return Err(io::Error::last_os_error()),
                0 => {}
                _ => self.status = Some(ExitStatus::from_raw(status)),
            }
        }
        Ok(self.status)
    }

    pub(super) fn kill(&self) {
        if self.status.is_none() {
            // SAFETY: the call takes two numbers, and the id is still this child's.
            unsafe { libc::kill(self.pid, libc::SIGKILL) };
        }
    }
}
