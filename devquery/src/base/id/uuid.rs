//! UUIDs of GPUs and MIG slices.

use std::fmt;
use std::str::FromStr;

use crate::base::ParseError;
use crate::base::text::{digits, pad, strip_prefix_ignore_case};

/// The name of a GPU or a MIG slice that holds under every numbering. It prints as
/// `nvidia-smi -L` does.
///
/// ```
/// let uuid: devquery::Uuid = "gpu-00112233-4455-6677-8899-AABBCCDDEEFF".parse()?;
/// assert_eq!(uuid.to_string(), "GPU-00112233-4455-6677-8899-aabbccddeeff");
/// # Ok::<(), devquery::ParseError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Uuid {
    bytes: [u8; 16],
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Form {
    Gpu,
    Mig,
    /// `MIG-GPU-<parent>/<GPU instance>/<compute instance>`, from drivers before 470.
    OldMig(u32, u32),
    /// No prefix, as NVML on Jetson gives it.
    Bare,
}

/// The number of bytes in each dash-separated group.
const GROUPS: [usize; 5] = [4, 2, 2, 2, 6];

impl Uuid {
    /// The UUID of a whole GPU.
    pub const fn gpu(bytes: [u8; 16]) -> Self {
        Self { bytes, form: Form::Gpu }
    }

    /// The UUID of a MIG slice.
    pub const fn mig(bytes: [u8; 16]) -> Self {
        Self { bytes, form: Form::Mig }
    }

    /// The bytes that CUDA gives. For the old `MIG-GPU-…` form they are the parent GPU's.
    pub const fn as_bytes(&self) -> &[u8; 16] {
        &self.bytes
    }

    /// Whether it names a MIG slice.
    pub const fn is_mig(&self) -> bool {
        matches!(self.form, Form::Mig | Form::OldMig(..))
    }

    /// Whether it has the form `MIG-GPU-<parent>/<instance>/<instance>` of drivers before 470.
    pub const fn is_old_mig(&self) -> bool {
        matches!(self.form, Form::OldMig(..))
    }

    fn parse(text: &str) -> Option<Self> {
        let (hex, form) = if let Some(rest) = strip_prefix_ignore_case(text, "MIG-GPU-") {
            let (hex, instances) = rest.split_once('/')?;
            let (gpu, compute) = instances.split_once('/')?;
            (hex, Form::OldMig(digits(gpu, 10)?, digits(compute, 10)?))
        } else if let Some(hex) = strip_prefix_ignore_case(text, "MIG-") {
            (hex, Form::Mig)
        } else if let Some(hex) = strip_prefix_ignore_case(text, "GPU-") {
            (hex, Form::Gpu)
        } else {
            (text, Form::Bare)
        };
        if !hex.split('-').map(str::len).eq(GROUPS.map(|bytes| 2 * bytes)) {
            return None;
        }
        let mut nibbles = hex.chars().filter(|&c| c != '-');
        let number = nibbles
            .try_fold(0, |number: u128, c| Some(number << 4 | u128::from(c.to_digit(16)?)))?;
        Some(Self { bytes: number.to_be_bytes(), form })
    }
}

impl FromStr for Uuid {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text.trim())
            .ok_or_else(|| ParseError::new(text, "the UUID of a GPU or a MIG slice"))
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        pad(f, fmt::from_fn(|f| self.write(f)))
    }
}

impl Uuid {
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.form {
            Form::Gpu => "GPU-",
            Form::Mig => "MIG-",
            Form::OldMig(..) => "MIG-GPU-",
            Form::Bare => "",
        })?;
        let digits = format!("{:032x}", u128::from_be_bytes(self.bytes));
        let mut rest = digits.as_str();
        for length in GROUPS {
            let group;
            (group, rest) = rest.split_at(2 * length);
            f.write_str(group)?;
            f.write_str(if rest.is_empty() { "" } else { "-" })?;
        }
        match self.form {
            Form::OldMig(gpu, compute) => write!(f, "/{gpu}/{compute}"),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Uuid({self})")
    }
}

serde_as_text!(Uuid);

#[cfg(test)]
mod tests {
    use super::*;

    const HEX: &str = "00112233-4455-6677-8899-aabbccdd00ff";

    #[test]
    fn each_form_prints_as_it_was_given() {
        for (prefix, suffix, mig) in
            [("GPU-", "", false), ("", "", false), ("MIG-", "", true), ("MIG-GPU-", "/13/0", true)]
        {
            let text = format!("{prefix}{HEX}{suffix}");
            let uuid: Uuid = text.parse().unwrap();
            assert_eq!((uuid.to_string(), uuid.is_mig()), (text, mig));
            assert_eq!(uuid.as_bytes(), &0x00112233_4455_6677_8899_aabbccdd00ff_u128.to_be_bytes());
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in [
            "GPU-0011".to_owned(),
            "GPU-????????-????-????-????-????????????".to_owned(),
            format!("GPU-{HEX}0"),
            format!("MIG-GPU-{HEX}/1"),
            format!("GPU-{}", HEX.replace("ff", "é")),
        ] {
            assert!(text.parse::<Uuid>().is_err(), "{text}");
        }
    }
}
