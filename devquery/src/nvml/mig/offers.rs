//! Which instances a GPU or a GPU instance can hold, and where.

use super::{ComputeInstanceProfile, GpuInstance, GpuInstanceProfile, MigPlacement};
use crate::base::error::OrOlder;
use crate::base::{Error, ErrorKind, Result};
use crate::nvml::older::or_older_struct;
use crate::nvml::shapes::Handle;
use crate::nvml::{Device, list, sys};

/// Far more kinds of profile than a driver knows.
const MAX_KINDS: u32 = 256;
/// Far more placements than a profile has, for the call that cannot be asked for their number.
const MAX_PLACEMENTS: u32 = 256;

impl Device {
    /// Every size of GPU instance that this GPU offers.
    ///
    /// Calls [`nvmlDeviceGetGpuInstanceProfileInfoV`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(
        alias = "nvmlDeviceGetGpuInstanceProfileInfoV",
        alias = "nvmlDeviceGetGpuInstanceProfileInfo",
        alias = "profile_info"
    )]
    pub fn gpu_instance_profiles(&self) -> Result<Vec<GpuInstanceProfile>> {
        of_each_kind(|kind| self.profile_of_kind(kind))
    }

    fn profile_of_kind(&self, kind: u32) -> Result<GpuInstanceProfile> {
        // SAFETY: the handle is live, and the struct is of the version that it states.
        let newest = unsafe {
            read!(self.nvml().raw(), gpu_request(), out =>
                nvmlDeviceGetGpuInstanceProfileInfoV(self.raw(), kind, (&raw mut *out).cast()))
        };
        let named = or_older_struct(newest.map(GpuInstanceProfile::from_v3), || {
            get!(self, nvmlDeviceGetGpuInstanceProfileInfoV(kind)).map(GpuInstanceProfile::from_v2)
        });
        let oldest = || {
            get!(self, nvmlDeviceGetGpuInstanceProfileInfo(kind)).map(GpuInstanceProfile::from_v1)
        };
        match named {
            // Only the oldest call is promised to answer while MIG is off.
            Err(error) if error.kind() == ErrorKind::NotSupported => {
                oldest().or_older(|| Err(error))
            }
            named => named.or_older(oldest),
        }
    }

    /// The size of GPU instance with this [`id`](GpuInstanceProfile::id). MIG must be on.
    ///
    /// Calls [`nvmlDeviceGetGpuInstanceProfileInfoByIdV`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceGetGpuInstanceProfileInfoByIdV")]
    pub fn gpu_instance_profile(&self, profile_id: u32) -> Result<GpuInstanceProfile> {
        // SAFETY: the handle is live, and the struct is of the version that it states.
        let newest = unsafe {
            read!(self.nvml().raw(), gpu_request(), out =>
                nvmlDeviceGetGpuInstanceProfileInfoByIdV(self.raw(), profile_id, (&raw mut *out).cast()))
        };
        or_older_struct(newest.map(GpuInstanceProfile::from_v3), || {
            get!(self, nvmlDeviceGetGpuInstanceProfileInfoByIdV(profile_id))
                .map(GpuInstanceProfile::from_v2)
        })
        .or_older(|| {
            let mut profiles = self.gpu_instance_profiles()?.into_iter();
            profiles.find(|profile| profile.id == profile_id).ok_or_else(|| {
                let detail = format_args!("the GPU has no MIG profile {profile_id}");
                Error::new(ErrorKind::InvalidArgument, detail)
            })
        })
    }

    /// Where a GPU instance of a profile can lie, whether or not the place is free. It needs root.
    ///
    /// Calls [`nvmlDeviceGetGpuInstancePossiblePlacements_v2`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(
        alias = "nvmlDeviceGetGpuInstancePossiblePlacements_v2",
        alias = "nvmlDeviceGetGpuInstancePossiblePlacements",
        alias = "possible_placements"
    )]
    pub fn gpu_instance_placements(&self, profile_id: u32) -> Result<Vec<MigPlacement>> {
        let (nvml, gpu) = (self.nvml().raw(), self.raw());
        // SAFETY: a null pointer asks for the number, which is fixed, and `list::read` then makes
        // room for it.
        let places = list::read(0, &mut |count, places| unsafe {
            call!(
                nvml,
                nvmlDeviceGetGpuInstancePossiblePlacements_v2(gpu, profile_id, places, count)
            )
        });
        let places = places.or_older(|| {
            // SAFETY: a placement starts at a memory slice, and no GPU has that many.
            list::read(MAX_PLACEMENTS, &mut |count, places| unsafe {
                call!(
                    nvml,
                    nvmlDeviceGetGpuInstancePossiblePlacements(gpu, profile_id, places, count)
                )
            })
        });
        Ok(places?
            .iter()
            .map(|place| MigPlacement { start: place.start, size: place.size })
            .collect())
    }

    /// How many more GPU instances of a profile there is room for. It needs root.
    ///
    /// Calls [`nvmlDeviceGetGpuInstanceRemainingCapacity`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceGetGpuInstanceRemainingCapacity")]
    pub fn gpu_instance_capacity(&self, profile_id: u32) -> Result<u32> {
        get!(self, nvmlDeviceGetGpuInstanceRemainingCapacity(profile_id))
    }
}

impl GpuInstance {
    /// Every size of compute instance that this GPU instance offers.
    ///
    /// Calls [`nvmlGpuInstanceGetComputeInstanceProfileInfoV`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(
        alias = "nvmlGpuInstanceGetComputeInstanceProfileInfoV",
        alias = "nvmlGpuInstanceGetComputeInstanceProfileInfo"
    )]
    pub fn compute_instance_profiles(&self) -> Result<Vec<ComputeInstanceProfile>> {
        compute_profiles(self)
    }

    /// Where a compute instance of a profile can lie, whether or not the place is free. It needs
    /// root.
    ///
    /// Calls [`nvmlGpuInstanceGetComputeInstancePossiblePlacements`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlGpuInstanceGetComputeInstancePossiblePlacements")]
    pub fn compute_instance_placements(&self, profile_id: u32) -> Result<Vec<MigPlacement>> {
        // SAFETY: a null pointer asks for the number, which is fixed, and `list::read` then makes
        // room for it.
        let places = list::read(0, &mut |count, places| unsafe {
            call!(
                self.device().nvml().raw(),
                nvmlGpuInstanceGetComputeInstancePossiblePlacements(
                    self.raw(),
                    profile_id,
                    places,
                    count
                )
            )
        });
        Ok(places?
            .iter()
            .map(|place| MigPlacement { start: place.start, size: place.size })
            .collect())
    }

    /// How many more compute instances of a profile there is room for. It needs root.
    ///
    /// Calls [`nvmlGpuInstanceGetComputeInstanceRemainingCapacity`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlGpuInstanceGetComputeInstanceRemainingCapacity")]
    pub fn compute_instance_capacity(&self, profile_id: u32) -> Result<u32> {
        get!(self, nvmlGpuInstanceGetComputeInstanceRemainingCapacity(profile_id))
    }
}

pub(super) fn compute_profiles(
    instance: &impl Handle<Raw = sys::nvmlGpuInstance_t>,
) -> Result<Vec<ComputeInstanceProfile>> {
    const ENGINES: u32 = sys::NVML_COMPUTE_INSTANCE_ENGINE_PROFILE_SHARED;
    of_each_kind(|kind| {
        let request = sys::nvmlComputeInstanceProfileInfo_v3_t {
            version: sys::nvmlComputeInstanceProfileInfo_v3,
            ..Default::default()
        };
        // SAFETY: the handle is live, and the struct is of the version that it states.
        let newest = unsafe {
            read!(instance.library().raw(), request, out => nvmlGpuInstanceGetComputeInstanceProfileInfoV(
                instance.handle(), kind, ENGINES, (&raw mut *out).cast()
            ))
        };
        or_older_struct(newest.map(ComputeInstanceProfile::from_v3), || {
            get!(instance, nvmlGpuInstanceGetComputeInstanceProfileInfoV(kind, ENGINES))
                .map(ComputeInstanceProfile::from_v2)
        })
        .or_older(|| {
            get!(instance, nvmlGpuInstanceGetComputeInstanceProfileInfo(kind, ENGINES))
                .map(ComputeInstanceProfile::from_v1)
        })
    })
}

fn gpu_request() -> sys::nvmlGpuInstanceProfileInfo_v3_t {
    let version = sys::nvmlGpuInstanceProfileInfo_v3;
    sys::nvmlGpuInstanceProfileInfo_v3_t { version, ..Default::default() }
}

/// Asks for each kind of profile until the driver knows no more, so that it finds those that are
/// newer than this crate. Where there is none, the first refusal says why.
fn of_each_kind<T>(read: impl Fn(u32) -> Result<T>) -> Result<Vec<T>> {
    let mut profiles = Vec::new();
    let mut first_refusal = None;
    for kind in 0..MAX_KINDS {
        match read(kind) {
            Ok(profile) => profiles.push(profile),
            Err(error) if error.kind() == ErrorKind::NotSupported => {
                first_refusal.get_or_insert(error);
            }
            Err(error) if error.kind() == ErrorKind::InvalidArgument && kind > 0 => break,
            Err(error) => return Err(error),
        }
    }
    match first_refusal {
        Some(error) if profiles.is_empty() => Err(error),
        _ => Ok(profiles),
    }
}
