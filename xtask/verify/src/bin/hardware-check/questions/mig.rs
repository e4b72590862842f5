//! Whose UUID each of CUDA's calls gives for a MIG slice.

#![allow(unsafe_code)]

use devquery::Inventory;
use devquery::cuda::{Driver, sys};
use devquery::cudart::Runtime;

use super::Facts;
use crate::checks::label_of;
use crate::outcome::{Attempt, Stop};
use crate::probe::Probe;
use crate::runner::Turn;

const CALLS: [&str; 3] = ["cuDeviceGetUuid_v2", "cuDeviceGetUuid", "cudaDeviceProp.uuid"];

/// What each of [`CALLS`] gives for one device.
type Uuids = [Option<[u8; 16]>; 3];

pub(super) fn require_slices(host: &Inventory) -> Attempt<()> {
    match host.visible().iter().any(|device| device.is_mig_slice()) {
        true => Ok(()),
        false => Err(Stop::absent("CUDA lists no MIG slice")),
    }
}

pub(super) fn observe(turn: Turn<'_>, host: &Inventory) -> Attempt<Facts> {
    require_slices(host)?;
    let devices: Vec<Uuids> = turn.ask(Probe::MigUuids)?;
    let describe = |(ordinal, uuids): (usize, Uuids)| {
        let answers = CALLS.iter().zip(uuids).map(|(call, bytes)| match bytes {
            Some(bytes) => format!("{call} names {}", label_of(host, &bytes)),
            None => format!("{call} is not available"),
        });
        format!("cuda:{ordinal}: {}", Vec::from_iter(answers).join("; "))
    };
    Ok(devices.into_iter().enumerate().map(describe).collect())
}

pub(crate) fn probe() -> Attempt<Vec<Uuids>> {
    let (cuda, runtime) = (Driver::load()?.init()?, Runtime::load());
    let table = cuda.driver().raw();
    let read = |call: &dyn Fn(*mut sys::CUuuid) -> Option<sys::CUresult>| {
        let mut uuid = sys::CUuuid { bytes: [0; 16] };
        let code = call(&mut uuid)?;
        (code == sys::CUresult::CUDA_SUCCESS).then(|| uuid.bytes.map(|byte| byte.to_ne_bytes()[0]))
    };
    let devices = cuda.devices()?.into_iter().map(|device| {
        let properties =
            runtime.iter().find_map(|runtime| runtime.properties(device.ordinal()).ok());
        [
            // SAFETY: the call writes one `CUuuid`, and CUDA gave the device.
            read(&|uuid| unsafe { table.cuDeviceGetUuid_v2(uuid, device.raw()) }.ok()),
            // SAFETY: as above.
            read(&|uuid| unsafe { table.cuDeviceGetUuid(uuid, device.raw()) }.ok()),
            properties.and_then(|properties| Some(*properties.uuid.get()?.as_bytes())),
        ]
    });
    Ok(devices.collect())
}
