//! The checked settings that every rendering shares.

use std::sync::Arc;

use crate::cap::{Caps, Meter};
use crate::markers::Markers;
use crate::neutralize::Neutralizer;
use crate::redaction::Redaction;

pub(crate) struct Engine {
    pub(crate) redaction: Redaction,
    pub(crate) markers: Markers,
    pub(crate) neutralizer: Neutralizer,
    pub(crate) meter: Meter,
    pub(crate) caps: Caps,
    pub(crate) folds: bool,
    pub(crate) limits: Limits,
    /// Evidence knows its maker by this address. Holding the engine itself, with its closures, would make evidence
    /// and `Values` unsafe to unwind through.
    pub(crate) identity: Arc<()>,
}

/// The largest input of each sort, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) text: usize,
    pub(crate) json: usize,
    pub(crate) tree: usize,
}
