//! Where in a GPU's memory vGPUs go, and whether their sizes may differ.

use super::{USUAL_COUNT, VgpuInstance, VgpuType};
use crate::base::error::OrOlder;
use crate::base::{Error, ErrorKind, Result};
use crate::nvml::shapes::Handle;
use crate::nvml::{Device, GpuInstance, list, sys};

/// Far more vGPUs than fit on a GPU. A larger count is a driver's fault, not a size.
const MAX_VGPUS: u32 = 1 << 16;

coded_enum! {
    /// Whether the vGPUs on a GPU may differ in size.
    pub enum PlacementMode: u32 {
        /// They may.
        Heterogeneous = sys::NVML_VGPU_PGPU_HETEROGENEOUS_MODE,
        /// They all have the same amount of memory.
        Homogeneous = sys::NVML_VGPU_PGPU_HOMOGENEOUS_MODE,
    }
}

/// The places where a vGPU of one type can go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placements {
    /// The id of each place.
    pub ids: Vec<u32>,
    /// How many slots the type takes.
    pub slots: u32,
}

impl Device {
    /// Whether time-sliced vGPUs of different sizes may run together. With MIG on, ask each GPU
    /// instance.
    ///
    /// Calls [`nvmlDeviceGetVgpuHeterogeneousMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlDeviceGetVgpuHeterogeneousMode")]
    pub fn vgpu_heterogeneous_mode(&self) -> Result<bool> {
        get!(self, nvmlDeviceGetVgpuHeterogeneousMode()).map(is_heterogeneous)
    }

    /// Every place that a type could take on an empty GPU. Old drivers know only those of the
    /// heterogeneous mode.
    ///
    /// Calls [`nvmlDeviceGetVgpuTypeSupportedPlacements`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlDeviceGetVgpuTypeSupportedPlacements")]
    pub fn supported_vgpu_placements(
        &self,
        vgpu_type: &VgpuType,
        mode: PlacementMode,
    ) -> Result<Placements> {
        // SAFETY: the handle is live, and `placements` passes a list with the room that it needs.
        self.placements(vgpu_type, mode, &|list| unsafe {
            call!(
                self.nvml().raw(),
                nvmlDeviceGetVgpuTypeSupportedPlacements(self.raw(), vgpu_type.id(), list)
            )
        })
    }

    /// The places that are free for a type now. With MIG on, ask each GPU instance.
    ///
    /// Calls [`nvmlDeviceGetVgpuTypeCreatablePlacements`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlDeviceGetVgpuTypeCreatablePlacements")]
    pub fn creatable_vgpu_placements(&self, vgpu_type: &VgpuType) -> Result<Placements> {
        // SAFETY: the handle is live, and `placements` passes a list with the room that it needs.
        self.placements(vgpu_type, PlacementMode::Heterogeneous, &|list| unsafe {
            call!(
                self.nvml().raw(),
                nvmlDeviceGetVgpuTypeCreatablePlacements(self.raw(), vgpu_type.id(), list)
            )
        })
    }

    /// Calls `fill` with version 2 of the list, and failing that with version 1, which is its start.
    fn placements(
        &self,
        vgpu_type: &VgpuType,
        mode: PlacementMode,
        fill: &dyn Fn(&mut sys::nvmlVgpuPlacementList_t) -> Result<()>,
    ) -> Result<Placements> {
        let read = |version, room| {
            let mut list =
                sys::nvmlVgpuPlacementList_t { version, mode: mode.raw(), ..Default::default() };
            let ids = list::read(room, &mut |count, ids| {
                (list.count, list.placementIds) = (*count, ids);
                let result = fill(&mut list);
                *count = list.count;
                result
            })?;
            Ok(Placements { ids, slots: list.placementSize })
        };
        let newest = read(sys::nvmlVgpuPlacementList_v2, USUAL_COUNT);
        if mode != PlacementMode::Heterogeneous {
            return newest;
        }
        // Version 1 is not told the room, and counts on one entry for each vGPU that could fit.
        newest.or_older(|| match self.max_vgpus(vgpu_type)? {
            most @ 0..=MAX_VGPUS => read(sys::nvmlVgpuPlacementList_v1, most.max(USUAL_COUNT)),
            most => Err(Error::new(
                ErrorKind::InvalidData,
                format_args!("the driver counts {most} vGPUs"),
            )),
        })
    }
}

impl GpuInstance {
    /// Whether time-sliced vGPUs of different sizes may run together in this GPU instance, from
    /// Blackwell on.
    ///
    /// Calls [`nvmlGpuInstanceGetVgpuHeterogeneousMode`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlGpuInstanceGetVgpuHeterogeneousMode")]
    pub fn vgpu_heterogeneous_mode(&self) -> Result<bool> {
        get!(self, nvmlGpuInstanceGetVgpuHeterogeneousMode()).map(is_heterogeneous)
    }

    /// The places in this GPU instance that are free for a type now. It must be in the heterogeneous
    /// mode.
    ///
    /// Calls [`nvmlGpuInstanceGetVgpuTypeCreatablePlacements`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVgpu.html).
    #[doc(alias = "nvmlGpuInstanceGetVgpuTypeCreatablePlacements")]
    pub fn creatable_vgpu_placements(&self, vgpu_type: &VgpuType) -> Result<Placements> {
        let mut list = sys::nvmlVgpuCreatablePlacementInfo_t {
            version: sys::nvmlVgpuCreatablePlacementInfo_v1,
            vgpuTypeId: vgpu_type.id(),
            ..Default::default()
        };
        let ids = list::read(USUAL_COUNT, &mut |count, ids| {
            (list.count, list.placementIds) = (*count, ids);
            // SAFETY: the handle is live, and the call writes at most `count` ids.
            let result = unsafe {
                call!(
                    self.library().raw(),
                    nvmlGpuInstanceGetVgpuTypeCreatablePlacements(self.handle(), &mut list)
                )
            };
            *count = list.count;
            result
        })?;
        Ok(Placements { ids, slots: list.placementSize })
    }
}

impl VgpuInstance {
    /// The place that it has, or `None` outside the heterogeneous mode.
    ///
    /// Calls [`nvmlVgpuInstanceGetPlacementId`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlVirtualGpuQueries.html).
    #[doc(alias = "nvmlVgpuInstanceGetPlacementId")]
    pub fn placement_id(&self) -> Result<Option<u32>> {
        let place: sys::nvmlVgpuPlacementId_t = get!(self, nvmlVgpuInstanceGetPlacementId())?;
        Ok(Some(place.placementId).filter(|&id| id != sys::NVML_INVALID_VGPU_PLACEMENT_ID))
    }
}

/// This `mode` is on or off. It is not a [`PlacementMode`], whose numbers are the other way round.
fn is_heterogeneous(raw: sys::nvmlVgpuHeterogeneousMode_t) -> bool {
    raw.mode != 0
}
