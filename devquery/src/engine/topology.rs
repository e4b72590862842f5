//! The order in which a query asks for the topology, and which source it believes.

use std::collections::BTreeMap;
use std::mem;

use super::from_topology::Question;
use super::{Answer, Backend, Survey, Task};
use crate::base::fields::{Field, Reasons};
use crate::base::{Link, PciAddress, Reading, Reason};
use crate::host::locality;
use crate::host::locality::Branch;
use crate::locate::Sysroot;
use crate::model::{Gpu, Inventory, Place};

impl Survey<'_> {
    /// Fills in the topology of the wanted GPUs. It runs after the other readings, which show what
    /// GPUs to leave alone.
    pub(super) fn read_topology(&mut self, backend: &mut dyn Backend) {
        let mut wanted: Vec<_> = self.wanted().iter().map(|place| place.gpu).collect();
        wanted.dedup();
        let whole = |gpu| Place { gpu, slice: None };
        let stopped =
            (0..self.inventory.gpus.len()).map(|gpu| self.abandoned(whole(gpu))).collect();
        let root = &self.query.locations.sysroot;
        let mut reader = Reader { root, backend, stopped, answers: Vec::new() };

        let inventory = &mut self.inventory;
        inventory.host.cpu.cores = crate::host::cpu::cores(root);
        for &place in &wanted {
            let gpu = &mut inventory.gpus[place];
            reader.locate(place, gpu);
            let allowed = inventory.host.cpu.allowed_cpus.as_ref();
            gpu.allowed_cpus = gpu
                .cpus
                .as_ref()
                .and_then(|cpus| allowed.map(|allowed| allowed.intersection(cpus)));
            gpu.describe_slices();
        }
        reader.trace_paths(&mut inventory.gpus);
        for place in wanted {
            inventory.gpus[place].links = links(inventory, &inventory.gpus[place]);
        }
        for (place, answer) in reader.answers {
            self.absorb(whole(place), answer);
        }
    }
}

struct Reader<'a> {
    root: &'a Sysroot,
    backend: &'a mut dyn Backend,
    /// For each GPU on which a call has hung or crashed, which of the two it was.
    stopped: Vec<Option<Reason>>,
    answers: Vec<(usize, Answer)>,
}

impl Reader<'_> {
    /// CPUs and NUMA node from sysfs, or else NVML, and the NVLinks.
    fn locate(&mut self, place: usize, gpu: &mut Gpu) {
        let address = gpu.pci_address.value();
        gpu.cpus = match address.and_then(|address| locality::cpus(self.root, address)) {
            Some(cpus) => Reading::Value(cpus),
            None => self.ask(place, gpu, Question::Cpus).cpus,
        };
        gpu.numa_node = address
            .and_then(|address| locality::numa_node(self.root, address))
            .unwrap_or_else(|| self.ask(place, gpu, Question::NumaNode).numa_node);
        gpu.nvlinks = self.ask(place, gpu, Question::Nvlinks).nvlinks.map(|mut links| {
            // An older driver gives the address of an NVSwitch, and not its kind.
            let switches =
                links.to_devices.extract_if(.., |&at, _| locality::is_nvswitch(self.root, at));
            links.to_switches += switches.map(|(_, count)| count).sum::<u32>();
            links
        });
    }

    /// The PCIe path of each pair from NVML, or else sysfs.
    fn trace_paths(&mut self, gpus: &mut [Gpu]) {
        let branch =
            |gpu: &Gpu| Branch::of(self.root, gpu.pci_address.value()?, gpu.numa_node.value());
        let branches: Vec<_> = gpus.iter().map(branch).collect();
        let mut sound: Vec<_> = gpus
            .iter()
            .zip(&self.stopped)
            .map(|(gpu, stopped)| {
                stopped.is_none() && gpu.cpus.is_asked() && !reasons(gpu).any(Reason::is_failure)
            })
            .collect();
        let mut paths = vec![BTreeMap::new(); gpus.len()];
        for (a, b) in (0..gpus.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let (Some(here), Some(there)) =
                (gpus[a].pci_address.value(), gpus[b].pci_address.value())
            else {
                continue;
            };
            let mut path = None;
            if let Some(peer) = gpus[b].nvml_index.value().filter(|_| sound[a] && sound[b]) {
                let answer = self.ask(a, &gpus[a], Question::PciePath(peer, there)).pcie_paths;
                path = answer.get().and_then(|paths| paths.get(&there).copied());
                if answer.reason().is_some_and(Reason::is_failure) {
                    // Either may be at fault.
                    (sound[a], sound[b]) = (false, false);
                }
            }
            if let Some(path) =
                path.or_else(|| branches[a].as_ref()?.path_to(branches[b].as_ref()?))
            {
                paths[a].insert(there, path);
                paths[b].insert(here, path);
            }
        }
        for (gpu, paths) in gpus.iter_mut().zip(paths).filter(|(gpu, _)| gpu.cpus.is_asked()) {
            gpu.pcie_paths = gpu.pci_address.map(|_| paths);
        }
    }

    /// Asks NVML, unless it does not list the GPU or the GPU has stopped answering.
    fn ask(&mut self, place: usize, gpu: &Gpu, question: Question) -> Gpu {
        let gone = self.stopped[place].or(reasons(gpu).find(|&reason| reason == Reason::GpuLost));
        let (None, Some(index)) = (gone, gpu.nvml_index.value()) else {
            let reason = gone.or(gpu.nvml_index.reason()).unwrap_or(Reason::NotSupported);
            let mut unanswered = Gpu::default();
            question.leave_unanswered(&mut unanswered, reason);
            return unanswered;
        };
        let mut answer = self.backend.ask(&Task::ReadTopology(index, question));
        self.stopped[place] = answer.interruption;
        let read = mem::take(&mut answer.gpu);
        self.answers.push((place, answer));
        read
    }
}

/// Why NVML's readings of a GPU are missing. CUDA's can be missing from a sound one.
fn reasons(gpu: &Gpu) -> impl Iterator<Item = Reason> {
    let mut metrics = Reasons::new();
    gpu.metrics.list_reasons("", &mut metrics);
    let identity = [gpu.uuid.reason(), gpu.pci_address.reason(), gpu.name.reason()];
    let place =
        [gpu.minor.reason(), gpu.cpus.reason(), gpu.numa_node.reason(), gpu.nvlinks.reason()];
    identity.into_iter().chain(place).flatten().chain(metrics.into_values())
}

fn links(inventory: &Inventory, gpu: &Gpu) -> Reading<BTreeMap<PciAddress, Link>> {
    let known = |peer: &Gpu| peer.pci_address.value().zip(inventory.link(gpu, peer).value());
    let links = inventory.gpus.iter().filter_map(known).filter(|&(_, link)| link != Link::Same);
    gpu.pci_address.map(|_| links.collect())
}
