//! How two GPUs are connected.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crate::text::{digits, strip_prefix_ignore_case};
use crate::{Gpu, Inventory, ParseError, PciAddress, Reading, Reason};

/// The connection between two GPUs. A better one is greater, and each prints as in
/// `nvidia-smi topo -m`.
///
/// ```
/// use devquery::Link;
///
/// assert!(Link::Nvlink(18) > Link::Nvlink(4) && Link::Nvlink(1) > Link::SingleSwitch);
/// assert_eq!(Link::Nvlink(18).to_string(), "NV18");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Link {
    /// `SYS`: PCIe, and the interconnect between NUMA nodes.
    System,
    /// `NODE`: PCIe, between two host bridges of one NUMA node.
    Node,
    /// `PHB`: PCIe, through one host bridge.
    HostBridge,
    /// `PXB`: PCIe, through several switches and no host bridge.
    MultipleSwitches,
    /// `PIX`: PCIe, through at most one switch.
    SingleSwitch,
    /// `NV#`: this many NVLinks, direct or through NVSwitches.
    Nvlink(u32),
    /// `X`: the same GPU.
    Same,
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::System => "SYS",
            Self::Node => "NODE",
            Self::HostBridge => "PHB",
            Self::MultipleSwitches => "PXB",
            Self::SingleSwitch => "PIX",
            Self::Nvlink(count) => return f.pad(&format!("NV{count}")),
            Self::Same => "X",
        })
    }
}

impl FromStr for Link {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        use Link::*;
        let name = text.trim();
        let count = strip_prefix_ignore_case(name, "NV").and_then(|count| digits(count, 10));
        let named = [System, Node, HostBridge, MultipleSwitches, SingleSwitch, Same]
            .into_iter()
            .find(|link| link.to_string().eq_ignore_ascii_case(name));
        named
            .or(count.filter(|&count| count > 0).map(Nvlink))
            .ok_or_else(|| ParseError::new(text, "a link such as NV18, PIX or SYS"))
    }
}

serde_as_text!(Link);

/// A GPU's active NVLinks, counted by where they end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
#[non_exhaustive]
pub struct Nvlinks {
    /// At another GPU, or at a device of which only the address is known.
    pub to_devices: BTreeMap<PciAddress, u32>,
    /// At an NVSwitch.
    pub to_switches: u32,
    /// At a CPU.
    pub to_cpus: u32,
    /// Where the driver does not say.
    pub to_unknown: u32,
}

impl Inventory {
    /// The best connection between two of its GPUs, if the query asked for the
    /// [topology](crate::Query::topology). It calls no driver.
    ///
    /// NVLinks that could not be read give their reason, since the PCIe path might understate the
    /// connection. Where there is no NVML to ask, the PCIe path is the answer.
    pub fn link(&self, from: &Gpu, to: &Gpu) -> Reading<Link> {
        let (from, to) = (self.physical(from), self.physical(to));
        if std::ptr::eq(from, to) {
            return Reading::Value(Link::Same);
        }
        from.pci_address.and_then(|here| to.pci_address.map(|there| (here, there))).and_then(
            |(here, there)| match (from.nvlinks.as_ref(), to.nvlinks.as_ref()) {
                (Reading::Value(ours), Reading::Value(theirs)) => {
                    let direct = ours.to_devices.get(&there).max(theirs.to_devices.get(&here));
                    let switched = ours.to_switches.min(theirs.to_switches);
                    match switched.saturating_add(direct.copied().unwrap_or(0)) {
                        0 => pcie_path(from, there),
                        count => Reading::Value(Link::Nvlink(count)),
                    }
                }
                (ours, theirs) => {
                    let mut reasons = ours.reason().into_iter().chain(theirs.reason());
                    let unread = reasons.find(|&reason| reason != Reason::NotSupported);
                    unread.map_or_else(|| pcie_path(from, there), Reading::Unavailable)
                }
            },
        )
    }

    /// The listed GPU at the address of `gpu`, which may be a copy.
    fn physical<'a>(&'a self, gpu: &'a Gpu) -> &'a Gpu {
        let address = gpu.pci_address.get();
        let is_it = |row: &&Gpu| address.is_some() && row.pci_address.get() == address;
        self.gpus.iter().find(is_it).unwrap_or(gpu)
    }
}

fn pcie_path(from: &Gpu, to: PciAddress) -> Reading<Link> {
    from.pcie_paths.as_ref().and_then(|paths| Reading::if_supported(paths.get(&to).copied()))
}
