//! Text on its way to the driver.

use std::ffi::{CString, c_char};

use crate::base::{Error, ErrorKind, Result};

/// `text` with a NUL after it. `what` names it in the error.
pub(super) fn terminated(what: &str, text: &[u8]) -> Result<CString> {
    CString::new(text).map_err(|_| {
        Error::new(ErrorKind::InvalidArgument, format_args!("the {what} contains a NUL"))
    })
}

/// `text` as a field of a C struct, which must have room for the NUL too.
pub(super) fn field<const SIZE: usize>(what: &str, text: &str) -> Result<[c_char; SIZE]> {
    let text = terminated(what, text.as_bytes())?;
    let (length, most) = (text.count_bytes(), SIZE - 1);
    if length > most {
        let detail = format_args!("the {what} has {length} bytes, and at most {most} fit");
        return Err(Error::new(ErrorKind::InvalidArgument, detail));
    }
    let mut field = [0; SIZE];
    for (place, &byte) in field.iter_mut().zip(text.as_bytes()) {
        *place = c_char::from_ne_bytes([byte]);
    }
    Ok(field)
}
