//! The caller's memory, where the table says what lies there.

#![allow(unsafe_code)]

use std::ptr;

/// A position in the arguments of a call, or in what they point to.
///
/// As with the types in `pointer.rs`, C vouches that each pointer is null or valid for the call.
/// This module's users keep within what the table and the caller's counts declare.
#[derive(Clone, Copy)]
pub(super) struct Address(*mut u8);

impl Address {
    /// Where an argument lies. Such a value is an input, and so is never written.
    pub(super) fn of_argument(word: &u64, size: usize) -> Self {
        Self(ptr::from_ref(word).cast::<u8>().cast_mut()).add(padding(size))
    }

    pub(super) fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Null stays null.
    pub(super) fn add(self, bytes: usize) -> Self {
        if self.is_null() { self } else { Self(self.0.wrapping_add(bytes)) }
    }

    /// Where the pointer at this address leads.
    pub(super) fn follow(self) -> Self {
        Self(ptr::with_exposed_provenance_mut(self.read(size_of::<usize>()) as usize))
    }

    /// The integer of `size` bytes, or 0 at null.
    pub(super) fn read(self, size: usize) -> u64 {
        let mut bytes = [0; 8];
        if !self.is_null() {
            // SAFETY: the caller has a value of this size here, and the slice has room for it.
            unsafe { self.0.copy_to(bytes[padding(size)..][..size].as_mut_ptr(), size) };
        }
        u64::from_ne_bytes(bytes)
    }

    /// Cuts `value` to `size` bytes, and writes it unless the address is null.
    pub(super) fn write(self, size: usize, value: u64) {
        if !self.is_null() {
            let bytes = value.to_ne_bytes();
            // SAFETY: the caller has room for a value of this size here, and the slice is as long.
            unsafe { self.0.copy_from(bytes[padding(size)..][..size].as_ptr(), size) };
        }
    }
}

/// The bytes in a word that come before a value of this size.
fn padding(size: usize) -> usize {
    if cfg!(target_endian = "big") { 8 - size } else { 0 }
}

/// The bits of an argument of an exported function, all of which are integers or pointers.
pub(in crate::driver) fn word<T: crate::driver::export::Argument>(argument: &T) -> u64 {
    Address(ptr::from_ref(argument).cast::<u8>().cast_mut()).read(size_of::<T>())
}
