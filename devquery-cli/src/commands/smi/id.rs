//! The GPUs that `-i` names.

use devquery::{Gpu, Inventory, Metric, Selector};

/// A value of `-i`, in which a small number is an NVML index and not a CUDA ordinal.
pub(super) enum Id<'a> {
    Device(Selector),
    Serial(&'a str),
}

impl<'a> Id<'a> {
    pub(super) fn selector(&self) -> Option<&Selector> {
        match self {
            Self::Device(selector) => Some(selector),
            Self::Serial(_) => None,
        }
    }

    /// Names its GPU by UUID from now on, since a poller stays with a GPU whose index changes.
    pub(super) fn pin(&mut self, inventory: &Inventory) {
        if let Self::Device(selector) = self
            && let Some(uuid) = inventory.find(selector).ok().and_then(|gpu| gpu.uuid.value())
        {
            *selector = uuid.into();
        }
    }

    pub(super) fn parse(text: &'a str) -> Self {
        match (text.trim().parse::<u16>(), text.parse()) {
            (Ok(index), _) if text.len() < 6 => {
                Self::Device(Selector::Nvml(devquery::NvmlIndex(index.into()), None))
            }
            (_, Ok(selector @ (Selector::Uuid(_) | Selector::Pci(_)))) => Self::Device(selector),
            _ => Self::Serial(text.trim()),
        }
    }
}

/// The GPUs to print, or `None` if there are none or an id matches none.
pub(super) fn choose<'a>(inventory: &'a Inventory, ids: &[Id<'_>]) -> Option<Vec<&'a Gpu>> {
    let find = |id: &Id<'_>| match id {
        Id::Device(selector) => {
            inventory.find(selector).ok().filter(|device| !device.is_mig_slice())
        }
        Id::Serial(serial) => inventory.gpus.iter().find(|gpu| {
            gpu.metrics.get(Metric::Serial).get().is_some_and(|own| own.to_string() == *serial)
        }),
    };
    let allowed = |gpu: &&Gpu| gpu.uuid.reason() != Some(devquery::Reason::NoPermission);
    let gpus: Vec<_> = if ids.is_empty() {
        inventory.gpus.iter().filter(allowed).collect()
    } else {
        ids.iter().map(find).collect::<Option<_>>()?
    };
    (!gpus.is_empty()).then_some(gpus)
}
