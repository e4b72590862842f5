//! The hook that hears of each driver call before it is made.

use std::sync::OnceLock;

static LISTENER: OnceLock<fn(&'static str)> = OnceLock::new();

/// Has `listener` hear of every later call in this process. Only a helper sets one.
pub(crate) fn listen(listener: fn(&'static str)) {
    LISTENER.get_or_init(|| listener);
}

/// Says which driver function is called next.
#[inline]
pub(crate) fn announce(function: &'static str) {
    if let Some(listener) = LISTENER.get() {
        listener(function);
    }
}
