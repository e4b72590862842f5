//! The settings that decide CUDA's list.

/// The settings under which an inventory's ordinals hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
#[non_exhaustive]
pub struct CudaEnvironment {
    /// `CUDA_VISIBLE_DEVICES`, if it is set. An empty one hides everything.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub mask: Option<String>,
    /// `CUDA_DEVICE_ORDER`.
    pub device_order: DeviceOrder,
    /// Whether there are signs of an MPS daemon, which can renumber devices for its clients.
    pub mps: bool,
}

named_enum! {
    /// A value of `CUDA_DEVICE_ORDER`.
    #[derive(Default)]
    pub enum DeviceOrder {
        /// The default, which ranks models by an unpublished rule.
        #[default]
        FastestFirst = "FASTEST_FIRST",
        /// By ascending PCI address.
        PciBusId = "PCI_BUS_ID",
        /// A value that NVIDIA does not document.
        #[cfg_attr(feature = "serde", serde(other))]
        Unrecognized = "unrecognized",
    }
}

impl CudaEnvironment {
    pub(crate) const MASK: &str = "CUDA_VISIBLE_DEVICES";
    pub(crate) const ORDER: &str = "CUDA_DEVICE_ORDER";

    /// Whether CUDA lists every device that it can, in its default order.
    pub(crate) fn is_plain(&self) -> bool {
        self.mask.is_none() && self.device_order == DeviceOrder::FastestFirst
    }
}
