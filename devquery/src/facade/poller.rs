//! Sampling the same metrics of the same devices over time.

use std::fmt;
use std::time::{Duration, Instant};

use crate::engine::Survey;
use crate::engine::live::Live;
use crate::facade::Query;
use crate::judge::SelectError;
use crate::model::{Inventory, LibraryState};

/// How often to try an NVML that would not start, or was left alone for a sleeping GPU.
const RELIST_AFTER: Duration = Duration::from_secs(2);

/// Samples the devices and metrics of a [`Query`], at the driver's own cost.
///
/// It reads constants once, stops asking for what is unsupported, shares one call among the metrics
/// that it serves, and batches field values. Outside the isolated mode, a sample of healthy devices
/// without processes allocates nothing.
///
/// ```
/// use std::time::Duration;
/// use devquery::{Metric, Query, Ticker};
///
/// let mut poller = Query::new().metrics([Metric::Power]).poller()?;
/// let mut ticker = Ticker::new(Duration::from_millis(10));
/// for _ in 0..3 {
///     ticker.wait();
///     for gpu in &poller.sample().gpus {
///         println!("{}: {} W", gpu.uuid, gpu.metrics.get(Metric::Power));
///     }
/// }
/// # Ok::<(), devquery::SelectError>(())
/// ```
pub struct Poller {
    inventory: Inventory,
    /// How many of the inventory's problems are about no device, and so outlast a sample.
    standing_problems: usize,
    live: Option<Live>,
}

impl Query {
    /// Lists the devices once, and returns a poller for those that the query names, or for all.
    pub fn poller(&self) -> Result<Poller, SelectError> {
        let (mut backend, environment) = self.backend();
        let mut inventory =
            self.finish(Survey::run(&self.identity_only(), &mut *backend, environment.clone()));
        if !self.devices.is_empty() && (!inventory.gpus.is_empty() || inventory.count().is_ok()) {
            inventory = inventory.narrowed(&self.devices)?;
        }
        // A helper that has started CUDA holds memory that polling has no use for.
        if inventory.driver.cuda_state() == Some(LibraryState::Ready) {
            backend = backend.under(environment).unwrap_or(backend);
        }

        let (of_devices, standing): (Vec<_>, _) =
            inventory.problems.drain(..).partition(|problem| problem.device.is_some());
        inventory.problems = standing;
        let standing_problems = inventory.problems.len();
        let live = Live::new(self.clone(), backend, &inventory, &of_devices);
        Ok(Poller { inventory, standing_problems, live: Some(live) })
    }
}

impl Poller {
    /// A poller whose every sample is this inventory, for demos and tests.
    pub fn replay(inventory: Inventory) -> Self {
        Self { standing_problems: inventory.problems.len(), inventory, live: None }
    }

    /// Reads the metrics now, and the processes if the query asked for them. The inventory's
    /// problems are those of this sample, and a device that fails is tried again in later ones.
    ///
    /// Rates and activity are measured over a window, which a sample may have to wait for: 20 ms
    /// and 100 ms.
    pub fn sample(&mut self) -> &Inventory {
        if let Some(live) = &mut self.live
            && matches!(self.inventory.driver.nvml_state(), Some(LibraryState::Failed) | None)
            && live.listed.elapsed() >= RELIST_AFTER
        {
            live.listed = Instant::now();
            if let Ok(fresh) = live.query.poller() {
                *self = fresh;
            }
        }
        self.inventory.problems.truncate(self.standing_problems);
        if let Some(live) = &mut self.live {
            live.sample(&mut self.inventory);
        }
        &self.inventory
    }

    /// The last sample. Before the first, it has the devices without their metrics.
    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }
}

impl fmt::Debug for Poller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Poller").field("inventory", &self.inventory).finish_non_exhaustive()
    }
}
