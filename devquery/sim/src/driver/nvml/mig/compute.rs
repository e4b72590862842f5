//! Listing, creating and destroying compute instances, each of which is a slice of the host.

use std::{ops::Range, ptr};

use super::{
    handles::{ComputeHandle, Instance, InstanceHandle},
    layout::{ComputeProfile, overlap},
    profiles::compute,
};
use crate::{Activity, Gpu, Memory, Mig, Slice, driver::nvml::prelude::*};

fn place_of(slice: &Slice) -> Range<u32> {
    slice.compute_start..slice.compute_start.saturating_add(slice.compute_size())
}

fn placement(place: Range<u32>) -> nvmlComputeInstancePlacement_t {
    nvmlComputeInstancePlacement_t { start: place.start, size: place.end - place.start }
}

/// Refuses a caller who is not root.
fn managed(sim: &Machine, handle: &InstanceHandle, id: u32) -> Status<(Instance, ComputeProfile)> {
    let (profile, _) = compute(sim, handle, id)?;
    sim.check_root()?;
    Ok((handle.get(sim)?, profile))
}

/// The count of slices holds too, since a host file may leave their places out.
fn free_places(gpu: &Gpu, parent: &Instance, profile: &ComputeProfile) -> Vec<Range<u32>> {
    let taken = Vec::from_iter(parent.slices(gpu).map(place_of));
    let left = (parent.profile.slices as usize).saturating_sub(taken.iter().map(Range::len).sum());
    let free = profile.places().filter(|place| !taken.iter().any(|it| overlap(it, place)));
    free.take(left / profile.slices as usize).collect()
}

fn create(
    sim: &Machine,
    parent: &Instance,
    profile: &ComputeProfile,
    is_wanted: impl Fn(&Range<u32>) -> bool,
    created: &Out<ComputeHandle>,
) -> Status {
    created.check()?;
    let id = sim.change_gpu(parent.gpu, |gpu| {
        parent.still_in(gpu)?;
        let place = free_places(gpu, parent, profile).into_iter().find(is_wanted);
        let index = (0..Mig::CAPACITY).find(|&index| gpu.slice(index).is_none());
        let id = (0..).find(|&id| parent.slices(gpu).all(|it| it.compute_instance != id));
        let (Some(place), Some(index), Some(id)) = (place, index, id) else {
            return Err(nvmlReturn_t::NVML_ERROR_INSUFFICIENT_RESOURCES.into());
        };
        let mig = parent.still_in(gpu)?;
        mig.empty_instances.retain(|it| it.id != parent.id);
        mig.slices.push(new_slice(parent, profile, place.start, index, id));
        mig.slices.sort_by_key(|slice| slice.index);
        Ok(id)
    })?;
    created.write(ComputeHandle::of(sim, parent, id))
}

/// The same instance gets the same UUID each time, as it can on a real GPU.
fn new_slice(
    parent: &Instance,
    profile: &ComputeProfile,
    start: u32,
    index: u32,
    id: u32,
) -> Slice {
    let whole = &parent.profile;
    let mark = u32::from_be_bytes([whole.id, parent.id, profile.id + 1, id].map(|it| it as u8));
    let uuid = u128::from_be_bytes(parent.gpu.uuid) ^ u128::from(mark) << 96;
    let hex = format!("{uuid:032x}");
    let groups = [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]];
    Slice {
        index,
        profile: profile.name.clone(),
        uuid: Some(format!("MIG-{}", groups.join("-"))),
        gpu_instance: parent.id,
        compute_instance: id,
        compute_start: start,
        multiprocessors: profile.multiprocessors as u16,
        memory: Memory { total_bytes: whole.mebibytes << 20, reserved_bytes: 0, used_bytes: 0 },
        copy_engines: whole.copy_engines,
        decoders: whole.decoders,
        jpeg_decoders: whole.jpeg,
        bar1: None,
        gpm: Activity::default(),
    }
}

fn describe(sim: &Machine, handle: &ComputeHandle) -> Status<nvmlComputeInstanceInfo_t> {
    let (parent, slice) = handle.get(sim)?;
    let mut profiles = (0..NVML_COMPUTE_INSTANCE_PROFILE_COUNT)
        .filter_map(|kind| ComputeProfile::of(parent.gpu.gpu, &parent.profile, kind));
    Ok(nvmlComputeInstanceInfo_t {
        device: ptr::without_provenance_mut(Handle::of(sim, parent.gpu.id).0),
        gpuInstance: ptr::without_provenance_mut(InstanceHandle::of(sim, parent.gpu, parent.id).0),
        id: slice.compute_instance,
        profileId: supported(profiles.find(|it| it.slices == slice.compute_size()))?.id,
        placement: placement(place_of(slice)),
    })
}

exports! {
    #[since(525)]
    fn nvmlGpuInstanceGetComputeInstancePossiblePlacements(
        sim, handle: InstanceHandle, id: c_uint, places: Array<nvmlComputeInstancePlacement_t>,
        count: Out<c_uint>,
    ) -> Status {
        let (_, profile) = managed(sim, &handle, id)?;
        places.count_or_list(&count, profile.places().map(placement).collect())
    }

    #[since(450)]
    fn nvmlGpuInstanceGetComputeInstanceRemainingCapacity(
        sim, handle: InstanceHandle, id: c_uint, count: Out<c_uint>,
    ) -> Status {
        let (parent, profile) = managed(sim, &handle, id)?;
        count.write(free_places(parent.gpu.gpu, &parent, &profile).len() as u32)
    }

    #[since(450)]
    fn nvmlGpuInstanceCreateComputeInstance(
        sim, handle: InstanceHandle, id: c_uint, created: Out<ComputeHandle>,
    ) -> Status {
        let (parent, profile) = managed(sim, &handle, id)?;
        create(sim, &parent, &profile, |_| true, &created)
    }

    #[since(525)]
    fn nvmlGpuInstanceCreateComputeInstanceWithPlacement(
        sim, handle: InstanceHandle, id: c_uint, place: In<nvmlComputeInstancePlacement_t>,
        created: Out<ComputeHandle>,
    ) -> Status {
        let ((parent, profile), place) = (managed(sim, &handle, id)?, place.read()?);
        let wanted = place.start..place.start.saturating_add(place.size);
        profile.places().find(|place| *place == wanted).ok_or(Refusal::Invalid)?;
        create(sim, &parent, &profile, |place| *place == wanted, &created)
    }

    #[since(450)]
    fn nvmlComputeInstanceDestroy(sim, handle: ComputeHandle) -> Status {
        let (parent, slice) = handle.get(sim)?;
        sim.change_gpu(parent.gpu, |gpu| {
            let now = parent.slices(gpu).find(|it| it.compute_instance == slice.compute_instance);
            let index = now.ok_or(Refusal::Invalid)?.index;
            if gpu.processes.iter().any(|process| process.slice == Some(index)) {
                return Err(nvmlReturn_t::NVML_ERROR_IN_USE.into());
            }
            let is_last = parent.slices(gpu).count() == 1;
            let mig = parent.still_in(gpu)?;
            mig.slices.retain(|it| it.index != index);
            mig.empty_instances.extend(is_last.then(|| slice.instance()));
            Ok(())
        })
    }

    #[since(450)]
    fn nvmlGpuInstanceGetComputeInstances(
        sim, handle: InstanceHandle, id: c_uint, found: Array<ComputeHandle>, count: Out<c_uint>,
    ) -> Status {
        let (parent, profile) = managed(sim, &handle, id)?;
        let slices = parent.slices(parent.gpu.gpu).filter(|it| it.compute_size() == profile.slices);
        // The caller has room for no more, whatever the host file says.
        let ids = slices.take(profile.most as usize).map(|slice| slice.compute_instance);
        found.list_trusting(&count, ids.map(|id| ComputeHandle::of(sim, &parent, id)).collect())
    }

    #[since(450)]
    fn nvmlGpuInstanceGetComputeInstanceById(
        sim, handle: InstanceHandle, id: c_uint, found: Out<ComputeHandle>,
    ) -> Status {
        let parent = handle.get(sim)?;
        sim.check_root().and(found.check())?;
        let slice = parent.slices(parent.gpu.gpu).find(|slice| slice.compute_instance == id);
        slice.ok_or(nvmlReturn_t::NVML_ERROR_NOT_FOUND)?;
        found.write(ComputeHandle::of(sim, &parent, id))
    }

    /// The first version of the struct ends before the placement.
    #[since(450)]
    fn nvmlComputeInstanceGetInfo(sim, handle: ComputeHandle, info: Out<ShortInfo>) -> Status {
        let whole = describe(sim, &handle)?;
        info.write(ShortInfo(whole.device, whole.gpuInstance, whole.id, whole.profileId))
    }

    #[since(460)]
    fn nvmlComputeInstanceGetInfo_v2(
        sim, handle: ComputeHandle, info: Out<nvmlComputeInstanceInfo_t>,
    ) -> Status {
        info.write(describe(sim, &handle)?)
    }
}

#[repr(C)]
struct ShortInfo(nvmlDevice_t, nvmlGpuInstance_t, c_uint, c_uint);
