//! What the libraries hand out: GPUs and their MIG devices.

use anyhow::Result;
use nvml_sys::nvmlReturn_t;

use super::export::Status;
use crate::{
    Driver, Gpu, Memory, PciDevice, Slice,
    host::{Attributes, PciAddress},
    revision::Revision,
};

/// The first driver branch whose MIG devices have UUIDs of their own.
const OWN_MIG_UUIDS: u32 = 470;

/// Names a GPU or a slice in every [`Revision`] that has it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct DeviceId {
    pub gpu: usize,
    pub slice: Option<usize>,
}

impl DeviceId {
    pub(super) fn whole(gpu: usize) -> Self {
        Self { gpu, slice: None }
    }
}

/// A [`Gpu`] or one of its [`Slice`]s, with its text parsed.
pub(super) struct Device {
    pub id: DeviceId,
    /// The number of the revision that this describes.
    pub revision: u64,
    /// The position of the GPU in that revision's host.
    pub index: usize,
    pub gpu: &'static Gpu,
    pub slice: Option<&'static Slice>,
    pub name: String,
    pub address: PciAddress,
    /// The bridges from the root port down, and then the GPU.
    pub path: Vec<PciAddress>,
    pub uuid: [u8; 16],
    /// The UUID of the whole GPU.
    pub gpu_uuid: [u8; 16],
    /// The UUID as NVML prints it.
    pub uuid_text: String,
    /// A slice's `MIG-GPU-<parent>/<gi>/<ci>`.
    pub old_uuid_text: Option<String>,
    pub memory: Option<Memory>,
    pub cuda_memory_bytes: u64,
    pub attributes: Attributes,
}

impl Device {
    /// The GPUs in the host's order, and then all slices.
    pub(super) fn all(revision: &'static Revision) -> Result<Vec<Self>> {
        let branch = revision.host.driver.as_ref().and_then(Driver::branch);
        let gpus = revision.host.gpus.iter().enumerate();
        let slices = gpus.clone().flat_map(|(index, gpu)| {
            let slices = gpu.slices().iter().zip(&revision.gpus[index].slice_ids.current);
            slices.map(move |(slice, &id)| Self::whole(revision, index)?.part(slice, id, branch))
        });
        gpus.map(|(index, _)| Self::whole(revision, index)).chain(slices).collect()
    }

    fn whole(revision: &'static Revision, index: usize) -> Result<Self> {
        let gpu = &revision.host.gpus[index];
        let uuid = gpu.uuid_bytes()?;
        Ok(Self {
            id: DeviceId::whole(revision.gpu_ids.current[index]),
            revision: revision.number,
            index,
            gpu,
            slice: None,
            name: gpu.name.clone(),
            address: gpu.address()?,
            path: PciDevice::from(gpu).path()?,
            uuid,
            gpu_uuid: uuid,
            uuid_text: gpu.uuid.clone(),
            old_uuid_text: None,
            memory: gpu.memory,
            cuda_memory_bytes: gpu.cuda_memory_bytes,
            attributes: Attributes::of(gpu)?,
        })
    }

    fn part(self, slice: &'static Slice, id: usize, branch: Option<u32>) -> Result<Self> {
        let old =
            format!("MIG-{}/{}/{}", self.uuid_text, slice.gpu_instance, slice.compute_instance);
        let own = slice.uuid.clone().filter(|_| branch >= Some(OWN_MIG_UUIDS));
        Ok(Self {
            id: DeviceId { slice: Some(id), ..self.id },
            slice: Some(slice),
            name: format!("{} MIG {}", self.name, slice.profile),
            uuid: slice.uuid_bytes()?.unwrap_or(self.uuid),
            uuid_text: own.unwrap_or_else(|| old.clone()),
            old_uuid_text: Some(old),
            memory: Some(slice.memory),
            cuda_memory_bytes: slice.memory.total_bytes,
            attributes: self.attributes.with_multiprocessors(slice.multiprocessors),
            ..self
        })
    }

    /// Whether `text` is its UUID, in either form.
    pub(super) fn has_uuid(&self, text: &str) -> bool {
        let mut forms = self.old_uuid_text.iter().chain([&self.uuid_text]);
        forms.any(|form| form.get(..4) == text.get(..4) && form.eq_ignore_ascii_case(text))
    }

    /// Refuses the memory and processes of a whole GPU in MIG mode to an unprivileged user.
    pub(super) fn check_permission(&self) -> Status {
        if self.slice.is_none() && self.gpu.mig.as_ref().is_some_and(|mig| mig.deny_parent_memory) {
            return Err(nvmlReturn_t::NVML_ERROR_NO_PERMISSION.into());
        }
        Ok(())
    }
}
