//! JSON text that arrives in pieces: one document, many, or JSON Lines with other lines among them.

use std::fmt;

use super::edit::{self, Edit};
use super::marks::Marks;
use super::parse::{Parser, Step};
use super::settle;
use super::tape::Tape;
use crate::error::JsonError;
use crate::finding::Finding;
use crate::redactor::Redactor;
use crate::stream::{Log, Stream};
use crate::text::{Peek, lines};

/// Input is taken in steps of this size, so that the limit holds however large a piece is.
const STEP: usize = 64 * 1024;

/// The state of one source of JSON text. Made by [`Redactor::json_stream`].
///
/// It buffers one document at a time, and changes only what it masks: order, duplicate keys, white
/// space and the spelling of numbers stay. Lines that are not JSON are redacted as text.
pub struct JsonStream {
    redactor: Redactor,
    /// Starts with the current document's first line.
    held: Vec<u8>,
    parser: Parser,
    marks: Marks,
    /// Takes the lines that are not JSON, and keeps the findings of both kinds.
    text: Stream,
    is_in_text: bool,
    /// Lines of `held` before this offset belonged to a document that proved broken.
    broken_until: usize,
    /// The rest of a broken document is text too, although some of its inner values would parse.
    is_in_broken: bool,
    lines: usize,
    text_lines: usize,
    failure: Option<JsonError>,
}

impl JsonStream {
    pub(crate) fn new(redactor: Redactor) -> Self {
        Self {
            text: redactor.stream(),
            redactor,
            held: Vec::new(),
            parser: Parser::default(),
            marks: Marks::default(),
            is_in_text: false,
            broken_until: 0,
            is_in_broken: false,
            lines: 0,
            text_lines: 0,
            failure: None,
        }
    }

    /// Keeps a [`Finding`] for each mask, until [`take_findings`](Self::take_findings) is called.
    #[must_use]
    pub fn with_findings(self) -> Self {
        Self { text: self.text.with_findings(), ..self }
    }

    /// The findings in what was released since the last call. Positions count from the start of the input.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        self.text.take_findings()
    }

    /// How many lines so far were neither JSON nor blank, and were redacted as text.
    pub fn text_lines(&self) -> usize {
        self.text_lines
    }

    /// Takes the next piece of input, and appends to `out` each document that it completes.
    ///
    /// # Errors
    ///
    /// If a document outgrows the [limit](crate::RedactorBuilder::max_document_bytes). Nothing of it
    /// or after it is released, and every later call fails too.
    pub fn push(&mut self, mut input: &[u8], out: &mut Vec<u8>) -> Result<(), JsonError> {
        self.failure.clone().map_or(Ok(()), Err)?;
        while !input.is_empty() {
            let most = &input[..input.len().min(STEP)];
            let lines_len = memchr::memrchr(b'\n', most).map(|newline| newline + 1);
            let step;
            (step, input) = input.split_at(lines_len.unwrap_or(most.len()));
            if lines_len.is_some() {
                self.release(step, false, out)?;
            } else {
                self.held.extend_from_slice(step);
            }
            self.check_len(self.held.len(), out)?;
        }
        Ok(())
    }

    /// Ends the input, and appends all that was held. A document that was cut off is redacted as text.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    pub fn finish(&mut self, out: &mut Vec<u8>) -> Result<(), JsonError> {
        self.failure.clone().map_or(Ok(()), Err)?;
        self.release(&[], true, out)?;
        self.text.finish(out);
        (self.is_in_text, self.is_in_broken, self.lines) = (false, false, 0);
        Ok(())
    }

    fn check_len(&mut self, len: usize, out: &mut Vec<u8>) -> Result<(), JsonError> {
        let limit = self.redactor.engine.json.max_document_bytes;
        if len <= limit {
            return Ok(());
        }
        self.text.finish(out);
        Err(self.failure.insert(JsonError::TooLong { line: self.lines + 1, limit }).clone())
    }

    /// Releases the documents and lines that are complete with `more`, which ends at the end of a line.
    fn release(&mut self, more: &[u8], is_last: bool, out: &mut Vec<u8>) -> Result<(), JsonError> {
        let mut held = std::mem::take(&mut self.held);
        let released;
        if held.is_empty() {
            released = self.release_from(more, is_last, out)?;
            held.extend_from_slice(&more[released..]);
        } else {
            held.extend_from_slice(more);
            released = self.release_from(&held, is_last, out)?;
            held.drain(..released);
        }
        self.marks.drain(released);
        (self.held, self.broken_until) = (held, self.broken_until.saturating_sub(released));
        Ok(())
    }

    /// Returns how much of `source` it released.
    fn release_from(&mut self, source: &[u8], is_last: bool, out: &mut Vec<u8>) -> Result<usize, JsonError> {
        self.marks.extend(&self.redactor.engine, source);
        let mut start = 0;
        while start < source.len() {
            let Some(len) = self.next_unit(source, start, is_last, out)? else { break };
            if self.is_in_text && self.parser.at > len {
                // The line on which the document broke may start a good one.
                self.broken_until = self.broken_until.max(lines::start(source, start + self.parser.at));
            }
            self.parser.reset();
            start += len;
        }
        Ok(start)
    }

    /// Releases the document or the line at `start`, and returns its length.
    fn next_unit(
        &mut self,
        held: &[u8],
        start: usize,
        is_last: bool,
        out: &mut Vec<u8>,
    ) -> Result<Option<usize>, JsonError> {
        let (rest, was_read) = (&held[start..], start < self.broken_until);
        let bom = if rest.starts_with(lines::BOM) { lines::BOM.len() } else { 0 };
        let first = rest.skip_blanks(bom);
        // Amid text, a line such as `42` is no document, and neither is the inside of a broken one.
        let is_inside_broken = self.is_in_broken && first > bom;
        let may_be_json = if self.is_in_text {
            b"{[".contains(&rest.at(first)) && !is_inside_broken
        } else {
            rest.at(first) > b' '
        };
        if may_be_json {
            // Trying only its own line keeps a line from being read once for each line before it.
            let source = if was_read { &rest[..lines::next(rest, first)] } else { rest };
            self.parser.at = self.parser.at.max(bom);
            match self.parser.feed(source) {
                Step::NeedsMore if !is_last && !was_read => return Ok(None),
                Step::Complete(end) => {
                    let next = rest.skip(end, |byte| matches!(byte, b' ' | b'\t' | b'\r'));
                    let has_sibling = rest.at(next) == b'{' && rest.at(first) == b'{';
                    if rest.at(next) == b'\n' || has_sibling {
                        let len = if has_sibling { next } else { rest.len().min(next + 1) };
                        self.check_len(len, out)?;
                        self.marks.apply(start, len, &mut self.parser.tokens);
                        self.write_document(&rest[..len], out);
                        return Ok(Some(len));
                    }
                }
                _ => {}
            }
        }
        let line = &rest[..lines::next(rest, first)];
        self.check_len(line.len().max(self.parser.at), out)?;
        let is_blank = line[bom..].trim_ascii().is_empty();
        self.is_in_broken = self.parser.at > line.len() || self.is_in_broken && (first > bom || is_blank);
        self.is_in_text |= !is_blank;
        self.text_lines += usize::from(!is_blank);
        self.lines += 1;
        self.text.push(line, out);
        Ok(Some(line.len()))
    }

    fn write_document(&mut self, source: &[u8], out: &mut Vec<u8>) {
        if std::mem::take(&mut self.is_in_text) {
            self.text.release_all(out);
        }
        self.is_in_broken = false;
        self.lines += self.parser.line_breaks + usize::from(source.ends_with(b"\n"));
        let engine = &self.redactor.engine;
        let edits = settle::edits_of_marked(engine, source, &mut self.parser.tokens, 0);
        let tape = Tape { source, tokens: &self.parser.tokens };
        let placed: Vec<Edit> =
            if edits.is_empty() { Vec::new() } else { edit::in_source(tape, &edits).collect() };
        edit::write(source, &placed, out);
        if let Some(Log { findings, position }) = &mut self.text.log {
            let located = placed.iter().zip(edit::pointers(tape, &edits));
            let secrets = located.filter_map(|(edit, pointer)| {
                Some((edit.range.clone(), engine.rule_name(edit.rule?), Some(pointer)))
            });
            position.locate(source, secrets, findings);
        }
    }
}

impl fmt::Debug for JsonStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JsonStream").field("held_bytes", &self.held.len()).finish_non_exhaustive()
    }
}
