//! Hiding and restoring for text that arrives in pieces.

use std::fmt;

use super::hide::{Hider, MASK};
use super::name::{LOOK_AHEAD, LOOK_BEHIND};
use super::table::{MAX_VALUE_BYTES, Table};
use crate::Stream;

/// Hides in one source of text. Made by [`Aliases::hide_stream`](crate::Aliases::hide_stream).
///
/// It releases whole lines, as a [`Stream`] does, and its output does not depend on how the input is cut.
pub struct HideStream<'a> {
    secrets: Stream,
    hider: &'a mut Hider,
    /// An unfinished line, without its secrets.
    held: Vec<u8>,
}

impl<'a> HideStream<'a> {
    pub(super) fn new(secrets: Stream, hider: &'a mut Hider) -> Self {
        Self { secrets, hider, held: Vec::new() }
    }

    /// Takes the next piece of input, and appends to `out` whatever is now safe to release.
    pub fn push(&mut self, input: &[u8], out: &mut Vec<u8>) {
        let searched = self.held.len();
        self.secrets.push(input, &mut self.held);
        if let Some(line_end) = memchr::memrchr(b'\n', &self.held[searched..]) {
            self.release(searched + line_end + 1, out);
        }
        if self.held.len() > Stream::WINDOW_BYTES {
            self.release_part_of_line(out);
        }
    }

    /// Ends the input, and appends all that was held.
    pub fn finish(mut self, out: &mut Vec<u8>) {
        self.secrets.finish(&mut self.held);
        self.release(self.held.len(), out);
    }

    /// Cuts after a separator that is in no value, and far enough from the end not to be in an unfinished one.
    fn release_part_of_line(&mut self, out: &mut Vec<u8>) {
        let (found, decided) = (self.hider.finder.find(&self.held), self.held.len() - 2 * MAX_VALUE_BYTES);
        let is_in_value = |at: usize| {
            found.get(found.partition_point(|it| it.range.end <= at)).is_some_and(|it| it.range.start <= at)
        };
        let separates = |&at: &usize| b" \t,\"'|&()<>{}".contains(&self.held[at]) && !is_in_value(at);
        if let Some(at) = (decided / 2..decided).rfind(separates) {
            return self.release(at + 1, out);
        }
        out.extend_from_slice(MASK.as_bytes());
        self.hider.masked += 1;
        self.held.clear();
    }

    fn release(&mut self, len: usize, out: &mut Vec<u8>) {
        let found = self.hider.finder.find(&self.held[..len]);
        out.extend(self.hider.hide(&self.held[..len], &found));
        self.held.drain(..len);
    }
}

/// Restores in one answer. Made by [`Aliases::restore_stream`](crate::Aliases::restore_stream).
///
/// It holds back only the last word, and its output does not depend on how the input is cut.
pub struct RestoreStream<'a> {
    table: &'a Table,
    held: String,
    /// How much of `held` was released, and is kept only to tell whether a word begins after it.
    released: usize,
}

impl<'a> RestoreStream<'a> {
    pub(super) fn new(table: &'a Table) -> Self {
        Self { table, held: String::new(), released: 0 }
    }

    /// Takes the next piece, and appends to `out` all that is decided.
    pub fn push(&mut self, piece: &str, out: &mut String) {
        self.held.push_str(piece);
        let may_be_in_alias = |byte: &u8| byte.is_ascii_alphanumeric() || b".-@:".contains(byte);
        let undecided =
            self.held[self.released..].bytes().rev().take(LOOK_AHEAD).take_while(may_be_in_alias).count();
        self.release(self.held.len() - undecided, out);
    }

    /// Ends the answer, and appends all that was held.
    pub fn finish(mut self, out: &mut String) {
        self.release(self.held.len(), out);
    }

    fn release(&mut self, decided: usize, out: &mut String) {
        let copied = self.table.restore_part(&self.held, self.released..decided, out);
        let end = copied.max(decided);
        out.push_str(&self.held[copied..end]);
        let forgotten = self.held.floor_char_boundary(end.saturating_sub(LOOK_BEHIND));
        self.held.drain(..forgotten);
        self.released = end - forgotten;
    }
}

impl fmt::Debug for HideStream<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HideStream").finish_non_exhaustive()
    }
}

impl fmt::Debug for RestoreStream<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RestoreStream").finish_non_exhaustive()
    }
}
