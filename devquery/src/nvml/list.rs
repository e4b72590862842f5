//! Calls that fill an array whose length can change between them.

use std::ptr;

use crate::base::{Error, ErrorKind, Result};

/// Far more entries than a device can have. A larger count is a driver's fault, not a size.
const MAX_ENTRIES: u32 = 1 << 16;
const ATTEMPTS: usize = 6;

/// Calls `fill(&mut count, entries)` with room for `count` entries, until they fit. The first call
/// has room for `capacity`, and gets a null pointer if that is zero.
pub(super) fn read<T: Clone + Default>(
    mut capacity: u32,
    fill: &mut dyn FnMut(&mut u32, *mut T) -> Result<()>,
) -> Result<Vec<T>> {
    for _ in 0..ATTEMPTS {
        let mut entries = vec![T::default(); capacity as usize];
        let mut count = capacity;
        let pointer = if capacity == 0 { ptr::null_mut() } else { entries.as_mut_ptr() };
        match fill(&mut count, pointer) {
            Ok(()) if count <= capacity => {
                entries.truncate(count as usize);
                return Ok(entries);
            }
            Err(error) if error.kind() != ErrorKind::BufferTooSmall => return Err(error),
            _ if count > MAX_ENTRIES => {
                let detail = format_args!("the driver counts {count} entries");
                return Err(Error::new(ErrorKind::InvalidData, detail));
            }
            _ => capacity = (2 * count.max(capacity) + 8).min(MAX_ENTRIES),
        }
    }
    let detail = format_args!("the driver's list outgrew its buffer {ATTEMPTS} times in a row");
    Err(Error::new(ErrorKind::BufferTooSmall, detail))
}

/// As [`read`], for a call that says "not found" when it has no new samples.
pub(super) fn read_samples<T: Clone + Default>(
    fill: &mut dyn FnMut(&mut u32, *mut T) -> Result<()>,
) -> Result<Vec<T>> {
    match read(0, fill) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        samples => samples,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The outcome, and the room in each call, over a driver that claims `needs(room)` entries.
    fn against(needs: impl Fn(u32) -> u32, succeeds: bool) -> (Result<usize, ErrorKind>, Vec<u32>) {
        let mut rooms = Vec::new();
        let entries = read::<u8>(0, &mut |count, _| {
            let room = std::mem::replace(count, needs(*count));
            rooms.push(room);
            let fits = succeeds || *count <= room;
            if fits { Ok(()) } else { Err(Error::bare(ErrorKind::BufferTooSmall)) }
        });
        (entries.map(|entries| entries.len()).map_err(|error| error.kind()), rooms)
    }

    #[test]
    fn a_list_that_grows_is_asked_for_again() {
        let needs = |room| if room == 0 { 1 } else { 50 };
        assert_eq!(against(needs, false), (Ok(50), vec![0, 10, 108]));
    }

    #[test]
    fn no_count_costs_unbounded_calls_or_memory() {
        for succeeds in [false, true] {
            let (outcome, rooms) = against(|room| room + 1, succeeds);
            assert_eq!((outcome, rooms.len()), (Err(ErrorKind::BufferTooSmall), ATTEMPTS));
            assert_eq!(against(|_| u32::MAX, succeeds), (Err(ErrorKind::InvalidData), vec![0]));
        }
    }
}
