//! Switching MIG on and off, and creating and destroying instances.

use super::held::Held;
use super::owners::{destroy_compute_instance, destroy_gpu_instance};
use super::{ComputeInstance, GpuInstance, MigPlacement, OwnedComputeInstance, OwnedGpuInstance};
use crate::base::error::check;
use crate::base::{Error, ErrorKind, Result};
use crate::nvml::shapes::{Handle, Out};
use crate::nvml::{Control, Nvml, sys};

/// Whether a new MIG mode is in force.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "the mode may only be pending"]
pub enum MigActivation {
    /// It is.
    Active,
    /// It will be after a reset or a reboot. The error says what stood in the way, such as a program
    /// that uses the GPU.
    Pending(Error),
}

/// Changes what is in one GPU instance, which takes root.
#[derive(Clone, Debug)]
pub struct GpuInstanceControl(GpuInstance);

impl Control {
    /// Switches MIG on or off. It needs root.
    ///
    /// The driver may reset the GPU to do it, after which its minor number can differ. A reset ends
    /// the life of instances' handles, so this is refused while the program holds any of this GPU.
    ///
    /// Calls [`nvmlDeviceSetMigMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceSetMigMode")]
    pub fn set_mig_mode(&self, enabled: bool) -> Result<MigActivation> {
        let mode = if enabled { sys::NVML_DEVICE_MIG_ENABLE } else { sys::NVML_DEVICE_MIG_DISABLE };
        let mut status = sys::nvmlReturn_t::default();
        super::held::while_unused(self.device(), || {
            command!(self, nvmlDeviceSetMigMode(mode, Out(&mut status)))
        })?;
        Ok(match check("nvmlDeviceSetMigMode", Some(status)) {
            Ok(()) => MigActivation::Active,
            Err(error) => MigActivation::Pending(error),
        })
    }

    /// Creates a GPU instance of a profile, where the driver sees fit. It needs root.
    ///
    /// Calls [`nvmlDeviceCreateGpuInstance`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceCreateGpuInstance")]
    pub fn create_gpu_instance(&self, profile_id: u32) -> Result<OwnedGpuInstance> {
        self.owner_of(|| get!(self, nvmlDeviceCreateGpuInstance(profile_id)))
    }

    /// Creates a GPU instance at one of its profile's
    /// [placements](crate::nvml::Device::gpu_instance_placements). It needs root.
    ///
    /// Calls [`nvmlDeviceCreateGpuInstanceWithPlacement`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlDeviceCreateGpuInstanceWithPlacement")]
    pub fn create_gpu_instance_at(
        &self,
        profile_id: u32,
        placement: MigPlacement,
    ) -> Result<OwnedGpuInstance> {
        let mut place =
            sys::nvmlGpuInstancePlacement_t { start: placement.start, size: placement.size };
        self.owner_of(|| {
            get!(self, nvmlDeviceCreateGpuInstanceWithPlacement(profile_id, &mut place))
        })
    }

    fn owner_of(
        &self,
        create: impl FnOnce() -> Result<sys::nvmlGpuInstance_t>,
    ) -> Result<OwnedGpuInstance> {
        let held = Held::created(self.device(), create)?;
        Ok(OwnedGpuInstance::new(GpuInstance { held, device: self.device().clone() }))
    }

    /// Destroys one of this GPU's instances, and first the compute instances in it. It needs root.
    ///
    /// It fails as [`Busy`](ErrorKind::Busy) if a process runs on the instance, or if this program
    /// holds another handle of it or of a compute instance in it. Idle compute instances may be gone
    /// by the time that a busy one is met.
    ///
    /// Calls [`nvmlGpuInstanceDestroy`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlGpuInstanceDestroy")]
    pub fn destroy_gpu_instance(&self, instance: GpuInstance) -> Result<()> {
        if instance.device().raw() != self.handle() {
            return Err(Error::new(ErrorKind::InvalidArgument, "the instance is another GPU's"));
        }
        instance.held.destroy(self.library(), destroy_gpu_instance)
    }
}

impl GpuInstance {
    /// The handle that changes what is in this instance. Making one changes nothing.
    pub fn control(&self) -> GpuInstanceControl {
        GpuInstanceControl(self.clone())
    }
}

impl GpuInstanceControl {
    /// The instance, for reading settings back.
    pub fn gpu_instance(&self) -> &GpuInstance {
        &self.0
    }

    /// Creates a compute instance of a profile, where the driver sees fit. It needs root.
    ///
    /// Calls [`nvmlGpuInstanceCreateComputeInstance`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlGpuInstanceCreateComputeInstance")]
    pub fn create_compute_instance(&self, profile_id: u32) -> Result<OwnedComputeInstance> {
        self.owner_of(|| get!(self, nvmlGpuInstanceCreateComputeInstance(profile_id)))
    }

    /// Creates a compute instance at one of its profile's
    /// [placements](GpuInstance::compute_instance_placements). It needs root.
    ///
    /// Calls [`nvmlGpuInstanceCreateComputeInstanceWithPlacement`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlGpuInstanceCreateComputeInstanceWithPlacement")]
    pub fn create_compute_instance_at(
        &self,
        profile_id: u32,
        placement: MigPlacement,
    ) -> Result<OwnedComputeInstance> {
        let mut place =
            sys::nvmlComputeInstancePlacement_t { start: placement.start, size: placement.size };
        self.owner_of(|| {
            get!(self, nvmlGpuInstanceCreateComputeInstanceWithPlacement(profile_id, &mut place))
        })
    }

    fn owner_of(
        &self,
        create: impl FnOnce() -> Result<sys::nvmlComputeInstance_t>,
    ) -> Result<OwnedComputeInstance> {
        let held = Held::created(self.0.device(), create)?;
        Ok(OwnedComputeInstance::new(ComputeInstance { held, parent: self.0.clone() }))
    }

    /// Destroys one of this GPU instance's compute instances. It needs root.
    ///
    /// It fails as [`Busy`](ErrorKind::Busy) if a process runs on it, or if this program holds
    /// another handle of it.
    ///
    /// Calls [`nvmlComputeInstanceDestroy`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlMultiInstanceGPU.html).
    #[doc(alias = "nvmlComputeInstanceDestroy")]
    pub fn destroy_compute_instance(&self, instance: ComputeInstance) -> Result<()> {
        if instance.gpu_instance().raw() != self.handle() {
            let detail = "the compute instance is another GPU instance's";
            return Err(Error::new(ErrorKind::InvalidArgument, detail));
        }
        instance.held.destroy(self.library(), destroy_compute_instance)
    }
}

impl Handle for GpuInstanceControl {
    type Raw = sys::nvmlGpuInstance_t;

    fn library(&self) -> &Nvml {
        self.0.library()
    }

    fn handle(&self) -> Self::Raw {
        self.0.raw()
    }
}
