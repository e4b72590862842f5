//! Moving on to an older version of a struct.

use crate::base::{ErrorKind, Result};

/// Calls `older` if the driver does not know the version of the struct, for the functions that may
/// report this as an invalid argument.
pub(super) fn or_older_struct<T>(
    newest: Result<T>,
    older: impl FnOnce() -> Result<T>,
) -> Result<T> {
    newest.or_else(|error| match error.kind() {
        ErrorKind::InvalidArgument | ErrorKind::StructVersion => older(),
        _ => Err(error),
    })
}
