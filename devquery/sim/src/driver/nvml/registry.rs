//! Objects that the caller creates and frees.

use std::{
    collections::BTreeMap,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use super::prelude::*;

/// The handle of an object. It is never reused, so a stale or foreign one is refused.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(super) struct Token(pub usize);

impl Argument for Token {}

#[derive(Default)]
pub(super) struct Registry<T>(Mutex<BTreeMap<Token, T>>);

impl<T: Default> Registry<T> {
    pub(super) fn create(&self, out: Out<Token>) -> Status {
        static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
        let token = Token(NEXT.fetch_add(16, Relaxed));
        out.write(token)?;
        self.lock().insert(token, T::default());
        Ok(())
    }

    pub(super) fn with<R>(&self, token: Token, act: impl FnOnce(&mut T) -> R) -> Status<R> {
        self.lock().get_mut(&token).map(act).ok_or(Refusal::Invalid)
    }

    pub(super) fn free(&self, token: Token) -> Status {
        self.lock().remove(&token).map(drop).ok_or(Refusal::Invalid)
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<Token, T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
