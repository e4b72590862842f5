//! How two GPUs are connected.

use std::fmt;
use std::str::FromStr;

use crate::base::ParseError;
use crate::base::text::{digits, pad, strip_prefix_ignore_case};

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
        pad(
            f,
            match self {
                Self::System => "SYS",
                Self::Node => "NODE",
                Self::HostBridge => "PHB",
                Self::MultipleSwitches => "PXB",
                Self::SingleSwitch => "PIX",
                Self::Nvlink(count) => return pad(f, format_args!("NV{count}")),
                Self::Same => "X",
            },
        )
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
