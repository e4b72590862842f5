//! The helper's side.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, process};

use super::message::Message;
use super::{FLAG, VERSION, channel, journal};
use crate::base::announce;
use crate::collect::{Collector, Record, Sink};
use crate::locate::Locations;

/// Set only in a helper, where every driver call announces itself.
static PARENT: OnceLock<Mutex<Outbox>> = OnceLock::new();

thread_local! {
    /// The other threads wait for events, and their calls are under no deadline.
    static ANSWERS_TASKS: Cell<bool> = const { Cell::new(false) };
}

/// Whether this executable can be its own helper.
pub(super) static OPTED_IN: AtomicBool = AtomicBool::new(false);

/// Lets this executable be its own helper for [`Mode::Isolated`](crate::Mode::Isolated). Call it
/// first in `main`: in a helper it does not return.
///
/// ```standalone_crate
/// fn main() {
///     devquery::run_helper_if_asked();
///     let inventory = devquery::Query::new().mode(devquery::Mode::Isolated).run();
///     println!("{:?}", inventory.count());
/// }
/// ```
#[allow(clippy::needless_doctest_main)]
pub fn run_helper_if_asked() {
    if env::args_os().nth(1).is_some_and(|argument| argument == FLAG) {
        channel::end_with_parent();
        process::exit(i32::from(serve().is_err()));
    }
    OPTED_IN.store(true, Ordering::Relaxed);
}

/// Answers tasks until the parent has no more.
pub(super) fn serve() -> io::Result<()> {
    let (tasks, stream) = channel::connect()?;
    let journal = journal::Writer::open();
    PARENT.get_or_init(|| Mutex::new(Outbox { stream, journal, unsent: Vec::new(), sent: 0 }));
    ANSWERS_TASKS.set(true);
    announce::listen(tell_of_call);
    post(&Message::Hello(VERSION), Outbox::secure);
    // The paths come through the environment, which a setuid helper knows to ignore.
    let mut collector = Collector::new(Locations::from_env(), |sighting| {
        post(&Message::Event(sighting), Outbox::send)
    });
    let (mut tasks, mut line) = (BufReader::new(tasks), String::new());
    while tasks.read_line(&mut line)? > 0 {
        // A record can wait for the next other message, which comes before anything can hang.
        let mut keep = |record: Record<'_>| post(&Message::Record(record), |_| {});
        collector.answer(&serde_json::from_str(&line)?, &mut Sink(&mut keep));
        line.clear();
        post(&Message::Done, if tasks.buffer().is_empty() { Outbox::send } else { Outbox::secure });
    }
    Ok(())
}

fn tell_of_call(function: &'static str) {
    if ANSWERS_TASKS.get() {
        post(&Message::Calling(function), Outbox::secure);
    }
}

fn post(message: &Message<'_>, then: fn(&mut Outbox)) {
    let Some(outbox) = PARENT.get() else { return };
    let mut outbox = outbox.lock().unwrap_or_else(PoisonError::into_inner);
    message.write(&mut outbox.unsent);
    then(&mut outbox);
}

struct Outbox {
    stream: Box<dyn Write + Send>,
    journal: Option<journal::Writer>,
    unsent: Vec<u8>,
    /// How many bytes have gone down the stream.
    sent: u64,
}

impl Outbox {
    /// Puts every message where the parent finds it, whatever becomes of this process.
    fn secure(&mut self) {
        if !self.journal.as_mut().is_some_and(|journal| journal.record(self.sent, &self.unsent)) {
            self.send();
        }
    }

    fn send(&mut self) {
        // A parent that has gone shows as the end of the tasks.
        let _ = self.stream.write_all(&self.unsent).and_then(|()| self.stream.flush());
        self.sent += self.unsent.len() as u64;
        self.unsent.clear();
    }
}
