//! One helper process, from spawn to reaping.

use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use super::channel::Channel;
use super::inbox::{Inbox, Silence};
use super::journal;
use super::message::Message;
use crate::collect::Task;

/// How long a helper gets to shut NVML down, or to die.
const EXIT_TIME: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub(super) struct Process {
    child: Option<Child>,
    channel: Channel,
    inbox: Inbox,
    /// Whether it has said hello.
    pub(super) is_known: bool,
}

impl Process {
    /// Spawns with `exec`: a child that only forks can hang on a lock that another thread held.
    pub(super) fn spawn(mut command: Command) -> io::Result<Self> {
        let (journal, stderr) = journal::Reader::create().unzip();
        command.stderr(stderr.unwrap_or_else(Stdio::null));
        let (child, channel) = Channel::spawn(command)?;
        Ok(Self { child: Some(child), channel, inbox: Inbox::new(journal), is_known: false })
    }

    /// A helper that cannot be written to shows as having ended.
    pub(super) fn send<'a>(&mut self, tasks: impl Iterator<Item = &'a Task>) {
        let mut lines = Vec::with_capacity(4096);
        for task in tasks {
            let _ = serde_json::to_writer(&mut lines, task);
            lines.push(b'\n');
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
            let _ = child.kill();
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
            let _ = thread::Builder::new().spawn(move || child.wait());
        }
    }
}
