//! Runs a command on a simulated host.

mod follow;

use std::{
    ffi::OsString,
    io::ErrorKind,
    os::unix::process::ExitStatusExt,
    path::PathBuf,
    process::{Child, ExitCode, ExitStatus},
    sync::mpsc,
    thread,
};

use anyhow::{Result, ensure};
use clap::Parser;
use devquery_sim::Host;
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::{
    consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM},
    iterator::Signals,
};

/// Runs a command over a simulated NVIDIA driver.
///
/// Exits as the command does; with 126 or 127 if it cannot be started, and with 2 if the host
/// cannot be staged.
#[derive(Parser)]
struct Arguments {
    /// Apply the host file again whenever it is saved
    #[arg(long)]
    follow: bool,
    /// A host file, or the name of a built-in host
    #[arg(long_help = format!("A host file, or one of: {}", host_names()))]
    host: PathBuf,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

fn main() -> ExitCode {
    run(&Arguments::parse()).map_or_else(
        |error| {
            eprintln!("devquery-sim: {error:#}");
            ExitCode::from(2)
        },
        ExitCode::from,
    )
}

fn run(arguments: &Arguments) -> Result<u8> {
    let host = find_host(arguments)?;
    // Outliving these signals is what gets the staged folder removed.
    let signals = Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let sim = host.try_stage()?;
    let program = &arguments.command[0];
    match sim.command(program).args(&arguments.command[1..]).spawn() {
        Ok(child) => {
            let status = thread::scope(|scope| {
                let (_running, stop) = mpsc::channel();
                if arguments.follow {
                    scope.spawn(|| follow::run(&sim, &arguments.host, stop));
                }
                wait(child, signals)
            })?;
            let code = status.code().or(status.signal().map(|signal| 128 + signal));
            Ok(code.unwrap_or(1) as u8)
        }
        Err(error) => {
            eprintln!("devquery-sim: cannot run {program:?}: {error}");
            Ok(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
        }
    }
}

fn find_host(Arguments { host, follow, .. }: &Arguments) -> Result<Host> {
    if let Some(name) = Host::names().find(|name| host.as_os_str() == *name) {
        ensure!(!follow, "--follow needs a file, and {name:?} is a built-in host");
        return Ok(Host::named(name));
    }
    ensure!(host.exists(), "{host:?} is neither a file nor one of: {}", host_names());
    Host::load(host)
}

fn host_names() -> String {
    Host::names().collect::<Vec<_>>().join(", ")
}

/// Passes on requests to end. The terminal sends its own signals to the child already.
fn wait(mut child: Child, mut signals: Signals) -> Result<ExitStatus> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        for signal in signals.wait() {
            match signal {
                SIGHUP => kill_process(Pid::from_child(&child), Signal::HUP)?,
                SIGTERM => kill_process(Pid::from_child(&child), Signal::TERM)?,
                _ => {}
            }
        }
    }
}
