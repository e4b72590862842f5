//! P-states, and the load that moves a GPU between them.

use std::ops::RangeInclusive;

use sys::nvmlGpuUtilizationDomainId_t as Domain;

use super::Clock;
use crate::base::Result;
use crate::nvml::device::available;
use crate::nvml::{Device, sys};

coded_enum! {
    /// A part of the GPU whose load the driver watches to choose a P-state.
    pub enum LoadDomain: Domain {
        /// The graphics engine.
        Graphics = Domain::NVML_GPU_UTILIZATION_DOMAIN_GPU,
        /// The memory.
        Memory = Domain::NVML_GPU_UTILIZATION_DOMAIN_FB,
        /// The video engine.
        Video = Domain::NVML_GPU_UTILIZATION_DOMAIN_VID,
        /// The bus.
        Bus = Domain::NVML_GPU_UTILIZATION_DOMAIN_BUS,
    }
}

/// The load of one domain, and the loads at which the P-state changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DomainLoad {
    /// The domain.
    pub domain: LoadDomain,
    /// How much of the last second it was busy for.
    pub busy_percent: u32,
    /// The load that can bring a faster P-state.
    pub speed_up_percent: u32,
    /// The load that can bring a slower one.
    pub slow_down_percent: u32,
}

impl Device {
    /// The P-states that the GPU has, each from 0 (fastest) to 15.
    ///
    /// Calls [`nvmlDeviceGetSupportedPerformanceStates`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetSupportedPerformanceStates")]
    pub fn supported_performance_states(&self) -> Result<Vec<u32>> {
        const STATES: u32 = sys::NVML_MAX_GPU_PERF_PSTATES;
        let mut states = [sys::nvmlPstates_t::NVML_PSTATE_UNKNOWN; STATES as usize];
        let (bytes, first) = (size_of_val(&states) as u32, states.as_mut_ptr());
        // SAFETY: the call writes at most `bytes` bytes, which is the size of the array.
        unsafe {
            call!(
                self.nvml().raw(),
                nvmlDeviceGetSupportedPerformanceStates(self.raw(), first, bytes)
            )
        }?;
        Ok(states.iter().map(|state| state.0).filter(|&state| state < STATES).collect())
    }

    /// The clocks that a domain can have in a P-state.
    ///
    /// Calls [`nvmlDeviceGetMinMaxClockOfPState`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetMinMaxClockOfPState", alias = "min_max_clock_of_pstate")]
    pub fn clock_range_mhz(&self, clock: Clock, state: u32) -> Result<RangeInclusive<u32>> {
        let state = sys::nvmlPStates_enum(state);
        let (min, max) = get_pair!(self, nvmlDeviceGetMinMaxClockOfPState(clock.raw(), state))?;
        Ok(available(min)?..=available(max)?)
    }

    /// The load of each domain that the GPU has, from which the driver chooses the P-state.
    ///
    /// Calls [`nvmlDeviceGetDynamicPstatesInfo`](https://docs.nvidia.com/deploy/nvml-api/api/group__nvmlDeviceQueries.html).
    #[doc(alias = "nvmlDeviceGetDynamicPstatesInfo")]
    pub fn domain_loads(&self) -> Result<Vec<DomainLoad>> {
        let info: sys::nvmlGpuDynamicPstatesInfo_t = get!(self, nvmlDeviceGetDynamicPstatesInfo())?;
        let present = (0..).zip(info.utilization).filter(|(_, load)| load.bIsPresent != 0);
        let loads = present.map(|(id, load)| DomainLoad {
            domain: LoadDomain::from_raw(Domain(id)),
            busy_percent: load.percentage,
            speed_up_percent: load.incThreshold,
            slow_down_percent: load.decThreshold,
        });
        Ok(loads.collect())
    }
}
