//! A reference that threads replace without a lock, which a `fork` could leave held.

#![allow(unsafe_code)]

use std::{
    ptr,
    sync::atomic::{
        AtomicPtr,
        Ordering::{Acquire, Release},
    },
};

/// The `&'static T` that was set last.
pub(super) struct Latest<T>(AtomicPtr<T>);

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self(AtomicPtr::default())
    }
}

impl<T: Sync + 'static> Latest<T> {
    pub(super) fn get(&self) -> Option<&'static T> {
        // SAFETY: the pointer is null, or was made from a `&'static T` in `set`.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    pub(super) fn set(&self, value: &'static T) {
        self.0.store(ptr::from_ref(value).cast_mut(), Release);
    }
}
