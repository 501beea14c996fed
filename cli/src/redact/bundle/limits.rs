//! How far one file may unfold, so that a small archive cannot take all the time or the disk.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::redact::event::Fault;
use crate::size;

/// Logs shrink to a tenth or a fiftieth. An archive that is made to do harm shrinks to a thousandth, or far less.
const EXPANSION: u64 = 200;
const LEAST_EXPANDED_BYTES: u64 = 1 << 30;
const PIPED_EXPANDED_BYTES: u64 = 16 << 30;

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Limits {
    /// How many layers of archive and compression may lie around a file
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u8).range(..=32))]
    max_depth: u8,
    /// How many members an archive may have, with those of the archives in it
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    max_members: u64,
    /// How much one file may expand to [default: 200 times its size and at least 1 GiB, or 16 GiB for a pipe]
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<u64>)]
    max_expanded_bytes: Option<u64>,
}

/// What one outermost file has used. Once it is overdrawn it stays so, and all work on that file ends.
pub(super) struct Budget {
    limits: Limits,
    max_bytes: u64,
    bytes: AtomicU64,
    members: AtomicU64,
}

impl Budget {
    pub(super) fn new(limits: Limits, file_len: Option<u64>) -> Self {
        let by_len = |len: u64| len.saturating_mul(EXPANSION).max(LEAST_EXPANDED_BYTES);
        let max_bytes = limits.max_expanded_bytes.unwrap_or(file_len.map_or(PIPED_EXPANDED_BYTES, by_len));
        Self { limits, max_bytes, bytes: AtomicU64::new(0), members: AtomicU64::new(0) }
    }

    /// The error only stops the reader. [`check`](Self::check) has the message.
    pub(super) fn spend_bytes(&self, len: u64) -> io::Result<()> {
        let _ = self.bytes.fetch_update(Relaxed, Relaxed, |spent| Some(spent.saturating_add(len)));
        self.check().or(Err(io::ErrorKind::FileTooLarge.into()))
    }

    /// Refuses a member by the size that it declares, without expanding it.
    pub(super) fn foresee(&self, len: u64) -> Result<(), Fault> {
        if len > self.max_bytes { self.spend_bytes(len).map_err(Fault::reading) } else { Ok(()) }
    }

    pub(super) fn spend_members(&self, count: u64) -> Result<(), Fault> {
        self.members.fetch_add(count, Relaxed);
        self.check()
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        let (bytes, members) = (self.max_bytes, self.limits.max_members);
        if self.bytes.load(Relaxed) > bytes {
            Err(Fault::unread(format!("it expands to more than {bytes} bytes; see --max-expanded-bytes")))
        } else if self.members.load(Relaxed) > members {
            Err(Fault::unread(format!("it has more than {members} members; see --max-members")))
        } else {
            Ok(())
        }
    }

    pub(super) fn check_depth(&self, depth: usize) -> Result<(), Fault> {
        let most = self.limits.max_depth;
        if depth > most.into() {
            return Err(Fault::unread(format!("it is nested more than {most} layers deep; see --max-depth")));
        }
        Ok(())
    }
}
