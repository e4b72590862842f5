//! Listing, creating and destroying GPU instances.

use std::ptr;

use super::{
    handles::{InstanceHandle, profile_of},
    layout::{Profile, place_of},
    profiles::with_id,
};
use crate::{GpuInstance, Mig, driver::nvml::prelude::*};

fn placement(id: u32) -> nvmlGpuInstancePlacement_t {
    let place = place_of(id);
    nvmlGpuInstancePlacement_t { start: place.start, size: place.end - place.start }
}

fn placements(sim: &Machine, handle: &Handle, id: u32) -> Status<Vec<nvmlGpuInstancePlacement_t>> {
    let profile = with_id(handle.device(sim)?, id)?;
    sim.check_root()?;
    Ok(profile.ids().map(placement).collect())
}

/// Refuses a GPU with MIG off, and a caller who is not root.
fn managed(sim: &Machine, handle: &Handle) -> Status<(&'static Device, &'static Mig)> {
    let gpu = handle.device(sim)?;
    let mig = supported(gpu.gpu.mig.as_ref())?;
    sim.check_root()?;
    Ok((gpu, mig))
}

/// Takes the last free place that `is_wanted`, which leaves the most room for others.
fn create(
    sim: &Machine,
    gpu: &Device,
    profile: &Profile,
    is_wanted: impl Fn(&u32) -> bool,
    created: &Out<InstanceHandle>,
) -> Status {
    created.check()?;
    let id = sim.change_gpu(gpu, |gpu| {
        let mig = supported(gpu.mig.as_mut())?;
        let id = profile.free_ids(mig).into_iter().rfind(is_wanted);
        let id = id.ok_or(nvmlReturn_t::NVML_ERROR_INSUFFICIENT_RESOURCES)?;
        mig.empty_instances.push(GpuInstance::new(id, profile.name));
        Ok(id)
    })?;
    created.write(InstanceHandle::of(sim, gpu, id))
}

exports! {
    #[since(450)]
    fn nvmlDeviceGetGpuInstancePossiblePlacements(
        sim, handle: Handle, id: c_uint, places: Array<nvmlGpuInstancePlacement_t>,
        count: Out<c_uint>,
    ) -> Status {
        places.list_trusting(&count, placements(sim, &handle, id)?)
    }

    #[since(470)]
    fn nvmlDeviceGetGpuInstancePossiblePlacements_v2(
        sim, handle: Handle, id: c_uint, places: Array<nvmlGpuInstancePlacement_t>,
        count: Out<c_uint>,
    ) -> Status {
        places.count_or_list(&count, placements(sim, &handle, id)?)
    }

    #[since(450)]
    fn nvmlDeviceGetGpuInstanceRemainingCapacity(
        sim, handle: Handle, id: c_uint, count: Out<c_uint>,
    ) -> Status {
        let (gpu, mig) = managed(sim, &handle)?;
        let profile = with_id(gpu, id)?;
        count.write(profile.most.min(profile.free_ids(mig).len() as u32))
    }

    #[since(450)]
    fn nvmlDeviceCreateGpuInstance(
        sim, handle: Handle, id: c_uint, created: Out<InstanceHandle>,
    ) -> Status {
        let (gpu, _) = managed(sim, &handle)?;
        create(sim, gpu, &with_id(gpu, id)?, |_| true, &created)
    }

    #[since(460)]
    fn nvmlDeviceCreateGpuInstanceWithPlacement(
        sim, handle: Handle, id: c_uint, place: In<nvmlGpuInstancePlacement_t>,
        created: Out<InstanceHandle>,
    ) -> Status {
        let (gpu, _) = managed(sim, &handle)?;
        let (profile, place) = (with_id(gpu, id)?, place.read()?);
        let place = place.start..place.start.saturating_add(place.size);
        let wanted = profile.ids().find(|&id| place_of(id) == place).ok_or(Refusal::Invalid)?;
        create(sim, gpu, &profile, |&id| id == wanted, &created)
    }

    #[since(450)]
    fn nvmlGpuInstanceDestroy(sim, handle: InstanceHandle) -> Status {
        let instance = handle.get(sim)?;
        sim.change_gpu(instance.gpu, |gpu| {
            if instance.slices(gpu).next().is_some() {
                return Err(nvmlReturn_t::NVML_ERROR_IN_USE.into());
            }
            instance.still_in(gpu)?.empty_instances.retain(|it| it.id != instance.id);
            Ok(())
        })
    }

    #[since(450)]
    fn nvmlDeviceGetGpuInstances(
        sim, handle: Handle, id: c_uint, found: Array<InstanceHandle>, count: Out<c_uint>,
    ) -> Status {
        let (gpu, mig) = managed(sim, &handle)?;
        let profile = with_id(gpu, id)?;
        let instances = mig.instances().into_iter().filter(|it| it.profile == profile.name);
        // The caller has room for no more, whatever the host file says.
        let instances = instances.take(profile.most as usize);
        found.list_trusting(&count, instances.map(|it| InstanceHandle::of(sim, gpu, it.id)).collect())
    }

    #[since(450)]
    fn nvmlDeviceGetGpuInstanceById(
        sim, handle: Handle, id: c_uint, found: Out<InstanceHandle>,
    ) -> Status {
        let (gpu, _) = managed(sim, &handle)?;
        found.check()?;
        profile_of(gpu.gpu, id).ok_or(nvmlReturn_t::NVML_ERROR_NOT_FOUND)?;
        found.write(InstanceHandle::of(sim, gpu, id))
    }

    #[since(450)]
    fn nvmlGpuInstanceGetInfo(sim, handle: InstanceHandle, info: Out<nvmlGpuInstanceInfo_t>) -> Status {
        let instance = handle.get(sim)?;
        info.write(nvmlGpuInstanceInfo_t {
            device: ptr::without_provenance_mut(Handle::of(sim, instance.gpu.id).0),
            id: instance.id,
            profileId: instance.profile.id,
            placement: placement(instance.id),
        })
    }
}
