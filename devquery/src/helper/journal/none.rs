//! Where there is no journal, and the helper sends what it has before every call.

use std::fs::File;

#[derive(Debug)]
pub(super) enum Reader {}

impl Reader {
    pub(super) fn create() -> Option<(Self, File)> {
        None
    }

    pub(super) fn read(&self, _from: u64) -> Option<Vec<u8>> {
        match *self {}
    }
}

pub(super) enum Writer {}

impl Writer {
    pub(super) fn open() -> Option<Self> {
        None
    }

    pub(super) fn record(&mut self, _start: u64, _unsent: &[u8]) -> bool {
        match *self {}
    }
}
