//! Makes a second pass change nothing, by making it now.
//!
//! Masking one value can expose another. So each block that got a mask is searched again as it will be written, and
//! what that finds is masked too. Nothing here predicts which masks matter.

use std::ops::Range;

use super::search::{Pass, Room, search};
use super::span::{self, Span};
use super::{Engine, fit};
use crate::syntax::reader::{Notes, Read};
use crate::text::lines;

/// After so many rounds, a line that still changes is masked whole, to keep time linear.
const EXACT_ROUNDS: usize = 2;
pub(super) const ROUNDS: usize = EXACT_ROUNDS + 2;
/// Blocks that are nearer than this are searched together.
const NEAR: usize = 256;

#[derive(Default)]
pub(super) struct Settler {
    room: Room,
    written: Vec<u8>,
    /// Where each mask stands in `written`.
    masks: Vec<Range<usize>>,
    blocks: Vec<Range<usize>>,
    found: Vec<Span>,
}

impl Settler {
    pub(super) fn settle(
        &mut self,
        engine: &Engine,
        text: &[u8],
        mut pass: Pass,
        Room { spans, notes, .. }: &mut Room,
    ) {
        pass.setting.is_cut_short = false;
        notes.reads.extend(notes.lasting.iter().map(|range| Read {
            start: range.start,
            tied: range.start,
            seen: range.end.min(text.len()),
        }));
        for round in 0..ROUNDS {
            changed_blocks(
                text,
                if round == 0 { spans } else { &self.found },
                &mut notes.reads,
                &mut self.blocks,
            );
            self.found.clear();
            let mut searched = 0;
            for index in 0..self.blocks.len() {
                if self.blocks[index].end > searched {
                    searched = self.search_block(
                        engine,
                        text,
                        self.blocks[index].clone(),
                        (pass, round >= EXACT_ROUNDS),
                        spans,
                        notes,
                    );
                }
            }
            if self.found.is_empty() {
                return;
            }
            span::merge(&mut self.found);
            spans.extend_from_slice(&self.found);
            span::merge(spans);
        }
    }

    /// Searches a block as it will be written, and more lines if its detectors now read them. Returns where they end.
    fn search_block(
        &mut self,
        engine: &Engine,
        text: &[u8],
        mut block: Range<usize>,
        (pass, takes_lines): (Pass, bool),
        spans: &[Span],
        notes: &mut Notes,
    ) -> usize {
        let spans = &spans[spans.partition_point(|span| span.end <= block.start)..];
        block.start =
            spans.first().map_or(block.start, |first| lines::start(text, first.start.min(block.start)));
        let (mut count, mut copied) = (0, block.start);
        self.written.clear();
        self.masks.clear();
        loop {
            while let Some(span) = spans.get(count).filter(|span| span.start < block.end) {
                self.written.extend_from_slice(&text[copied..span.start]);
                let start = self.written.len();
                engine.write_mask(text, span, &mut self.written);
                self.masks.push(start..self.written.len());
                (count, copied) = (count + 1, span.end);
                if span.end > block.end {
                    block.end = lines::next(text, span.end);
                }
            }
            self.written.extend_from_slice(&text[copied..block.end]);
            copied = block.end;
            search(engine, &self.written, pass, &mut self.room);
            if self.room.notes.undecided.is_none() || block.end == text.len() {
                break;
            }
            block.end = lines::next(text, (block.end + block.len()).min(text.len()));
        }
        if takes_lines {
            whole_lines(&self.written, &mut self.room.spans);
            fit::to_syntax(&engine.masks, &self.written, false, &mut self.room.spans);
        }
        // A place inside a mask stands for the whole of what that hides.
        let original = |at: usize, is_end: bool| {
            let passed =
                self.masks.partition_point(|mask| if is_end { mask.start < at } else { mask.start <= at });
            match passed.checked_sub(1).map(|last| (&self.masks[last], &spans[last])) {
                None => block.start + at,
                Some((mask, span)) if at >= mask.end => span.end + at - mask.end,
                Some((_, span)) => {
                    if is_end {
                        span.end
                    } else {
                        span.start
                    }
                }
            }
        };
        let found = self.room.spans.iter();
        self.found.extend(found.map(|span| Span {
            start: original(span.start, false),
            end: original(span.end, true),
            ..*span
        }));
        let reads = self.room.notes.reads.iter();
        notes.reads.extend(reads.map(|read| Read {
            start: original(read.start, false),
            tied: original(read.tied, true),
            seen: original(read.seen, true),
        }));
        if let Some(anchor) = self.room.notes.undecided {
            notes.wait_at(original(anchor, false), []);
        }
        block.end
    }
}

/// The whole lines that are joined by reads to any of the `changed` spans.
fn changed_blocks(text: &[u8], changed: &[Span], reads: &mut [Read], blocks: &mut Vec<Range<usize>>) {
    reads.sort_by_key(|read| read.start);
    blocks.clear();
    let (mut changed, mut reads) = (changed.iter().peekable(), reads.iter().peekable());
    while let Some(next_changed) = changed.peek() {
        let start = reads.peek().map_or(next_changed.start, |read| read.start.min(next_changed.start));
        let (mut end, mut is_changed) = (lines::next(text, start), false);
        loop {
            let span_end = changed.next_if(|span| span.start < end).map(|span| span.end);
            is_changed |= span_end.is_some();
            let Some(reach) =
                span_end.or_else(|| reads.next_if(|read| read.start < end).map(|read| read.seen))
            else {
                break;
            };
            if reach > end {
                end = lines::next(text, reach - 1);
            }
        }
        match blocks.last_mut() {
            _ if !is_changed => {}
            Some(last) if start < last.end + NEAR => last.end = end,
            _ => blocks.push(lines::start(text, start)..end),
        }
    }
}

fn whole_lines(text: &[u8], spans: &mut Vec<Span>) {
    let mut done = 0;
    spans.retain_mut(|span| {
        let is_new = span.end > done;
        if is_new {
            let start = lines::content(text, lines::start(text, span.start)).start.min(span.start);
            done = lines::content(text, span.end - 1).end.max(span.end);
            *span = Span::new(start..done, span.rule);
        }
        is_new
    });
}
