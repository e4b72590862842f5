//! Writing ordinals, and the reasons for hidden devices, into an inventory.

use super::{Doubt, Prediction};
use crate::base::{CudaOrdinal, ErrorKind, Reading};
use crate::model::{DeviceOrder, HiddenReason};
use crate::model::{Inventory, LibraryInfo, OrdinalSource, Place, Problem, Severity, Visibility};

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
    let ordinal_of = |place| prediction.places.iter().position(|&other| other == place);
    let mut ordinals = inventory.places().map(ordinal_of).collect::<Vec<_>>().into_iter();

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
        inventory.places().map(|place| hidden_reason(inventory, &prediction, place)).collect();
    // If CUDA gave more devices than predicted, it did not stop at the entry that looks faulty.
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

/// Why the device at `place` is hidden, given that it is.
fn hidden_reason(inventory: &Inventory, prediction: &Prediction<'_>, place: Place) -> HiddenReason {
    let device = inventory.at(place);
    let masked = inventory.environment.mask.is_some();
    let mig_in_play = prediction.devices.iter().any(|device| device.is_mig_slice());
    let is_surely_in_mask = prediction.places.contains(&place) && prediction.doubt.is_none();
    if device.is_denied() {
        HiddenReason::Denied
    } else if inventory.lacks_cuda() {
        HiddenReason::NoCudaLibrary
    } else if device.has_mig_on() {
        HiddenReason::MigEnabled
    } else if prediction.selection.is_void() {
        HiddenReason::MaskRepeats
    } else if mig_in_play && (!masked || prediction.named.contains(&place)) {
        HiddenReason::MigLimit
    } else if prediction.ignored.contains(&place) {
        HiddenReason::MaskCut
    } else if masked && !is_surely_in_mask {
        HiddenReason::NotInMask
    } else {
        HiddenReason::NotListed
    }
}
