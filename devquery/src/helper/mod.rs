//! Running a collector in another process, because a driver can hang, crash or print, and because
//! starting CUDA spoils a later `fork`.
//!
//! The parent sends a few tasks at a time, each as a line of JSON. The helper answers with
//! messages: each driver call before it is made, each record as it is learnt, and the end of each
//! task. They collect in a journal that the parent can read if the helper falls silent, so a
//! healthy helper writes to its parent once for all the tasks. Events are sent as they come.

mod call;
#[cfg_attr(unix, path = "channel/socket.rs")]
#[cfg_attr(windows, path = "channel/pipes.rs")]
mod channel;
mod child;
#[cfg(target_os = "linux")]
mod fork;
mod inbox;
#[cfg_attr(target_os = "linux", path = "journal/shared.rs")]
#[cfg_attr(not(target_os = "linux"), path = "journal/none.rs")]
mod journal;
mod message;
mod process;
mod program;
mod retired;
mod serve;
mod supervisor;

pub use serve::run_helper_if_asked;
pub(crate) use supervisor::{Supervision, Supervisor};

/// The first argument of a helper.
const FLAG: &str = "--devquery-helper";

/// Both sides must agree on this: tasks and records are not a stable format.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " with protocol 2");
