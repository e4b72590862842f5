//! CUDA's list, without asking CUDA.

use super::mask::{self, Selection, Target};
use crate::base::{Reading, Reason};
use crate::model::DeviceOrder;
use crate::model::{Gpu, Inventory, LibraryState};

/// From this driver branch on, a process can see several MIG slices, and whole GPUs beside them.
const FIRST_BRANCH_WITH_MANY_SLICES: u32 = 570;
const MAX_SLICES: usize = 64;

/// The list that CUDA would give.
#[derive(Debug)]
pub struct Prediction<'a> {
    /// The devices by ordinal. Where there is a doubt, this is the best guess.
    pub devices: Vec<&'a Gpu>,
    /// Why the driver might disagree.
    pub doubt: Option<Doubt>,
    /// The devices that the mask names, before MIG's limits apply.
    pub(super) named: Vec<&'a Gpu>,
    /// The devices that it names after its fault.
    pub(super) ignored: Vec<&'a Gpu>,
    pub(super) selection: Selection,
}

named_enum! {
    /// Why a prediction may be wrong.
    pub enum Doubt {
        /// A GPU could not be identified, a library failed, or there is no NVML to list them.
        IncompleteInventory = "incomplete_inventory",
        /// The order of different models is not known: CUDA's rule for it is unpublished.
        UnknownOrder = "unknown_order",
        /// An MPS daemon may renumber the devices.
        Mps = "mps",
        /// The order and the choice of MIG slices are not documented.
        Mig = "mig",
        /// The mask has a form that NVIDIA does not document.
        UndocumentedMask = "undocumented_mask",
    }
}

impl Prediction<'_> {
    /// A sentence on the entry that cut the list short or voided it.
    pub fn mask_fault(&self) -> Option<String> {
        self.selection.fault.as_ref().map(ToString::to_string)
    }
}

impl Inventory {
    /// The list that CUDA would give under a `CUDA_VISIBLE_DEVICES` (`None` for unset) and a
    /// `CUDA_DEVICE_ORDER`. It reads neither the environment nor the driver.
    ///
    /// ```
    /// use devquery::{DeviceOrder, Inventory};
    ///
    /// let host = Inventory::demo();
    /// let prediction = host.predict(Some("1,-1,0"), DeviceOrder::PciBusId);
    /// assert_eq!(prediction.devices, [&host.gpus[1]]);
    /// assert!(prediction.mask_fault().unwrap().contains("\"-1\""));
    /// ```
    pub fn predict(&self, mask: Option<&str>, order: DeviceOrder) -> Prediction<'_> {
        let candidates = Candidates::of(self, order);
        let uuids: Vec<_> = self.devices().filter_map(|device| device.uuid.value()).collect();
        let selection = match mask {
            Some(mask) => mask::select(mask, candidates.list.len(), &uuids),
            None => Selection {
                targets: (0..candidates.list.len()).map(Target::Index).collect(),
                ..Selection::default()
            },
        };
        let resolve = |targets: &[Target]| {
            targets.iter().filter_map(|&target| candidates.resolve(target)).collect::<Vec<_>>()
        };
        let (named, ignored) = (resolve(&selection.targets), resolve(&selection.ignored));

        let by_index = !named.is_empty() && !mask.is_some_and(mask::is_uuid);
        let mig = self.gpus.iter().any(Gpu::has_mig_on);
        let doubts = [
            (Doubt::IncompleteInventory, !candidates.complete),
            (
                Doubt::UnknownOrder,
                (by_index && !candidates.ordered) || order == DeviceOrder::Unrecognized,
            ),
            (Doubt::Mps, self.environment.mps),
            (Doubt::Mig, mig && mask != Some("")),
            (Doubt::UndocumentedMask, selection.uncertain),
        ];
        let doubt = doubts.into_iter().find(|&(_, applies)| applies).map(|(doubt, _)| doubt);
        if self.lacks_cuda() {
            return Prediction {
                devices: Vec::new(),
                doubt: None,
                named,
                ignored,
                selection: Selection::default(),
            };
        }
        Prediction {
            devices: candidates.within_mig_limits(&named),
            doubt,
            named,
            ignored,
            selection,
        }
    }

    /// Whether there is no libcuda to give anything an ordinal.
    pub(crate) fn lacks_cuda(&self) -> bool {
        matches!(self.driver.cuda_state(), Some(LibraryState::Absent | LibraryState::Stub))
    }
}

/// What a mask chooses from.
struct Candidates<'a> {
    inventory: &'a Inventory,
    /// What the mask's indices count.
    list: Vec<&'a Gpu>,
    many_slices: bool,
    ordered: bool,
    complete: bool,
}

impl<'a> Candidates<'a> {
    fn of(inventory: &'a Inventory, order: DeviceOrder) -> Self {
        let branch = inventory
            .driver
            .version
            .get()
            .and_then(|version| version.split('.').next()?.parse::<u32>().ok());
        let many_slices = branch.is_none_or(|branch| branch >= FIRST_BRANCH_WITH_MANY_SLICES);
        // Whether CUDA has listed its devices with no mask in the way.
        let ranked = inventory.devices().any(|device| device.default_ordinal.is_asked());
        let unlisted = |gpu: &Gpu| {
            ranked
                && many_slices
                && gpu.default_ordinal == Reading::NOT_SUPPORTED
                && !gpu.has_mig_on()
        };

        let mut gpus: Vec<_> =
            inventory.gpus.iter().filter(|gpu| !gpu.is_denied() && !unlisted(gpu)).collect();
        if ranked && !inventory.gpus.iter().any(Gpu::has_mig_on) {
            gpus.retain(|gpu| gpu.default_ordinal != Reading::NOT_SUPPORTED);
        }
        Gpu::sort(&mut gpus, |a, b| a.pci_address.get().cmp(&b.pci_address.get()));
        let alike = gpus.windows(2).all(|pair| pair[0].name == pair[1].name);
        let complete = inventory.driver.cuda_state() != Some(LibraryState::Failed)
            && (ranked
                || inventory.driver.nvml_state().is_none_or(|state| state == LibraryState::Ready))
            && gpus.iter().all(|gpu| is_identified(gpu));

        let mut list: Vec<_> = gpus.into_iter().flat_map(|gpu| offered(gpu, many_slices)).collect();
        let all_ranked = list.iter().all(|device| device.default_ordinal.get().is_some());
        if order != DeviceOrder::PciBusId && all_ranked {
            Gpu::sort(&mut list, |a, b| a.default_ordinal.get().cmp(&b.default_ordinal.get()));
        }
        let ordered = order == DeviceOrder::PciBusId || all_ranked || alike;
        Self { inventory, list, many_slices, ordered, complete }
    }

    fn resolve(&self, target: Target) -> Option<&'a Gpu> {
        match target {
            Target::Index(index) => self.list.get(index).copied(),
            Target::Uuid(uuid) => {
                let device =
                    self.inventory.devices().find(|device| device.uuid.value() == Some(uuid))?;
                match device.has_mig_on() {
                    true => device.mig.first(),
                    false => Some(device)
                        .filter(|device| device.is_mig_slice() || device.is_among(&self.list)),
                }
            }
        }
    }

    fn within_mig_limits(&self, named: &[&'a Gpu]) -> Vec<&'a Gpu> {
        if !self.many_slices
            && let Some(&slice) = named.iter().find(|device| device.is_mig_slice())
        {
            return vec![slice];
        }
        let mut instances = Vec::new();
        let mut devices = named.to_vec();
        devices.retain(|device| {
            if !device.is_mig_slice() {
                return true;
            }
            let instance = (device.nvml_index, device.gpu_instance_id);
            let admitted = instances.len() < MAX_SLICES && !instances.contains(&instance);
            instances.extend(admitted.then_some(instance));
            admitted
        });
        devices
    }
}

fn is_identified(gpu: &Gpu) -> bool {
    let failed =
        |reason: Option<Reason>| reason.is_some_and(|reason| reason != Reason::NotSupported);
    gpu.uuid.get().is_some()
        && gpu.name.get().is_some()
        && !failed(gpu.pci_address.reason())
        && !failed(gpu.mig_enabled.reason())
}

/// The devices that a GPU puts in the unmasked list: itself, or one slice of each GPU instance.
fn offered(gpu: &Gpu, many_slices: bool) -> Vec<&Gpu> {
    if !gpu.has_mig_on() {
        return vec![gpu];
    }
    let mut slices: Vec<&Gpu> = Vec::new();
    for slice in &gpu.mig {
        if slices.is_empty()
            || many_slices
                && slices.iter().all(|other| other.gpu_instance_id != slice.gpu_instance_id)
        {
            slices.push(slice);
        }
    }
    slices
}
