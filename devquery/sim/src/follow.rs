//! Applies a host file again whenever it is saved.

use std::{
    fs,
    path::Path,
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::Duration,
};

use anyhow::{Result, anyhow};
use devquery_sim::{Host, Sim};

/// Reading by name at intervals also follows editors that replace the file, and links.
const INTERVAL: Duration = Duration::from_millis(50);

/// Runs until the sender of `stop` is dropped.
pub(crate) fn run(sim: &Sim, path: &Path, stop: Receiver<()>) {
    let (mut previous, mut handled) = (None, None);
    while stop.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
        let text = fs::read_to_string(path).map_err(|error| error.to_string());
        // Half of a file can be a valid host, so the text must be the same twice in a row.
        if previous.as_ref() == Some(&text) && handled != previous {
            if let Err(error) = apply(sim, &text) {
                eprintln!("devquery-sim: ignoring the host file {path:?}: {error:#}");
            }
            handled = previous;
        }
        previous = Some(text);
    }
}

fn apply(sim: &Sim, text: &Result<String, String>) -> Result<()> {
    let text = text.as_ref().map_err(|error| anyhow!("{error}"))?;
    sim.try_change(&Host::parse(text)?)
}
