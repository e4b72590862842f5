//! Writing ordinals, and the reasons for hidden devices, into an inventory.

use super::{DeviceOrder, Doubt, Prediction};
use crate::{
    CudaOrdinal, ErrorKind, Gpu, Inventory, LibraryInfo, OrdinalSource, Problem, Reading, Severity,
    Visibility,
};

named_enum! {
    /// Why CUDA does not give a device to a process.
    pub enum HiddenReason {
        /// There is no libcuda, or only a stub.
        NoCudaLibrary = "no_cuda_library",
        /// The process may not open it: it is outside the job's or the container's allocation.
        Denied = "denied",
        /// MIG is on, so CUDA uses its slices.
        MigEnabled = "mig_enabled",
        /// CUDA takes one slice of a GPU instance, and before driver 570 one slice and nothing else.
        MigLimit = "mig_limit",
        /// The mask leaves it out.
        NotInMask = "not_in_mask",
        /// The mask names it in or after an entry that ends the list.
        MaskCut = "mask_cut",
        /// The mask repeats a device, which hides them all.
        MaskRepeats = "mask_repeats",
        /// The driver leaves it out, and does not say why.
        #[cfg_attr(feature = "serde", serde(other))]
        NotListed = "not_listed",
    }
}

impl HiddenReason {
    /// The reason in a few words.
    pub const fn description(self) -> &'static str {
        match self {
            Self::NoCudaLibrary => "there is no usable libcuda",
            Self::Denied => "access is denied, so it is outside this process's allocation",
            Self::MigEnabled => "MIG is on, so CUDA uses its slices",
            Self::MigLimit => "CUDA limits what a process sees beside a MIG slice",
            Self::NotInMask => "it is not in CUDA_VISIBLE_DEVICES",
            Self::MaskCut => {
                "CUDA_VISIBLE_DEVICES names it in or after an entry that ends the list"
            }
            Self::MaskRepeats => "CUDA_VISIBLE_DEVICES repeats a device",
            Self::NotListed => "the CUDA driver does not list it",
        }
    }
}

impl Inventory {
    /// This inventory as a process with another `CUDA_VISIBLE_DEVICES` (`None` for unset) and
    /// `CUDA_DEVICE_ORDER` would see it.
    ///
    /// Its ordinals are predictions, and a note says what is doubtful about them. Where there is
    /// nothing to base a guess on, they are unknown.
    #[must_use]
    pub fn with_mask(mut self, mask: Option<&str>, order: DeviceOrder) -> Self {
        if (self.environment.mask.as_deref(), self.environment.device_order) != (mask, order) {
            self.environment.mask = mask.map(str::to_owned);
            self.environment.device_order = order;
            self.problems.retain(|problem| {
                !matches!(problem.kind, ErrorKind::Mask | ErrorKind::Undetermined)
            });
            settle(&mut self, |doubt| {
                !matches!(doubt, Doubt::IncompleteInventory | Doubt::UnknownOrder)
            });
        }
        self
    }

    fn predict_own(&self) -> Prediction<'_> {
        self.predict(self.environment.mask.as_deref(), self.environment.device_order)
    }
}

/// Sets every ordinal from the prediction, or to unknown if its doubt is not `tolerated`.
pub(crate) fn settle(inventory: &mut Inventory, tolerated: fn(Doubt) -> bool) {
    let prediction = inventory.predict_own();
    let (doubt, count) = (prediction.doubt, prediction.devices.len() as u32);
    let trusted = doubt.is_none_or(tolerated);
    let ordinal_of = |device: &Gpu| device.position_in(&prediction.devices);
    let mut ordinals = inventory.devices().map(ordinal_of).collect::<Vec<_>>().into_iter();

    // How many there are does not depend on their order.
    let countable = trusted || is_only_order_in_doubt(inventory);
    let no_ordinal = LibraryInfo::reason(inventory.driver.cuda.as_ref());
    inventory.cuda_device_count = countable.then_some(count);
    inventory.for_each_device(|device| {
        let ordinal = ordinals.next().flatten().filter(|_| trusted);
        device.cuda_ordinal = ordinal
            .map_or(Reading::Unavailable(no_ordinal), |n| Reading::Value(CudaOrdinal(n as u32)));
        device.visibility = match ordinal {
            Some(_) => Visibility::Visible,
            None if trusted || device.is_denied() || device.has_mig_on() => Visibility::Hidden,
            None => Visibility::Unknown,
        };
        device.ordinal_source =
            (device.visibility != Visibility::Unknown).then_some(OrdinalSource::Predicted);
    });
    explain(inventory);
    if let Some(doubt) = doubt.filter(|_| !inventory.gpus.is_empty() && !no_ordinal.is_failure()) {
        let outcome =
            if trusted { "the ordinals are a best guess" } else { "the ordinals are unknown" };
        let message = format!("CUDA was not asked, and {}, so {outcome}", cause(doubt));
        inventory.problems.push(Problem::new(Severity::Note, ErrorKind::Undetermined, message));
    }
}

fn is_only_order_in_doubt(inventory: &Inventory) -> bool {
    let environment = &inventory.environment;
    environment.device_order == DeviceOrder::FastestFirst
        && inventory.predict(environment.mask.as_deref(), DeviceOrder::PciBusId).doubt.is_none()
}

fn cause(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::IncompleteInventory => "not every GPU could be identified",
        Doubt::UnknownOrder => "its order for these GPUs is not documented",
        Doubt::Mps => "an MPS daemon may renumber the devices",
        Doubt::Mig => "its choice of MIG slices is not documented",
        Doubt::UndocumentedMask => "NVIDIA does not document this form of mask",
    }
}

/// Gives each hidden device its reason, and notes the mask's fault.
pub(crate) fn explain(inventory: &mut Inventory) {
    let prediction = inventory.predict_own();
    let reasons: Vec<_> =
        inventory.devices().map(|device| reason(inventory, &prediction, device)).collect();
    // A driver that took more of the mask than expected has the last word.
    let as_expected =
        inventory.cuda_device_count.is_none_or(|count| count as usize <= prediction.devices.len());
    let fault = prediction.mask_fault().filter(|_| as_expected && !inventory.gpus.is_empty());

    let mut reasons = reasons.into_iter();
    inventory.for_each_device(|device| {
        device.hidden_reason = reasons.next().filter(|_| device.visibility == Visibility::Hidden)
    });
    inventory
        .problems
        .extend(fault.map(|fault| Problem::new(Severity::Note, ErrorKind::Mask, fault)));
}

/// Why `device` is hidden, given that it is.
fn reason(inventory: &Inventory, prediction: &Prediction<'_>, device: &Gpu) -> HiddenReason {
    let masked = inventory.environment.mask.is_some();
    let mig_in_play = prediction.devices.iter().any(|device| device.is_mig_slice());
    match () {
        () if device.is_denied() => HiddenReason::Denied,
        () if inventory.lacks_cuda() => HiddenReason::NoCudaLibrary,
        () if device.has_mig_on() => HiddenReason::MigEnabled,
        () if prediction.selection.is_void() => HiddenReason::MaskRepeats,
        () if mig_in_play && (!masked || device.is_among(&prediction.named)) => {
            HiddenReason::MigLimit
        }
        () if device.is_among(&prediction.ignored) => HiddenReason::MaskCut,
        () if masked && !(device.is_among(&prediction.devices) && prediction.doubt.is_none()) => {
            HiddenReason::NotInMask
        }
        () => HiddenReason::NotListed,
    }
}
