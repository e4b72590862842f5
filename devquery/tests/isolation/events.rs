//! Events through a poller.

use std::thread;
use std::time::{Duration, Instant};

use devquery::nvml::{EventKind, Xid};
use devquery::{Metric, Mode, Poller, Reason};
use devquery_sim::{Event, Fault, Host, Sim};

use crate::modes::query;

const PATIENCE: Duration = Duration::from_secs(60);
const TEMPERATURE: &str = "nvmlDeviceGetTemperature*";

fn poller(sim: &Sim, mode: Mode) -> Poller {
    let query = query(sim, mode).timeout(Duration::from_secs(1)).metrics([Metric::Temperature]);
    query.events().poller().unwrap()
}

/// The numbers of the Xids up to and with `last`.
fn xids_through(poller: &mut Poller, last: u64) -> Vec<u64> {
    let mut xids = Vec::new();
    while !xids.contains(&last) {
        let events = poller.events(PATIENCE);
        assert!(!events.is_empty(), "only {xids:?} came");
        xids.extend(events.iter().map(|event| event.xid.unwrap().0));
    }
    xids
}

tests! {
    fn events_come_with_no_sample_and_each_once() {
        for mode in [Mode::Default, Mode::Isolated] {
            let sim = Host::named("h100x4").stage();
            let mut poller = poller(&sim, mode);
            for (raised, kind, xid) in [
                (Event::xid(79), EventKind::Xid, Some(Xid(79))),
                (Event::new(0x1), EventKind::SingleBitEcc, None),
                (Event::new(0x2), EventKind::DoubleBitEcc, None),
            ] {
                sim.raise(2, raised);
                let [event] = &poller.events(PATIENCE)[..] else { panic!("there is not one event") };
                assert_eq!((event.kind, event.xid), (kind, xid));
                assert_eq!(event.uuid.to_string(), sim.host().gpus[2].uuid);
            }
            // Equal events are each an event, and a sample neither takes nor repeats them.
            for _ in 0..2000 {
                sim.raise(0, Event::xid(13));
            }
            poller.sample();
            sim.raise(0, Event::xid(31));
            assert_eq!(xids_through(&mut poller, 31).len(), 2001);
            poller.sample();
            assert_eq!(poller.events(Duration::from_millis(50)), []);
        }
    }

    fn no_event_is_lost_or_repeated_while_a_hung_helper_is_replaced() {
        let sim = Host::named("h100x4").fault(Fault::on(TEMPERATURE).gpu(1).hang().times(1)).stage();
        let mut poller = poller(&sim, Mode::Isolated);
        let mut last = 1000;
        thread::scope(|scope| {
            let sampling = scope.spawn(|| poller.sample().gpus[1].metrics.get(Metric::Temperature).reason());
            // The hung GPU has events too, as one that falls off the bus does.
            while !sampling.is_finished() {
                last += 1;
                sim.raise(last as usize % 4, Event::xid(last));
                thread::sleep(Duration::from_millis(1));
            }
            assert_eq!(sampling.join().unwrap(), Some(Reason::TimedOut));
        });
        let (mut xids, began) = (Vec::new(), Instant::now());
        while poller.sample().gpus[1].metrics.get(Metric::Temperature).get().is_none() {
            assert!(began.elapsed() < PATIENCE);
            xids.extend(poller.events(Duration::from_millis(50)).iter().map(|event| event.xid.unwrap().0));
        }
        for gpu in 0..4 {
            last += 1;
            sim.raise(gpu, Event::xid(last));
            xids.extend(xids_through(&mut poller, last));
        }
        xids.sort_unstable();
        assert_eq!(xids, Vec::from_iter(1001..=last));
    }

    fn a_query_that_asks_for_no_events_registers_for_none() {
        let sim = Host::named("h100x4").stage();
        query(&sim, Mode::Isolated).poller().unwrap().sample();
        assert_eq!(query(&sim, Mode::Isolated).events().run().problems, []);
        assert_eq!(sim.calls("nvmlEventSetCreate"), 0);
    }
}
