//! JSON text that arrives in pieces: one document, many, or JSON Lines with other lines among them.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use super::JsonOptions;
use super::document::{self, Edits};
use super::parse::{Parser, Skipper, Step};
use crate::engine::Engine;
use crate::engine::blocks::STEP;
use crate::engine::span::Span;
use crate::error::JsonError;
use crate::finding::Finding;
use crate::stream::memory::Memory;
use crate::stream::window::{Outlet, Window};
use crate::stream::{Stream, Tally};
use crate::text::{Peek, lines};
use crate::vocab::rule::RuleId;

/// The state of one source of JSON text. Made by [`Redactor::json_stream`](crate::Redactor::json_stream).
///
/// It buffers one document at a time, and changes only what it masks: order, duplicate keys, white
/// space and the spelling of numbers stay. Lines that are not JSON are redacted as text.
pub struct JsonStream {
    engine: Arc<Engine>,
    options: Arc<JsonOptions>,
    /// Starts with the current document's first line.
    held: Vec<u8>,
    parser: Parser,
    /// Whole documents. One waits here only if its last string may go on in the next.
    documents: Window,
    /// The length of each of them.
    lens: VecDeque<usize>,
    /// Takes the lines that are not JSON, and keeps the tally of both kinds.
    text: Stream,
    is_in_text: bool,
    /// Lines of `held` before this offset belonged to a document that proved broken.
    broken_until: usize,
    /// The rest of a broken document is text too, although some of its inner values would parse.
    is_in_broken: bool,
    lines: usize,
    text_lines: usize,
    failure: Option<JsonError>,
    /// The documents that were left out, if that is what is done with one that is too long.
    skipped: Option<Vec<JsonError>>,
    skipper: Option<Skipper>,
}

/// Writes whole documents.
struct Written<'a> {
    engine: &'a Engine,
    options: &'a JsonOptions,
    memory: Option<Memory>,
    lens: &'a mut VecDeque<usize>,
    tally: &'a mut Tally,
    out: &'a mut Vec<u8>,
}

impl Outlet for Written<'_> {
    fn take(&mut self, text: &[u8], spans: &[Span], _: bool) {
        let is_simple = self.tally.findings.is_none() && document::are_final(self.options, text, spans);
        if is_simple {
            self.engine.write(text, 0..text.len(), spans, self.out);
            self.tally.count(spans.iter().map(|span| span.rule));
        }
        let mut start = 0;
        while start < text.len()
            && let Some(len) = self.lens.pop_front()
        {
            if !is_simple {
                let own = document::within(spans, &(start..start + len))
                    .iter()
                    .map(|span| span.moved(start.wrapping_neg()));
                self.write(&text[start..start + len], &own.collect::<Vec<_>>());
            }
            start += len;
        }
    }

    fn whole_len(&self, most: usize) -> usize {
        let ends = self.lens.iter().scan(0, |end, len| {
            *end += len;
            Some(*end)
        });
        ends.take_while(|&end| end <= most).last().unwrap_or_default()
    }
}

impl Written<'_> {
    fn write(&mut self, document: &[u8], spans: &[Span]) {
        let (engine, edits) = (self.engine, Edits::of(self.engine, self.options, document, spans));
        edits.write(engine, document, 0..document.len(), self.out);
        self.tally.count(edits.spans.iter().map(|span| span.rule));
        if let Some(memory) = &self.memory {
            let by_path = edits.spans.iter().filter(|span| span.rule == RuleId::MaskedPath);
            by_path.for_each(|span| memory.learn(document, span));
        }
        if let Some(findings) = &mut self.tally.findings {
            let located = edits.spans.iter().zip(edits.pointers(engine, document));
            let secrets =
                located.map(|(span, pointer)| (span.range(), engine.rule_name(span.rule), Some(pointer)));
            self.tally.position.locate(document, secrets, findings);
        }
    }
}

impl JsonStream {
    pub(crate) fn new(engine: Arc<Engine>, options: Arc<JsonOptions>) -> Self {
        Self {
            text: Stream::new(Arc::clone(&engine)),
            documents: Window::new(Arc::clone(&engine), true),
            engine,
            options,
            held: Vec::new(),
            parser: Parser::default(),
            lens: VecDeque::new(),
            is_in_text: false,
            broken_until: 0,
            is_in_broken: false,
            lines: 0,
            text_lines: 0,
            failure: None,
            skipped: None,
            skipper: None,
        }
    }

    /// Keeps a [`Finding`] for each mask, until [`take_findings`](Self::take_findings) is called.
    #[must_use]
    pub fn with_findings(self) -> Self {
        Self { text: self.text.with_findings(), ..self }
    }

    /// As [`Stream::remembering`].
    #[must_use]
    pub fn remembering(mut self, memory: &Memory) -> Self {
        self.documents.memory = Some(memory.clone());
        Self { text: self.text.remembering(memory), ..self }
    }

    /// Leaves out a document that is too long and goes on with the next, where it would otherwise fail for good.
    /// Call [`take_skipped`](Self::take_skipped) to learn of each.
    #[must_use]
    pub fn skipping_long_documents(self) -> Self {
        Self { skipped: Some(Vec::new()), ..self }
    }

    /// The findings in what was released since the last call. Positions count from the start of the input.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        self.text.take_findings()
    }

    /// An error for each document that was left out since the last call.
    pub fn take_skipped(&mut self) -> Vec<JsonError> {
        self.skipped.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// As [`Stream::masks`].
    pub fn masks(&self) -> u64 {
        self.text.masks()
    }

    /// As [`Stream::overflows`].
    pub fn overflows(&self) -> u64 {
        self.text.overflows()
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
    /// or after it is released, and every later call fails too, unless it is to be [skipped](Self::skipping_long_documents).
    pub fn push(&mut self, mut input: &[u8], out: &mut Vec<u8>) -> Result<(), JsonError> {
        self.failure.clone().map_or(Ok(()), Err)?;
        while !input.is_empty() {
            input = &input[self.skip(input)..];
            // Input is taken in steps, so that the limit holds however large a piece is.
            let most = &input[..input.len().min(STEP)];
            let lines_len = memchr::memrchr(b'\n', most).map(|newline| newline + 1);
            let step;
            (step, input) = input.split_at(lines_len.unwrap_or(most.len()));
            if lines_len.is_some() {
                self.release(step, false, out)?;
            } else {
                self.held.extend_from_slice(step);
            }
            if self.held.len() > self.options.max_document_bytes {
                let held = std::mem::take(&mut self.held);
                self.refuse(out)?;
                let skipped = self.skip(&held);
                self.push(&held[skipped..], out)?;
            }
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
        self.with_documents(out, |documents, written| documents.release_all(written));
        self.text.finish(out);
        (self.is_in_text, self.is_in_broken, self.lines, self.skipper) = (false, false, 0, None);
        Ok(())
    }

    fn with_documents(&mut self, out: &mut Vec<u8>, act: impl FnOnce(&mut Window, &mut Written<'_>)) {
        let (engine, options, memory) = (&*self.engine, &*self.options, self.documents.memory.clone());
        act(
            &mut self.documents,
            &mut Written { engine, options, memory, lens: &mut self.lens, tally: &mut self.text.tally, out },
        );
    }

    /// The document at the current line is too long. Releases what came before it, and fails or starts to skip it.
    fn refuse(&mut self, out: &mut Vec<u8>) -> Result<(), JsonError> {
        self.with_documents(out, |documents, written| documents.release_all(written));
        self.text.release_all(out);
        self.parser.reset();
        (self.skipper, self.broken_until, self.is_in_text, self.is_in_broken) =
            (Some(Skipper::default()), 0, false, false);
        let error = JsonError::TooLong { line: self.lines + 1, limit: self.options.max_document_bytes };
        match &mut self.skipped {
            Some(skipped) => skipped.push(error),
            None => return Err(self.failure.insert(error).clone()),
        }
        Ok(())
    }

    /// How much of `piece` is the rest of a document that is left out.
    fn skip(&mut self, piece: &[u8]) -> usize {
        let Some(skipper) = &mut self.skipper else { return 0 };
        let end = skipper.end_in(piece);
        let skipped = &piece[..end.unwrap_or(piece.len())];
        self.skipper.take_if(|_| end.is_some());
        self.lines += memchr::memchr_iter(b'\n', skipped).count();
        self.text.tally.position.advance(skipped);
        skipped.len()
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
        (self.held, self.broken_until) = (held, self.broken_until.saturating_sub(released));
        Ok(())
    }

    /// Returns how much of `source` it released.
    fn release_from(&mut self, source: &[u8], is_last: bool, out: &mut Vec<u8>) -> Result<usize, JsonError> {
        // Documents that follow each other are searched together, and so are other lines.
        let (mut documents, mut text) = (0..0, 0..0);
        while documents.end < source.len()
            && let Some((len, is_document)) = self.next_unit(source, documents.end, is_last)
        {
            let unit = documents.end..documents.end + len;
            let is_too_long = len.max(self.parser.at) > self.options.max_document_bytes;
            if (is_document || is_too_long) && !text.is_empty() {
                self.text.push(&source[std::mem::take(&mut text)], out);
            }
            if is_document && !is_too_long {
                if std::mem::take(&mut self.is_in_text) {
                    self.text.release_all(out);
                }
                self.lens.push_back(len);
                self.lines += self.parser.line_breaks + usize::from(source[unit.clone()].ends_with(b"\n"));
                (documents.end, self.is_in_broken) = (unit.end, false);
                // What a path masks is learned as its document is written, which has to be before the next is searched.
                if self.documents.memory.is_some() && !self.options.paths.is_empty() {
                    self.push_documents(&source[documents], out);
                    documents = unit.end..unit.end;
                }
            } else {
                self.push_documents(&source[documents], out);
                let end = if is_too_long {
                    self.refuse(out)?;
                    unit.start + self.skip(&source[unit.start..])
                } else {
                    self.note_line(source, unit.clone(), out);
                    text = if text.is_empty() { unit.start } else { text.start }..unit.end;
                    unit.end
                };
                documents = end..end;
            }
            self.parser.reset();
        }
        self.text.push(&source[text], out);
        self.push_documents(&source[documents.clone()], out);
        Ok(documents.end)
    }

    fn push_documents(&mut self, whole: &[u8], out: &mut Vec<u8>) {
        if !whole.is_empty() {
            self.with_documents(out, |documents, written| documents.push_whole(whole, written));
        }
    }

    /// The length of the document or the line at `start`, and which it is. `None` if that needs more input.
    fn next_unit(&mut self, held: &[u8], start: usize, is_last: bool) -> Option<(usize, bool)> {
        let (rest, was_read) = (&held[start..], start < self.broken_until);
        let bom = lines::skip_bom(rest, 0);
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
                Step::NeedsMore if !is_last && !was_read => return None,
                Step::Complete(end) => {
                    let next = rest.skip(end, |byte| matches!(byte, b' ' | b'\t' | b'\r'));
                    let has_sibling = rest.at(next) == b'{' && rest.at(first) == b'{';
                    if rest.at(next) == b'\n' || has_sibling {
                        return Some((if has_sibling { next } else { rest.len().min(next + 1) }, true));
                    }
                }
                _ => {}
            }
        }
        Some((lines::next(rest, first), false))
    }

    /// Takes note of a line that is no JSON.
    fn note_line(&mut self, source: &[u8], line: std::ops::Range<usize>, out: &mut Vec<u8>) {
        self.with_documents(out, |documents, written| documents.release_all(written));
        let content = lines::content(source, line.start);
        let is_indented = content.start > lines::skip_bom(source, line.start);
        self.is_in_broken =
            self.parser.at > line.len() || self.is_in_broken && (is_indented || content.is_empty());
        if self.parser.at > line.len() {
            // The line on which the document broke may start a good one.
            self.broken_until = self.broken_until.max(lines::start(source, line.start + self.parser.at));
        }
        self.is_in_text |= !content.is_empty();
        self.text_lines += usize::from(!content.is_empty());
        self.lines += 1;
    }
}

impl fmt::Debug for JsonStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JsonStream").field("held_bytes", &self.held.len()).finish_non_exhaustive()
    }
}
