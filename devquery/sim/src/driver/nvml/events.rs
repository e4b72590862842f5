//! Event sets.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use super::{prelude::*, registry::Token};
use crate::{
    driver::device::DeviceId,
    ledger::{Ledger, Occurrence},
};

#[derive(Default)]
pub(super) struct Set {
    /// The registered bits, by the id of the GPU.
    masks: BTreeMap<usize, u64>,
    /// Soonest first.
    coming: VecDeque<Occurrence>,
    /// How many of the host's raised events it has looked at.
    seen: usize,
}

/// What a set has for a thread that waits on it.
enum Next {
    Due(Occurrence),
    /// Nothing before this time, if ever, unless the thread is woken.
    Later(Option<Duration>),
}

impl Set {
    fn register(&mut self, ledger: &Ledger, device: &Device, mask: u64) {
        // What was raised until now must meet the masks as they were.
        self.take_raised(ledger);
        let registered = self.masks.entry(device.id.gpu).or_default();
        let (now, added) = (ledger.age(), mask & !*registered);
        *registered |= mask;
        for event in device.gpu.events.iter().filter(|event| event.kind & added != 0) {
            self.queue(Occurrence::new(event, device.id.gpu, now.saturating_add(event.after)));
        }
    }

    fn take_raised(&mut self, ledger: &Ledger) {
        let raised = ledger.raised_count();
        for event in (self.seen..raised).map(|position| ledger.raised(position)) {
            if self.masks.get(&event.gpu).is_some_and(|mask| mask & event.kind != 0) {
                self.queue(event);
            }
        }
        self.seen = raised;
    }

    fn queue(&mut self, event: Occurrence) {
        let position = self.coming.partition_point(|earlier| earlier.time <= event.time);
        self.coming.insert(position, event);
    }

    /// A GPU that has gone is reported once the events that are due have been delivered.
    fn next(&mut self, sim: &Machine) -> Status<Next> {
        self.take_raised(&sim.client.ledger);
        let now = sim.age();
        if let Some(event) = self.coming.pop_front_if(|event| event.time <= now) {
            return Ok(Next::Due(event));
        }
        for &gpu in self.masks.keys() {
            Handle::of(sim, DeviceId::whole(gpu)).device(sim)?;
        }
        Ok(Next::Later(self.coming.front().map(|event| event.time)))
    }
}

/// `nvmlEventData_t` as far as it went before `_v2` appended the instance ids.
#[repr(C)]
struct ShortData(Handle, u64, u64);

#[repr(C)]
struct Data(ShortData, c_uint, c_uint);

fn wait<T>(sim: &Machine, set: Token, out: Out<T>, ms: c_uint, cut: fn(Data) -> T) -> Status {
    let ledger = &sim.client.ledger;
    let deadline = ledger.age() + Duration::from_millis(ms.into());
    loop {
        let wakeups = ledger.wakeups();
        sim.nvml.check().and(out.check())?;
        // The host may change while the thread sleeps.
        let next = sim.nvml.sets.with(set, |set| set.next(sim.client.machine()))?;
        let until = match next? {
            Next::Due(Occurrence { gpu, kind, data, instance, .. }) => {
                let short = ShortData(Handle::of(sim, DeviceId::whole(gpu)), kind, data);
                return out.write(cut(Data(short, instance.0, instance.1)));
            }
            Next::Later(time) => time.map_or(deadline, |time| time.min(deadline)),
        };
        let now = ledger.age();
        if now >= deadline {
            return Err(nvmlReturn_t::NVML_ERROR_TIMEOUT.into());
        }
        ledger.sleep(wakeups, until.saturating_sub(now));
    }
}

exports! {
    fn nvmlEventSetCreate(sim, set: Out<Token>) -> Status {
        sim.nvml.check()?;
        sim.nvml.sets.create(set)
    }

    fn nvmlEventSetFree(sim, set: Token) -> Status {
        sim.nvml.check()?;
        sim.nvml.sets.free(set)?;
        sim.client.ledger.wake();
        Ok(())
    }

    fn nvmlDeviceGetSupportedEventTypes(sim, handle: Handle, mask: Out<u64>) -> Status {
        mask.write(supported(handle.get(sim)?.event_types)?)
    }

    fn nvmlDeviceRegisterEvents(sim, handle: Handle, mask: u64, set: Token) -> Status {
        let device = handle.device(sim)?;
        supported(device.gpu.event_types.filter(|types| mask & !types == 0))?;
        sim.nvml.sets.with(set, |set| set.register(&sim.client.ledger, device, mask))?;
        // A thread that waits on the set may now have a scripted event to wake for.
        sim.client.ledger.wake();
        Ok(())
    }

    fn nvmlEventSetWait(sim, set: Token, data: Out<ShortData>, ms: c_uint) -> Status {
        wait(sim, set, data, ms, |data| data.0)
    }

    #[since(450)]
    fn nvmlEventSetWait_v2(sim, set: Token, data: Out<Data>, ms: c_uint) -> Status {
        wait(sim, set, data, ms, |data| data)
    }
}
