//! Finding the devices that selectors name.

use std::fmt;

use crate::base::{PciAddress, Uuid};
use crate::model::{Gpu, Inventory, Place, Selector};

/// A selector that names no device, or more than one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SelectError {
    /// What was asked for.
    pub selector: Selector,
    /// Whether it matches several devices, rather than none.
    pub ambiguous: bool,
    /// A line on each device that it matches, or else on each that exists.
    pub candidates: Vec<String>,
}

impl fmt::Display for SelectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how_many = if self.ambiguous { "more than one" } else { "no" };
        write!(f, "{} matches {how_many} device", self.selector)
    }
}

impl std::error::Error for SelectError {}

impl Inventory {
    /// The one device that `selector` names.
    ///
    /// ```
    /// let host = devquery::Inventory::demo();
    /// assert_eq!(host.find(&"cuda:0".parse()?)?.name.to_string(), "NVIDIA L40S");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn find(&self, selector: &Selector) -> Result<&Gpu, SelectError> {
        let matches: Vec<_> = self.devices().filter(|device| selector.matches(device)).collect();
        let whole =
            |device: &&&Gpu| device.uuid.get().is_some_and(|&uuid| *selector == uuid.into());
        if let Some(device) =
            matches.first().filter(|_| matches.len() == 1).or_else(|| matches.iter().find(whole))
        {
            return Ok(device);
        }
        let ambiguous = !matches.is_empty();
        let candidates = if ambiguous { matches } else { self.devices().collect() };
        Err(SelectError {
            selector: selector.clone(),
            ambiguous,
            candidates: candidates.into_iter().map(describe).collect(),
        })
    }

    /// The devices that `selectors` name, in that order and each once.
    pub fn select(&self, selectors: &[Selector]) -> Result<Vec<&Gpu>, SelectError> {
        let mut devices: Vec<&Gpu> = Vec::new();
        for selector in selectors {
            let device = self.find(selector)?;
            if !device.is_among(&devices) {
                devices.push(device);
            }
        }
        Ok(devices)
    }

    /// The places of the devices that `selectors` name, or of all. A GPU brings its slices.
    pub(crate) fn places_of(&self, selectors: &[Selector]) -> Vec<Place> {
        let chosen: Vec<_> =
            selectors.iter().filter_map(|selector| self.find(selector).ok()).collect();
        let is_chosen = |place| self.at(place).is_among(&chosen);
        self.places()
            .filter(|&place| selectors.is_empty() || is_chosen(place) || is_chosen(place.parent()))
            .collect()
    }

    /// A copy with only the devices that `selectors` name. A GPU brings its slices, and a slice
    /// stays within its GPU.
    pub fn narrowed(&self, selectors: &[Selector]) -> Result<Self, SelectError> {
        let chosen = self.select(selectors)?;
        let is_chosen = |device: &Gpu| device.is_among(&chosen);
        let gpus = self.gpus.iter().filter_map(|gpu| {
            let mig: Vec<_> = gpu
                .mig
                .iter()
                .filter(|slice| is_chosen(gpu) || is_chosen(slice))
                .cloned()
                .collect();
            (is_chosen(gpu) || !mig.is_empty()).then(|| Gpu { mig, ..gpu.clone() })
        });
        Ok(Self { gpus: gpus.collect(), ..self.clone() })
    }
}

fn describe(device: &Gpu) -> String {
    let ordinal = device
        .cuda_ordinal
        .get()
        .map_or(device.visibility.to_string(), |ordinal| format!("cuda:{ordinal}"));
    let index = device.nvml_index.get().map(|_| device.label());
    let known = [
        Some(ordinal),
        index,
        device.uuid.get().map(Uuid::to_string),
        device.pci_address.get().map(PciAddress::to_string),
        device.name.get().cloned(),
    ];
    known.into_iter().flatten().collect::<Vec<_>>().join("  ")
}
