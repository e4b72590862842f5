//! Finding devices, and their attributes.

use super::prelude::*;
use crate::driver::{SYMBOLS as ALL_SYMBOLS, cuda::Ordinal};

/// Starts libcuda on first use, through a `cuInit` that is counted and can be faulted.
fn start(sim: &Machine) -> Status<&[&'static Device]> {
    if sim.cuda_version() / 1000 < runtime_version(sim) / 1000 {
        return Err(cudaError::cudaErrorInsufficientDriver.into());
    }
    if !sim.cuda.is_decided() {
        let slot = ALL_SYMBOLS.partition_point(|symbol| symbol.name < "cuInit");
        if let Some(code) = sim.record(slot, None) {
            sim.cuda.fail(Refusal::Code(code));
        }
    }
    sim.cuda.start(sim)
}

/// An ordinal given to the runtime, which needs no `cuInit` first.
#[repr(transparent)]
pub(super) struct RuntimeOrdinal(Ordinal);

impl RuntimeOrdinal {
    pub(super) fn device<'a>(&self, sim: &'a Machine) -> Status<&'a Device> {
        start(sim)?;
        self.0.device(sim)
    }
}

impl Argument for RuntimeOrdinal {
    fn gpu(&self, sim: &Machine) -> Option<usize> {
        start(sim).ok()?;
        self.0.gpu(sim)
    }
}

exports! {
    fn cudaGetDeviceCount(sim, count: Out<c_int>) -> Status {
        count.write(garble::count(start(sim)?.len()) as c_int)
    }

    fn cudaDeviceGetPCIBusId(sim, bus_id: Buffer, size: c_int, device: RuntimeOrdinal) -> Status {
        bus_id.write_cut(device.device(sim)?.address.bus_id(4), size)
    }

    fn cudaDeviceGetByPCIBusId(sim, device: Out<Ordinal>, bus_id: BusId) -> Status {
        start(sim)?;
        device.write(Ordinal::at(sim, &bus_id)?)
    }

    /// The runtime's attributes have the numbers of the driver's.
    fn cudaDeviceGetAttribute(
        sim, value: Out<c_int>, id: c_uint, device: RuntimeOrdinal,
    ) -> Status {
        let version = sim.cuda_version().min(runtime_version(sim));
        value.write(device.device(sim)?.attributes.get(id, version).ok_or(Refusal::Invalid)?)
    }
}
