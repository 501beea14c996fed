//! Divides an answer into blocks, and releases each once nothing that follows can change how it is read.
//!
//! A block ends at a blank line or a fence, unless a list is still open there. Then it ends before the next line
//! that follows a blank one and is not indented. One call is a stream with one piece, so the two cannot differ.

use std::borrow::Cow;
use std::fmt;
use std::mem::take;
use std::sync::Arc;

use super::block;
use super::chat::{self, Chat};
use super::code::{Ending, fence};
use super::hosts::Hosts;
use crate::error::DefuseError;
use crate::invisible;

/// The state of one answer that arrives in pieces. Made by [`Defuser::stream`](crate::Defuser::stream).
///
/// A paragraph comes out with the blank line after it, and code line by line. The output so far is always safe to
/// display, and does not depend on how the input was divided.
pub struct DefuseStream {
    hosts: Arc<Hosts>,
    limit: usize,
    /// The unfinished line, as it came.
    line: String,
    /// The finished lines of the block.
    held: String,
    ending: Ending,
    chat: Chat,
    follows_blank: bool,
    has_failed: bool,
}

impl DefuseStream {
    pub(super) fn new(hosts: Arc<Hosts>, limit: usize) -> Self {
        let (line, held, chat) = Default::default();
        Self {
            hosts,
            limit,
            line,
            held,
            ending: Ending::Closed,
            chat,
            follows_blank: false,
            has_failed: false,
        }
    }

    /// Takes the next piece, and appends to `out` each block that it completes.
    ///
    /// # Errors
    ///
    /// If a block is past the limit. Nothing of it or after it is released.
    pub fn push(&mut self, piece: &str, out: &mut String) -> Result<(), DefuseError> {
        for part in piece.split_inclusive('\n') {
            if self.line.is_empty() && part.starts_with(|c: char| c.is_ascii_graphic()) {
                self.begin_unindented_line(out);
            }
            self.has_failed |= self.held.len() + self.line.len() + part.len() > self.limit;
            self.check()?;
            self.line.push_str(part);
            if part.ends_with('\n') {
                self.end_line(out);
            }
        }
        self.check()
    }

    /// Ends the answer, and appends all that was held.
    ///
    /// # Errors
    ///
    /// If an earlier call failed.
    pub fn finish(mut self, out: &mut String) -> Result<(), DefuseError> {
        self.check()?;
        self.end_line(out);
        self.chat.write(&block::defuse(&self.held, &self.hosts), out);
        self.chat.finish(out);
        Ok(())
    }

    fn check(&self) -> Result<(), DefuseError> {
        if self.has_failed { Err(DefuseError::TooLong { limit: self.limit }) } else { Ok(()) }
    }

    fn end_line(&mut self, out: &mut String) {
        let line = take(&mut self.line);
        clean(&line).split_inclusive('\n').for_each(|line| self.add(line, out));
    }

    fn begin_unindented_line(&mut self, out: &mut String) {
        if self.ending == Ending::Open && self.follows_blank {
            self.release(true, out);
        }
    }

    fn add(&mut self, line: &str, out: &mut String) {
        if !line.starts_with(|c: char| c.is_ascii_whitespace()) {
            self.begin_unindented_line(out);
        }
        self.follows_blank = line.trim_ascii().is_empty();
        if let Ending::InFence(mark, len) = self.ending {
            let unindented = line.trim_start_matches(' ');
            let closes = fence(unindented)
                .is_some_and(|it| it.0 == mark && it.1 >= len && it.2.trim_ascii().is_empty());
            if closes && line.len() - unindented.len() < 4 {
                self.ending = Ending::Closed;
            }
            return self.chat.write(line, out);
        }
        self.hold(line);
        if self.ending == Ending::Closed && (self.follows_blank || opens_fence(line)) && line.ends_with('\n')
        {
            self.release(false, out);
        }
    }

    /// Respells the two lines on whose reading renderers are known to differ.
    fn hold(&mut self, line: &str) {
        let content = line.trim_start_matches(is_container_mark);
        // cmark lets an empty list item go on over a line of spaces, and other parsers end it there.
        let is_spaces = line.trim_start_matches([' ', '\t', '>']).trim_ascii().is_empty();
        if is_spaces && line.ends_with('\n') && self.held.lines().next_back().is_some_and(is_empty_item) {
            self.held.extend([line.trim_ascii_end(), if line.ends_with("\r\n") { "\r\n" } else { "\n" }]);
        } else if opens_fence(content) {
            // markdown-it takes a fence with a `|` after it for the head of a table.
            self.held.push_str(&line.replace('|', "&#124;"));
        } else {
            self.held.push_str(line);
        }
    }

    /// A block that proves to be open is tried once more, when it has ended. That keeps time linear.
    fn release(&mut self, has_ended: bool, out: &mut String) {
        if self.held.trim_ascii().is_empty() {
            out.push_str(&self.held);
            return self.held.clear();
        }
        let mut defused = block::defuse(&self.held, &self.hosts);
        self.ending = match Ending::of(&defused) {
            Ending::Open if has_ended => Ending::Closed,
            Ending::Disputed => {
                defused = Cow::Owned(block::as_code(&self.held));
                Ending::Closed
            }
            ending => ending,
        };
        if self.ending != Ending::Open {
            self.chat.write(&defused, out);
            self.held.clear();
        }
    }
}

impl fmt::Debug for DefuseStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DefuseStream")
            .field("held_bytes", &(self.held.len() + self.line.len()))
            .finish_non_exhaustive()
    }
}

fn opens_fence(line: &str) -> bool {
    fence(line).is_some_and(|(mark, _, info)| mark == '~' || !info.contains('`'))
}

fn is_container_mark(c: char) -> bool {
    c.is_ascii_digit() || " \t>-+*.)".contains(c)
}

fn is_empty_item(line: &str) -> bool {
    let after_footnote = line.rsplit(':').next().unwrap_or(line);
    after_footnote.chars().all(is_container_mark) && line.trim_end().ends_with(['-', '+', '*', '.', ')'])
}

/// What is done to every line, in code too.
fn clean(line: &str) -> Cow<'_, str> {
    let mut line = invisible::strip(line);
    // A terminal would draw over the line, and Markdown ends it.
    let text = line.strip_suffix("\r\n").unwrap_or(&line);
    if text.contains('\r') {
        line = Cow::Owned(text.replace('\r', "\n") + &line[text.len()..]);
    }
    // Parsers disagree on whether a fence with a tab after it closes anything.
    if line.contains('\t') && line.lines().any(is_fence_before_tab) {
        let untab = |line: &str| {
            if is_fence_before_tab(line) { line.trim_ascii_end().to_owned() + "\n" } else { line.into() }
        };
        line = Cow::Owned(line.split_inclusive('\n').map(untab).collect());
    }
    chat::without_bracketed_mentions(line)
}

fn is_fence_before_tab(line: &str) -> bool {
    let (text, blanks) = line.split_at(line.trim_ascii_end().len());
    blanks.contains('\t') && (text.ends_with("```") || text.ends_with("~~~"))
}
