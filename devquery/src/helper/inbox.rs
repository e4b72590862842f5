//! A helper's messages, each once and in order, from its channel or else from its journal.

use std::io;
use std::time::{Duration, Instant};

use super::channel::Channel;
use super::journal;
use super::message::Message;

/// How often to look in the journal of a helper that sends nothing. A call's time counts from when
/// it is seen, so a deadline can be this much late.
const LOOK_EVERY: Duration = Duration::from_millis(50);
const SHORTEST_LOOK: Duration = Duration::from_millis(1);

/// How often to look again at the deadline, since one look can miss a helper that is busy writing.
const LAST_LOOKS: u32 = 2;

/// Why no message came.
pub(super) enum Silence {
    TimedOut,
    Ended,
}

#[derive(Debug)]
pub(super) struct Inbox {
    journal: Option<journal::Reader>,
    bytes: Vec<u8>,
    /// How many of `bytes` have been handed on.
    taken: usize,
    /// How many bytes the channel has brought.
    delivered: u64,
    /// How many more were found in the journal, which the channel has yet to repeat.
    ahead: usize,
}

impl Inbox {
    pub(super) fn new(journal: Option<journal::Reader>) -> Self {
        Self { journal, bytes: Vec::new(), taken: 0, delivered: 0, ahead: 0 }
    }

    /// The next message, if it has arrived.
    pub(super) fn next(&mut self) -> Option<Message<'_>> {
        loop {
            let (message, length) = Message::read(&self.bytes[self.taken..])?;
            self.taken += length;
            if message.is_some() {
                return message;
            }
        }
    }

    /// Reads from the channel once, and returns how much came: 0 at the end of the stream.
    pub(super) fn receive(
        &mut self,
        channel: &mut Channel,
        timeout: Duration,
    ) -> io::Result<usize> {
        self.bytes.drain(..std::mem::take(&mut self.taken));
        let known = self.bytes.len();
        let length = channel.receive(&mut self.bytes, timeout)?;
        let repeated = length.min(self.ahead);
        self.bytes.drain(known..known + repeated);
        self.ahead -= repeated;
        self.delivered += length as u64;
        Ok(length)
    }

    /// Waits until more has arrived, or until `limit` has passed since `since`.
    pub(super) fn wait(
        &mut self,
        channel: &mut Channel,
        since: Instant,
        limit: Duration,
    ) -> Result<(), Silence> {
        let mut last_looks = 0..LAST_LOOKS;
        let unread = self.bytes.len() - self.taken;
        while self.bytes.len() - self.taken == unread {
            let left = limit.saturating_sub(since.elapsed());
            let silence = match self.receive(channel, left.clamp(SHORTEST_LOOK, LOOK_EVERY)) {
                Ok(1..) => continue,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => None,
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                    (left <= LOOK_EVERY && last_looks.next().is_none()).then_some(Silence::TimedOut)
                }
                _ => Some(Silence::Ended),
            };
            let from = self.delivered + self.ahead as u64;
            if let Some(found) = self.journal.as_ref().and_then(|journal| journal.read(from)) {
                self.ahead += found.len();
                self.bytes.extend(found);
            } else if let Some(silence) = silence {
                return Err(silence);
            }
        }
        Ok(())
    }
}
