//! Describing profiles, in each version of their structs.

use super::{
    handles::InstanceHandle,
    layout::{ComputeProfile, Profile, profiles},
};
use crate::driver::nvml::prelude::*;

/// The first driver branch that takes version 3 of both structs.
const VERSION_3: u32 = 545;

/// The GPU's profile with this id.
pub(super) fn with_id(gpu: &Device, id: u32) -> Status<Profile> {
    supported(profiles(gpu.gpu).next())?;
    profiles(gpu.gpu).find(|profile| profile.id == id).ok_or(Refusal::Invalid)
}

fn of_kind(gpu: &Device, kind: u32) -> Status<Profile> {
    if kind >= NVML_GPU_INSTANCE_PROFILE_COUNT {
        return Err(Refusal::Invalid);
    }
    supported(profiles(gpu.gpu).find(|profile| profile.kind == kind))
}

/// A compute instance's profile, and that of its GPU instance.
pub(super) fn compute(
    sim: &Machine,
    handle: &InstanceHandle,
    kind: u32,
) -> Status<(ComputeProfile, Profile)> {
    let instance = handle.get(sim)?;
    if kind >= NVML_COMPUTE_INSTANCE_PROFILE_COUNT {
        return Err(Refusal::Invalid);
    }
    Ok((
        supported(ComputeProfile::of(instance.gpu.gpu, &instance.profile, kind))?,
        instance.profile,
    ))
}

fn check_engines(kind: u32) -> Status {
    (kind == NVML_COMPUTE_INSTANCE_ENGINE_PROFILE_SHARED).then_some(()).ok_or(Refusal::Invalid)
}

macro_rules! gpu_info {
    ($type:ident, $profile:ident $(, $member:ident: $value:expr)*) => {
        $type {
            id: $profile.id,
            sliceCount: $profile.slices,
            instanceCount: $profile.most,
            multiprocessorCount: $profile.multiprocessors,
            copyEngineCount: $profile.copy_engines,
            decoderCount: $profile.decoders,
            jpegCount: $profile.jpeg,
            ofaCount: $profile.optical_flow,
            memorySizeMB: $profile.mebibytes,
            $($member: $value,)*
            ..Default::default()
        }
    };
}

macro_rules! compute_info {
    ($type:ident, $part:ident, $whole:ident $(, $member:ident: $value:expr)*) => {
        $type {
            id: $part.id,
            sliceCount: $part.slices,
            instanceCount: $part.most,
            multiprocessorCount: $part.multiprocessors,
            sharedCopyEngineCount: $whole.copy_engines,
            sharedDecoderCount: $whole.decoders,
            sharedJpegCount: $whole.jpeg,
            sharedOfaCount: $whole.optical_flow,
            $($member: $value,)*
            ..Default::default()
        }
    };
}

/// These functions need MIG to be on, and call an unknown version an invalid argument.
fn describe(
    sim: &Machine,
    gpu: &Device,
    profile: &Profile,
    info: Versioned<nvmlGpuInstanceProfileInfo_v2_t>,
) -> Status {
    supported(gpu.gpu.mig.as_ref())?;
    let name = chars(format_args!("MIG {}", profile.name));
    let version = info.version()?;
    if version == nvmlGpuInstanceProfileInfo_v3 && sim.branch() >= VERSION_3 {
        let answer =
            gpu_info!(nvmlGpuInstanceProfileInfo_v3_t, profile, version: version, name: name);
        return info.cast().update(version, |_| Ok(answer));
    }
    let answer = gpu_info!(nvmlGpuInstanceProfileInfo_v2_t, profile, version: version, name: name);
    info.update(nvmlGpuInstanceProfileInfo_v2, |_| Ok(answer)).or(Err(Refusal::Invalid))
}

exports! {
    #[since(450)]
    fn nvmlDeviceGetGpuInstanceProfileInfo(
        sim, handle: Handle, kind: c_uint, info: Out<nvmlGpuInstanceProfileInfo_t>,
    ) -> Status {
        let profile = of_kind(handle.device(sim)?, kind)?;
        info.write(gpu_info!(nvmlGpuInstanceProfileInfo_t, profile))
    }

    #[since(510)]
    fn nvmlDeviceGetGpuInstanceProfileInfoV(
        sim, handle: Handle, kind: c_uint, info: Versioned<nvmlGpuInstanceProfileInfo_v2_t>,
    ) -> Status {
        let gpu = handle.device(sim)?;
        describe(sim, gpu, &of_kind(gpu, kind)?, info)
    }

    #[since(580)]
    fn nvmlDeviceGetGpuInstanceProfileInfoByIdV(
        sim, handle: Handle, id: c_uint, info: Versioned<nvmlGpuInstanceProfileInfo_v2_t>,
    ) -> Status {
        let gpu = handle.device(sim)?;
        describe(sim, gpu, &with_id(gpu, id)?, info)
    }

    #[since(450)]
    fn nvmlGpuInstanceGetComputeInstanceProfileInfo(
        sim, handle: InstanceHandle, kind: c_uint, engines: c_uint,
        info: Out<nvmlComputeInstanceProfileInfo_t>,
    ) -> Status {
        let (part, whole) = compute(sim, &handle, kind)?;
        check_engines(engines)?;
        info.write(compute_info!(nvmlComputeInstanceProfileInfo_t, part, whole))
    }

    #[since(510)]
    fn nvmlGpuInstanceGetComputeInstanceProfileInfoV(
        sim, handle: InstanceHandle, kind: c_uint, engines: c_uint,
        info: Versioned<nvmlComputeInstanceProfileInfo_v2_t>,
    ) -> Status {
        let (part, whole) = compute(sim, &handle, kind)?;
        check_engines(engines)?;
        let (version, name) = (info.version()?, chars(format_args!("MIG {}", part.name)));
        if version == nvmlComputeInstanceProfileInfo_v3 && sim.branch() >= VERSION_3 {
            let answer = compute_info!(
                nvmlComputeInstanceProfileInfo_v3_t, part, whole, version: version, name: name
            );
            return info.cast().update(version, |_| Ok(answer));
        }
        let answer = compute_info!(
            nvmlComputeInstanceProfileInfo_v2_t, part, whole, version: version, name: name
        );
        info.update(nvmlComputeInstanceProfileInfo_v2, |_| Ok(answer)).or(Err(Refusal::Invalid))
    }
}
