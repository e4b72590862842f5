//! Sizes as people type them.

use crate::base::ParseError;

/// Parses a size in bytes. Units are binary and in any case, so `40G`, `40GB`, `40GiB` and `40 gb`
/// are the same. A number needs a unit, unless it is zero: a bare `40` could mean anything.
///
/// ```
/// assert_eq!(devquery::jobs::parse_size("0.5T"), Ok(512 << 30));
/// ```
pub fn parse_size(text: &str) -> Result<u64, ParseError> {
    parse(&text.trim().to_ascii_lowercase())
        .ok_or_else(|| ParseError::new(text, "a size such as 40G, 512MiB or 0.5T"))
}

fn parse(text: &str) -> Option<u64> {
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let (number, unit) = (number.parse::<f64>().ok()?, unit.trim_start());
    let power = match unit.split_at_checked(1) {
        None if number == 0.0 => 0,
        Some(("b", "")) => 0,
        Some((prefix, "" | "b" | "i" | "ib")) => "kmgtp".find(prefix)? as i32 + 1,
        _ => return None,
    };
    let bytes = (number * 1024_f64.powi(power)).ceil();
    (bytes < u64::MAX as f64).then_some(bytes as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_binary_however_they_are_typed() {
        for text in ["40G", "40GiB", "40 gb", " 40\u{a0}Gi ", "40960M", "40.0g", "42949672960B"] {
            assert_eq!(parse_size(text), Ok(40 << 30), "{text}");
        }
        for text in ["", "40", "G", "-1G", "1e3G", "1,5G", "40X", "40GG", "1.2.3G", "99999P", "40é"]
        {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
