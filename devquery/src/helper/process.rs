//! One helper process, from spawn to reaping.

use std::fs::File;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};
use std::{io, thread};

use super::channel::Channel;
use super::child::Child;
use super::inbox::{Inbox, Silence};
use super::journal;
use super::message::Message;
use crate::collect::{Sighting, Task};

/// How long a helper gets to shut NVML down, or to die.
const EXIT_TIME: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub(super) struct Process {
    child: Option<Child>,
    channel: Channel,
    inbox: Inbox,
    /// Whether it has said hello.
    pub(super) is_known: bool,
    /// Whether it has been told to watch for events.
    is_watching: bool,
}

impl Process {
    /// Runs `command`. If `may_fork` is set and forking is safe, a copy of this process stands in.
    pub(super) fn start(mut command: Command, may_fork: bool) -> io::Result<Self> {
        let (journal, stderr) = journal::Reader::create().unzip();
        let forked = if may_fork { fork(&command, stderr.as_ref()) } else { None };
        let (child, channel) = forked.unwrap_or_else(|| {
            command.stderr(stderr.map_or_else(Stdio::null, Stdio::from));
            Channel::spawn(command).map(|(child, channel)| (Child::Spawned(child), channel))
        })?;
        let inbox = Inbox::new(journal);
        Ok(Self { child: Some(child), channel, inbox, is_known: false, is_watching: false })
    }

    pub(super) fn is_watching(&self) -> bool {
        self.is_watching
    }

    /// A helper that cannot be written to shows as having ended.
    pub(super) fn send(&mut self, tasks: &[Task]) {
        let mut lines = Vec::with_capacity(4096);
        for task in tasks {
            let _ = serde_json::to_writer(&mut lines, task);
            lines.push(b'\n');
            self.is_watching |= matches!(task, Task::WatchEvents(..));
        }
        let _ = self.channel.send(&lines);
    }

    /// The next message, if it has arrived.
    pub(super) fn next(&mut self) -> Option<Message<'_>> {
        self.inbox.next()
    }

    /// Waits until more has arrived, or until `limit` has passed since `since`.
    pub(super) fn wait(&mut self, since: Instant, limit: Duration) -> Result<(), Silence> {
        self.inbox.wait(&mut self.channel, since, limit)
    }

    /// Passes on the events of a helper that has no task, and waits up to `timeout` for the first.
    pub(super) fn forward_events(&mut self, timeout: Duration, events: &Sender<Sighting>) {
        let mut timeout = timeout;
        loop {
            while let Some(message) = self.next() {
                if let Message::Event(sighting) = message {
                    let _ = events.send(sighting);
                    timeout = Duration::ZERO;
                }
            }
            if !self.inbox.receive(&mut self.channel, timeout).is_ok_and(|length| length > 0) {
                return;
            }
        }
    }

    /// How it ended. A program that ignores SIGCHLD is not told.
    pub(super) fn status(&mut self) -> Option<ExitStatus> {
        self.wait_briefly();
        self.child.as_mut()?.try_wait().ok()?
    }

    /// Whether it still exists. Once it has been reaped, by anyone, its id may be another's.
    pub(super) fn is_alive(&mut self) -> bool {
        self.child.as_mut().is_some_and(|child| matches!(child.try_wait(), Ok(None)))
    }

    /// Kills it. One that is stuck in the kernel stays alive all the same.
    pub(super) fn kill(&mut self) {
        if self.is_alive()
            && let Some(child) = &mut self.child
        {
            child.kill();
            self.wait_briefly();
        }
    }

    fn wait_briefly(&mut self) {
        let (start, mut pause) = (Instant::now(), Duration::from_micros(20));
        while self.is_alive() && start.elapsed() < EXIT_TIME {
            thread::sleep(pause);
            pause += pause / 2;
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.channel.finish();
        while self.is_alive()
            && self.wait(Instant::now(), EXIT_TIME).is_ok()
            && self.next().is_some()
        {
            while self.next().is_some() {}
        }
        self.kill();
        if self.is_alive()
            && let Some(mut child) = self.child.take()
        {
            let reap = move || {
                while let Ok(None) = child.try_wait() {
                    thread::sleep(EXIT_TIME);
                }
            };
            let _ = thread::Builder::new().spawn(reap);
        }
    }
}

#[cfg(target_os = "linux")]
fn fork(command: &Command, journal: Option<&File>) -> Option<io::Result<(Child, Channel)>> {
    let started = super::fork::start(command, journal)?;
    Some(started.map(|(child, channel)| (Child::Forked(child), channel)))
}

#[cfg(not(target_os = "linux"))]
fn fork(_: &Command, _: Option<&File>) -> Option<io::Result<(Child, Channel)>> {
    None
}
