//! How a setter changes the host, for every process.

use std::io;

use nvml_sys::nvmlReturn_t;

use super::{
    device::Device,
    export::{Refusal, Status},
    machine::Machine,
};
use crate::{
    Gpu, Host,
    revision::Revision,
    store::{self, Writer},
};

impl Machine {
    /// Refuses an [unprivileged](Host::unprivileged) caller.
    pub(super) fn check_root(&self) -> Status {
        if self.host.unprivileged {
            return Err(nvmlReturn_t::NVML_ERROR_NO_PERMISSION.into());
        }
        Ok(())
    }

    /// Lets root edit a GPU as it is now, which may be newer than `device`. If `edit` refuses,
    /// nothing changes.
    ///
    /// `self` goes on describing the old host; `self.client.machine()` has the new one.
    pub(super) fn change_gpu<T>(
        &self,
        device: &Device,
        edit: impl FnOnce(&mut Gpu) -> Status<T>,
    ) -> Status<T> {
        self.change(|newest, host| {
            let position = newest.gpu_ids.current.iter().position(|&id| id == device.id.gpu);
            edit(&mut host.gpus[position.ok_or(nvmlReturn_t::NVML_ERROR_GPU_IS_LOST)?])
        })
    }

    /// Lets root edit the host of the newest revision. sysfs and procfs do not follow.
    pub(super) fn change<T>(
        &self,
        edit: impl FnOnce(&Revision, &mut Host) -> Status<T>,
    ) -> Status<T> {
        self.check_root()?;
        let (folder, ledger) = (&self.client.folder, &self.client.ledger);
        let writer = Writer::lock(folder).map_err(failure)?;
        let newest = store::read(folder).map_err(failure)?;
        let mut host = newest.given_host();
        let outcome = edit(&newest, &mut host)?;
        host.check().map_err(failure)?;
        let revision = newest.next(&host, ledger.age()).map_err(failure)?;
        writer.write(&revision).map_err(failure)?;
        ledger.announce(revision.number);
        Ok(outcome)
    }
}

/// Only root and the user who staged the host may write it, and any other is refused as by a driver.
/// The rest are the simulator's own failures, whose causes no result code can tell.
fn failure(error: anyhow::Error) -> Refusal {
    if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::PermissionDenied) {
        return nvmlReturn_t::NVML_ERROR_NO_PERMISSION.into();
    }
    eprintln!("devquery-sim: cannot change the host: {error:#}");
    nvmlReturn_t::NVML_ERROR_UNKNOWN.into()
}
