//! The system calls that the standard library lacks.

#![allow(unsafe_code)]

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::{fs, ptr, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Has Ctrl-C or `SIGTERM` remove `folder` before it ends the process.
pub(crate) fn remove_on_interrupt(folder: PathBuf) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    thread::spawn(move || {
        for signal in &mut signals {
            // A check may add a file meanwhile.
            let _ = (0..5).any(|_| fs::remove_dir_all(&folder).is_ok());
            let _ = emulate_default_handler(signal);
        }
    });
    Ok(())
}

/// Starts `command` as the leader of a process group. The terminal's Ctrl-C does not reach that, so
/// it is also killed when the calling thread ends.
pub(crate) fn spawn_group(command: &mut Command) -> io::Result<Child> {
    // SAFETY: the closure makes one system call, which is safe between fork and exec.
    unsafe {
        command.pre_exec(|| {
            end_with_parent();
            Ok(())
        });
    }
    command.process_group(0).spawn()
}

/// Kills a child of [`spawn_group`] with all that it started. It must not have been reaped.
pub(crate) fn kill_group(leader: &Child) {
    // SAFETY: the call takes no pointer.
    unsafe { libc::killpg(leader.id().cast_signed(), libc::SIGKILL) };
}

fn end_with_parent() {
    // SAFETY: this option takes a signal's number.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
}

/// What `work` gives in a child that forks and does not exec. It is empty if the child died.
pub(crate) fn in_fork(work: impl FnOnce() -> Vec<u8>) -> io::Result<Vec<u8>> {
    let (mut reader, mut writer) = io::pipe()?;
    // SAFETY: the only other threads are the driver's. If one holds a lock, the child hangs until
    // the probe's deadline, and that is what is being tested.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            end_with_parent();
            let _ = panic::catch_unwind(AssertUnwindSafe(|| writer.write_all(&work())));
            // SAFETY: it ends the child without running the parent's exit handlers.
            unsafe { libc::_exit(0) }
        }
        child => {
            drop(writer);
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes)?;
            // SAFETY: the status may be null.
            unsafe { libc::waitpid(child, ptr::null_mut(), 0) };
            Ok(bytes)
        }
    }
}

pub(crate) fn user_id() -> u32 {
    // SAFETY: the call takes nothing and cannot fail.
    unsafe { libc::getuid() }
}
