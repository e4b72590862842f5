//! The field ids whose meaning has changed between drivers.

use crate::base::{Error, ErrorKind, Result};

/// Whether some driver knows the field `id` of today's header by another number.
pub(super) fn varies(id: u32) -> bool {
    matches!(id, 199 | 200 | 251..=273)
}

/// How a driver numbers its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Numbering {
    /// Before 570, ids 199 and 200 can be each other's, and there are none from 251.
    Unsettled,
    /// From 575 to 580.76, the five fields of 269 to 273 stand ahead of the eighteen from 251.
    Rotated,
    /// As in today's header.
    Current,
}

impl Numbering {
    pub(super) fn of_driver(version: &str) -> Result<Self> {
        let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
        match numbers.next().flatten().zip(numbers.next().flatten()) {
            Some((..570, _)) => Ok(Self::Unsettled),
            Some((575..580, _) | (580, ..82)) => Ok(Self::Rotated),
            Some(_) => Ok(Self::Current),
            None => Err(Error::new(
                ErrorKind::InvalidData,
                format_args!("the driver's version {version:?} does not say what field ids mean"),
            )),
        }
    }

    /// The driver's number for the field `id` of today's header, if that is known.
    pub(super) fn translate(self, id: u32) -> Option<u32> {
        match (self, id) {
            (Self::Unsettled, _) if varies(id) => None,
            (Self::Rotated, 251..=268) => Some(id + 5),
            (Self::Rotated, 269..=273) => Some(id - 18),
            _ => Some(id),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rotated numbers are those of CUDA 12.9's header.
    #[test]
    fn each_driver_gets_its_own_numbers() {
        let current = [82, 199, 251, 268, 269, 273].map(Some);
        let rotated = [82, 199, 256, 273, 251, 255].map(Some);
        for (version, expected) in [
            ("560.35.03", [Some(82), None, None, None, None, None]),
            ("570.148.08", current),
            ("575.57.08", rotated),
            ("580.76.05", rotated),
            ("580.82.07", current),
            ("580.105.08", current),
        ] {
            let numbering = Numbering::of_driver(version).unwrap();
            assert_eq!(current.map(|id| numbering.translate(id?)), expected, "{version}");
        }
        assert_eq!(Numbering::of_driver("new").unwrap_err().kind(), ErrorKind::InvalidData);
    }
}
