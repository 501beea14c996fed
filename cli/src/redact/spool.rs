//! Bytes that wait for their turn: in memory while they are few, and then in a temporary file that has no name.

pub(super) use tempfile::SpooledTempFile as Spool;

const MAX_IN_MEMORY: usize = 256 * 1024;

pub(super) fn new() -> Spool {
    Spool::new(MAX_IN_MEMORY)
}
