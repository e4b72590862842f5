//! Structs that end in opaque data of any length.

use std::marker::PhantomData;
use std::mem::offset_of;

use crate::base::{Error, ErrorKind, Result};
use crate::nvml::{list, sys};

const WORD: usize = size_of::<u32>();

/// The start of a record.
///
/// # Safety
///
/// Any bytes are a value of the type, and it needs no more alignment than a `u32`.
pub(super) unsafe trait Header {
    /// Where the opaque data begin. The `u32` just before them is their size in bytes.
    const OPAQUE_OFFSET: usize;
}

// SAFETY: it holds only 32-bit numbers and characters.
unsafe impl Header for sys::nvmlVgpuMetadata_t {
    const OPAQUE_OFFSET: usize = offset_of!(Self, opaqueData);
}

// SAFETY: it holds only 32-bit numbers and characters.
unsafe impl Header for sys::nvmlVgpuPgpuMetadata_t {
    const OPAQUE_OFFSET: usize = offset_of!(Self, opaqueData);
}

/// A whole `H`, and at least as much opaque data as it announces.
#[derive(Clone)]
pub(super) struct Record<H> {
    words: Vec<u32>,
    header: PhantomData<H>,
}

impl<H: Header> Record<H> {
    /// Calls `fill(record, &mut size)` with room for `size` bytes, until the record fits.
    pub(super) fn read(fill: &dyn Fn(*mut H, &mut u32) -> Result<()>) -> Result<Self> {
        let words = list::read(0, &mut |count, words: *mut u32| {
            let mut size = *count * WORD as u32;
            let result = fill(words.cast(), &mut size);
            *count = size.div_ceil(WORD as u32);
            result
        })?;
        let size = words.len() * WORD;
        Self::new(words, size, ErrorKind::InvalidData)
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let words = bytes.chunks(WORD).map(|chunk| {
            let mut word = [0; WORD];
            word[..chunk.len()].copy_from_slice(chunk);
            u32::from_ne_bytes(word)
        });
        Self::new(words.collect(), bytes.len(), ErrorKind::InvalidArgument)
    }

    /// Refuses a record of `size` bytes that should be longer, with an error of this kind.
    fn new(mut words: Vec<u32>, size: usize, kind: ErrorKind) -> Result<Self> {
        let opaque = words.get(H::OPAQUE_OFFSET / WORD - 1).copied().unwrap_or(0);
        let needed = H::OPAQUE_OFFSET.saturating_add(opaque as usize);
        if size < needed {
            return Err(Error::new(
                kind,
                format_args!("the vGPU metadata has {size} of its {needed} bytes"),
            ));
        }
        words.resize(words.len().max(size_of::<H>().div_ceil(WORD)), 0);
        Ok(Self { words, header: PhantomData })
    }

    pub(super) fn header(&self) -> &H {
        // SAFETY: `new` made the words at least as long as an `H`, and `Header` promises the rest.
        unsafe { &*self.words.as_ptr().cast() }
    }

    pub(super) fn as_mut_ptr(&mut self) -> *mut H {
        self.words.as_mut_ptr().cast()
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_ne_bytes()).collect()
    }
}

impl<H> PartialEq for Record<H> {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}
