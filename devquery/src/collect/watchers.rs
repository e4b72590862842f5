//! A thread for each GPU, which waits for its Xids and ECC errors.
//!
//! Each has an event set of its own, so one GPU's failure ends no other's wait. They go on while
//! the collector's own thread is stuck in a call, which is when an Xid is most likely.

use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

use super::Sighting;
use crate::base::{Error, ErrorKind, Reason, Result, Uuid};
use crate::model::Event;
use crate::nvml::{Device, EventKind, Events};

const KINDS: [EventKind; 3] = [EventKind::Xid, EventKind::SingleBitEcc, EventKind::DoubleBitEcc];

/// How long one wait lasts. Nothing else interrupts it, so ending a watcher can take this long.
const WAIT: Duration = Duration::from_millis(500);

/// Where events go.
pub(super) type Report = Arc<dyn Fn(Sighting) + Send + Sync>;

pub(super) struct Watchers {
    report: Report,
    /// A GPU that has no events has no thread.
    threads: Vec<(Uuid, Option<JoinHandle<()>>)>,
    stop: Arc<AtomicBool>,
}

impl Watchers {
    pub(super) fn new(report: Report) -> Self {
        Self { report, threads: Vec::new(), stop: Arc::default() }
    }

    /// Starts watching a GPU, unless that is done already.
    pub(super) fn watch(&mut self, gpu: &Device, uuid: Uuid) -> Result<()> {
        if self.threads.iter().any(|&(watched, _)| watched == uuid) {
            return Ok(());
        }
        let watched_since = SystemTime::now();
        let thread = match gpu.nvml().events(slice::from_ref(gpu), &KINDS) {
            Ok(events) => Some(self.spawn(events, uuid, watched_since)?),
            Err(error) if Reason::from(error.kind()).is_failure() => return Err(error),
            Err(_) => None,
        };
        self.threads.push((uuid, thread));
        Ok(())
    }

    fn spawn(
        &self,
        mut events: Events,
        uuid: Uuid,
        watched_since: SystemTime,
    ) -> Result<JoinHandle<()>> {
        let (report, stop) = (Arc::clone(&self.report), Arc::clone(&self.stop));
        let watch = move || loop {
            // What the driver has queued is still passed on after the order to stop.
            let is_stopping = stop.load(Ordering::Relaxed);
            match events.wait(if is_stopping { Duration::ZERO } else { WAIT }) {
                Ok(Some(seen)) => {
                    let event = Event {
                        time: SystemTime::now(),
                        uuid,
                        kind: seen.kind,
                        xid: seen.xid,
                        gpu_instance_id: seen.gpu_instance_id,
                        compute_instance_id: seen.compute_instance_id,
                    };
                    report(Sighting { event, watched_since });
                }
                _ if is_stopping => return,
                Ok(None) => {}
                // A lost GPU fails each wait at once, and its samples say so.
                Err(_) => thread::sleep(WAIT),
            }
        };
        thread::Builder::new().name("devquery-events".into()).spawn(watch).map_err(|error| {
            let detail = format_args!("cannot start a thread to wait for events: {error}");
            Error::new(ErrorKind::OutOfResources, detail)
        })
    }

    /// Ends every watcher, and so frees its hold on NVML.
    pub(super) fn stop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        for thread in self.threads.drain(..).filter_map(|(_, thread)| thread) {
            let _ = thread.join();
        }
        self.stop.store(false, Ordering::Relaxed);
    }
}

impl Drop for Watchers {
    fn drop(&mut self) {
        self.stop();
    }
}
