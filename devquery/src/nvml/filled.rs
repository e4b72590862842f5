//! Arrays of a fixed size, of which the driver fills a part.

use crate::base::{Error, ErrorKind, Result};

/// The first `count` entries. A count beyond the array is the driver's fault.
pub(super) fn filled<T>(entries: &[T], count: u32) -> Result<&[T]> {
    entries.get(..count as usize).ok_or_else(|| {
        let detail = format_args!("the driver counts {count} entries where {} fit", entries.len());
        Error::new(ErrorKind::InvalidData, detail)
    })
}
