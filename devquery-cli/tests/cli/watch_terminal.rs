//! `devquery watch` on a terminal of 80 by 24.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::process::Command;

use devquery_sim::{Fault, Host};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::background::Running;
use crate::harness::command;

pub(crate) const LEAVE: &str = "\x1b[?25h\x1b[?1049l";

pub(crate) fn start(mut command: Command) -> (Running, BufReader<File>) {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let ours = pty::openpt(flags).unwrap();
    pty::unlockpt(&ours).unwrap();
    tcsetwinsize(&ours, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    let theirs = pty::ioctl_tiocgptpeer(&ours, flags).unwrap();
    command.env("TERM", "xterm").stderr(theirs.try_clone().unwrap()).stdout(theirs);
    (Running::start(&mut command), BufReader::new(ours.into()))
}

/// The exit code, and all that was still to be shown. A closed terminal reads as an error.
pub(crate) fn finish(
    (mut watch, mut terminal): (Running, BufReader<File>),
) -> (Option<i32>, String) {
    let mut shown = Vec::new();
    let _ = terminal.read_to_end(&mut shown);
    (watch.0.wait().unwrap().code(), String::from_utf8(shown).unwrap())
}

#[test]
fn sixteen_gpus_fit_with_bars_and_history() {
    let sim = Host::named("dgx2").stage();
    let mut watch = command(&sim, "watch --count 3 --interval 1ms");
    watch.env("NO_COLOR", "1");
    let (code, shown) = finish(start(watch));
    assert_eq!((code, shown.matches("\x1b[H").count()), (Some(0), 3));
    assert!(!shown.contains("\x1b[0m"));
    let frame = shown.rsplit_once(LEAVE).unwrap().1.replace("\x1b[K", "");
    assert_eq!(frame.lines().count(), 18, "{frame}");
    assert!(frame.lines().all(|line| line.chars().count() < 80), "{frame}");
    assert!(frame.lines().skip(2).all(|row| row.contains('░') && row.ends_with("▁▁▁")), "{frame}");
}

#[test]
fn a_signal_restores_the_terminal_and_keeps_the_exit_code() {
    let fault = Fault::on("nvmlDeviceGetTemperature*").gpu(1).code(15);
    let sim = Host::named("h100x4").fault(fault).stage();
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let (watch, mut terminal) = start(command(&sim, "watch --interval 1h"));
        (&mut terminal).lines().map(Result::unwrap).find(|line| line.contains("cuda:3")).unwrap();
        kill_process(Pid::from_child(&watch.0), signal).unwrap();
        let (code, shown) = finish((watch, terminal));
        assert!(code == Some(1) && shown.ends_with(LEAVE), "{code:?} {shown:?}");
    }
}

#[test]
fn a_thread_that_cannot_start_is_named_and_the_terminal_is_left_alone() {
    let sim = Host::named("no-driver").stage();
    let mut watch = command(&sim, "watch --demo --count 1");
    // No address space has room for such a stack.
    watch.env("RUST_MIN_STACK", (1_u64 << 60).to_string());
    let (code, shown) = finish(start(watch));
    assert_eq!(code, Some(1), "{shown:?}");
    assert!(shown.contains("cannot start the thread that restores the terminal"), "{shown:?}");
    assert!(!shown.contains('\x1b'), "{shown:?}");
}
