//! PCI addresses.

use std::fmt;
use std::str::FromStr;

use crate::base::ParseError;
use crate::base::text::{digits, pad};

/// Where a device sits on the PCI bus.
///
/// It parses from the spellings of CUDA, NVML and sysfs, and prints as sysfs does.
///
/// ```
/// let address: devquery::PciAddress = "00000000:4A:00.0".parse()?;
/// assert_eq!(address.to_string(), "0000:4a:00.0");
/// assert_eq!(address, "4a:00.0".parse()?);
/// # Ok::<(), devquery::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PciAddress {
    /// The domain, which can exceed 16 bits.
    pub domain: u32,
    /// The bus.
    pub bus: u8,
    /// The slot on the bus, 0 to 31.
    pub device: u8,
    /// The function, 0 to 7.
    pub function: u8,
}

impl PciAddress {
    fn parse(text: &str) -> Option<Self> {
        let below = |text, limit| digits(text, 16).filter(|&n| n < limit).map(|n| n as u8);
        let (slot, function) = text.split_once('.').unzip();
        let mut parts = slot.unwrap_or(text).rsplitn(3, ':');
        let (device, bus, domain) = (parts.next()?, parts.next()?, parts.next());
        // The drivers take an address without its domain or its function, but not without both.
        domain.or(function)?;
        Some(Self {
            domain: digits(domain.unwrap_or("0"), 16)?,
            bus: below(bus, 256)?,
            device: below(device, 32)?,
            function: below(function.unwrap_or("0"), 8)?,
        })
    }
}

impl FromStr for PciAddress {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text.trim())
            .ok_or_else(|| ParseError::new(text, "a PCI address such as 0000:4a:00.0"))
    }
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { domain, bus, device, function } = self;
        pad(f, format_args!("{domain:04x}:{bus:02x}:{device:02x}.{function:x}"))
    }
}

serde_as_text!(PciAddress);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_producer_s_spelling_parses() {
        for (text, expected) in [
            ("0000:0E:00.0", "0000:0e:00.0"),
            ("00000000:0E:00.0", "0000:0e:00.0"),
            ("0:e:0", "0000:0e:00.0"),
            ("0e:00.1", "0000:0e:00.1"),
            ("0001A2B3:00:1f.7\n", "1a2b3:00:1f.7"),
        ] {
            assert_eq!(text.parse::<PciAddress>().unwrap().to_string(), expected);
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in [
            "",
            "0e:00",
            "0:100:0.0",
            "0:0:20.0",
            "0:0:0.8",
            "0:0:0:0.0",
            "+0:0:0.0",
            "100000000:0:0.0",
        ] {
            assert!(text.parse::<PciAddress>().is_err(), "{text}");
        }
    }
}
