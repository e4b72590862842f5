//! One revision of a staged host, in one process.

use std::{sync::atomic::Ordering::Relaxed, time::Duration};

use anyhow::Result;

use super::{
    Library, SYMBOLS,
    client::Client,
    cuda,
    device::{Device, DeviceId},
    export::{Argument, Refusal, Status},
    garble, misbehave, nvml,
    overlap::Visit,
    pointer::Text,
    stub,
};
use crate::{Host, host::PciAddress, ledger::Cursor, revision::Revision};

/// The host as a call sees it, from its start to its end.
pub(super) struct Machine {
    pub client: &'static Client,
    pub revision: &'static Revision,
    pub host: &'static Host,
    /// The GPUs, in the host's order.
    pub devices: &'static [Device],
    pub slices: &'static [Device],
    pub cuda: &'static cuda::State,
    pub nvml: &'static nvml::State,
    /// Whether the host is patterned or has answers, so that calls of NVML are looked into.
    pub is_traced: bool,
    /// By [`Library`], or 0 for one that this process has never seen.
    versions: [u32; Library::ALL.len()],
}

impl Machine {
    pub(super) fn new(
        client: &'static Client,
        revision: &'static Revision,
        previous: Option<&Self>,
    ) -> Result<Self> {
        let host = &revision.host;
        let (devices, slices) = Device::all(revision)?.leak().split_at(host.gpus.len());
        // A library that is loaded goes on working after its file is removed.
        let versions = Library::ALL.map(|library| {
            library.version(host).or(previous.map(|machine| machine.version(library))).unwrap_or(0)
        });
        let (cuda, nvml) = (&client.cuda, &client.nvml);
        let is_traced = host.patterned || host.all_answers().next().is_some();
        Ok(Self { client, revision, host, devices, slices, cuda, nvml, is_traced, versions })
    }

    /// The GPU or slice with this id, unless it has gone.
    pub(super) fn find(&self, id: DeviceId) -> Option<&'static Device> {
        self.all().find(|device| device.id == id)
    }

    /// What has become of a device of any revision, unless it has gone.
    pub(super) fn updated(&self, device: &'static Device) -> Option<&'static Device> {
        if device.revision == self.revision.number { Some(device) } else { self.find(device.id) }
    }

    /// The GPUs, and then their slices.
    pub(super) fn all(&self) -> impl Iterator<Item = &'static Device> + use<> {
        self.devices.iter().chain(self.slices)
    }

    /// The MIG devices of one GPU.
    pub(super) fn slices_of(&self, gpu: &Device) -> impl Iterator<Item = &'static Device> + use<> {
        let index = gpu.index;
        self.slices.iter().filter(move |slice| slice.index == index)
    }

    /// See [`Library::version`]. It is 0 without that library.
    pub(super) fn version(&self, library: Library) -> u32 {
        self.versions[library as usize]
    }

    /// The version of libcuda, or 0 without one.
    pub(super) fn cuda_version(&self) -> u32 {
        self.version(Library::Cuda)
    }

    /// The driver branch, or 0 without NVML.
    pub(super) fn branch(&self) -> u32 {
        self.version(Library::Nvml)
    }

    pub(super) fn is_stub(&self) -> bool {
        self.host.driver.as_ref().is_some_and(|driver| driver.stub)
    }

    /// The time since staging.
    pub(super) fn age(&self) -> Duration {
        self.client.ledger.age()
    }

    /// Counts a read of something scripted, and gives the number of those before it.
    pub(super) fn advance(&self, device: &Device, cursor: Cursor) -> u64 {
        self.client.ledger.cursor(device.id.gpu, cursor).fetch_add(1, Relaxed)
    }

    pub(super) fn count_ambiguous_field(&self) {
        self.client.ledger.ambiguous_fields().fetch_add(1, Relaxed);
    }

    /// Counts a call that overlaps another of its kind. The result must last as long as the call.
    pub(super) fn enter(&self, slot: usize) -> Option<Visit<'_>> {
        let visit = self.client.inside.enter(SYMBOLS[slot].name)?;
        self.client.ledger.overlaps().fetch_add(visit.overlaps.into(), Relaxed);
        Some(visit)
    }

    /// Counts a call and acts out the faults that are due. Returns the first code among them.
    pub(super) fn record(&self, slot: usize, gpu: Option<usize>) -> Option<u32> {
        self.client.ledger.calls(slot, gpu).fetch_add(1, Relaxed);
        garble::clear();
        if self.is_stub() {
            return stub::answer(SYMBOLS[slot]);
        }
        if self.client.ledger.healed().load(Relaxed) != 0 {
            return None;
        }
        let mut code = self.client.ledger.injected(slot, gpu);
        for (fault, &id) in self.host.faults.iter().zip(&self.revision.fault_ids.current) {
            let matches = self.client.ledger.fault_matches(id);
            if fault.matches(SYMBOLS[slot].name, gpu) && fault.is_due(matches.fetch_add(1, Relaxed))
            {
                misbehave::act(fault);
                garble::add(fault);
                code = code.or(fault.code);
            }
        }
        code
    }
}

/// A PCI address as an argument.
#[repr(transparent)]
pub(super) struct BusId(Text);

impl BusId {
    pub(super) fn address(&self) -> Status<PciAddress> {
        PciAddress::parse(self.0.read()?).ok_or(Refusal::Invalid)
    }
}

impl Argument for BusId {
    fn gpu(&self, machine: &Machine) -> Option<usize> {
        let address = self.address().ok()?;
        machine.devices.iter().position(|device| device.address == address)
    }
}
