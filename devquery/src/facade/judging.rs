//! Asking for what each judge reads.

use crate::facade::Query;
#[cfg(feature = "doctor")]
use crate::judge::doctor::health;
#[cfg(feature = "jobs")]
use crate::judge::pick::{Request, hindrance::FAULTS};
use crate::model::Metric;

#[cfg(feature = "doctor")]
impl Query {
    /// Gathers [`Evidence`](crate::evidence::Evidence) too, and asks for all else that [`Inventory::diagnose`](crate::Inventory::diagnose) looks at.
    pub fn evidence(self) -> Self {
        let needed = health::METRICS.into_iter().chain([Metric::ComputeMode]);
        let mut query = self.needing(needed).processes().with_default_order();
        query.options.evidence = true;
        #[cfg(feature = "cudart")]
        let query = query.cudart();
        query
    }
}

#[cfg(feature = "jobs")]
impl Query {
    /// Also asks for the metrics that [`Gpu::hindrance`](crate::Gpu::hindrance) judges by.
    pub fn health(self) -> Self {
        let health = FAULTS
            .map(|(metric, _)| metric)
            .into_iter()
            .chain([Metric::ComputeMode, Metric::FabricState]);
        self.needing(health)
    }
}

#[cfg(feature = "jobs")]
impl Request {
    /// `query`, asking also for all that [`choose`](Self::choose) judges by.
    pub fn query(&self, query: Query) -> Query {
        use Metric::*;
        let query = query
            .metrics([MemoryTotal, MemoryReserved, MemoryUsed, MemoryFree, GpuUtilization])
            .health()
            .reservations();
        if self.count > 1 { query.topology() } else { query }
    }
}
