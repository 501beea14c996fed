//! Makes a second pass change nothing.
//!
//! A mask changes the context of what stands next to it: a word that began inside a secret now
//! begins after a bracket, and a value that was a path is one no longer. So the lines where that can
//! happen are searched again as they will be written, until nothing more is found.

mod region;
mod written;

use self::region::Region;
use self::written::Written;
use crate::detect::{Found, Reach};
use crate::engine::Engine;
use crate::fit;
use crate::pii::Pii;
use crate::rules::RuleId;
use crate::scan::prefetch;
use crate::span::{self, Span};
use crate::text::class::{HEX, is_quote, is_space};
use crate::text::{Peek, lines};

/// After this many rounds, a line that still changes is masked whole, to keep time linear.
const PATIENT_ROUNDS: usize = 2;
/// After this many, so are all the lines that are searched with it.
const LINE_ROUNDS: usize = 5;
/// The text of a span is asked for this many spans early.
const SPANS_AHEAD: usize = 8;

pub(crate) fn lines(engine: &Engine, text: &[u8], found: &mut Found) {
    found.doubts.sort();
    found.reads.sort_by_key(|read| read.start);
    let mut doubts = found.doubts.iter().copied().peekable();
    let mut region = Region::new(text, &found.spans, &found.reads);
    let (mut added, mut written) = (Vec::new(), Written::new(engine, text));
    let finds_ipv6 = engine.pii.has(Pii::Ipv6);
    let mut next = 0;
    while let Some(span) = found.spans.get(next) {
        prefetch::at(text, found.spans.get(next + SPANS_AHEAD).map_or(0, |later| later.start));
        while doubts.next_if(|&doubt| doubt < region.lines.end).is_some() {}
        // What stands before a colon may be an address once nothing of the secret continues it.
        let mut is_suspect = finds_ipv6 && text.before(span.start) == b':'
            || changes_syntax(text, span)
            || !stands_alone(text, span)
            || region.is_read_across(span);
        // Looking no further than the doubt keeps a long line from being read once for each span.
        if let Some(doubt) = std::iter::from_fn(|| doubts.next_if(|&doubt| doubt < span.end)).last() {
            is_suspect |= doubt >= span.start || memchr::memchr(b'\n', &text[doubt..span.start]).is_none();
        }
        let next_start = found.spans.get(next + 1).map_or(text.len(), |next| next.start);
        if let Some(&doubt) = doubts.peek().filter(|&&doubt| doubt <= next_start) {
            is_suspect |= memchr::memchr(b'\n', &text[span.end..doubt]).is_none();
        }
        if !is_suspect {
            next += 1;
            continue;
        }
        region.start_at(next);
        if settle(engine, &mut region, &mut written, &mut found.reach) {
            added.extend_from_slice(&region.spans);
        }
        next = region.next_span;
    }
    if !added.is_empty() {
        found.spans.append(&mut added);
        span::merge(&mut found.spans);
    }
}

/// Whether the mask hides or adds a byte that the rest of its line is read by.
#[inline]
fn changes_syntax(text: &[u8], span: &Span) -> bool {
    // A value that ended at a hidden blank now runs on, unless the line or the string ends here.
    let goes_on = !matches!(text.at(span.end), b'\n' | b'\r') && !is_quote(text.at(span.end));
    // A hidden quote changes which strings are open, and a number's new quotes where a list ends.
    let is_syntax = |byte: u8| (byte == b'"') | (goes_on & (byte == b' '));
    span.quotes.is_some() || text[span.range()].iter().fold(false, |any, &byte| any | is_syntax(byte))
}

/// Whether the bytes on both sides end a word for every rule, so that a mask opens no new start.
#[inline]
fn stands_alone(text: &[u8], span: &Span) -> bool {
    let is_border = |near: u8, far: u8| {
        matches!(near, b' ' | b'\t' | b'"' | b'\'' | b',' | b'(' | b')' | b'[' | b']' | b'=' | b';' | b':')
            && !far.is_ascii_digit()
            || matches!(near, b'\n' | b'\r')
    };
    let (before, after) = (text.before(span.start), text.at(span.end));
    span.rule == RuleId::Pii(Pii::Ipv4) && ipv4_stands_alone(text, span)
        || is_border(before, text.before(span.start.saturating_sub(1)))
            && !(is_quote(after) && text.at(span.end + 1).is_ascii_alphabetic())
            // The mask may hide the name of a field, or the start of an address.
            && !matches!(after, b':' | b'=')
            && is_border(after, text.at(span.end + 1))
}

/// Logs are full of addresses between slashes, colons and digits, which need no second search.
#[inline]
fn ipv4_stands_alone(text: &[u8], span: &Span) -> bool {
    let ends_alone = match text.at(span.end) {
        b':' => {
            let port_end = text.skip_at_most(span.end + 1, 5, |byte| byte.is_ascii_digit());
            let next = text.at(port_end);
            !HEX.has(next) && (next != b':' || is_space(text.at(port_end + 1)))
        }
        after => !matches!(after, b'@' | b'.' | b'-' | b'+' | b'(' | b'_' | b'%'),
    };
    ends_alone && !matches!(text.before(span.start), b'@' | b'.' | b'-')
}

/// Grows the region's spans until it holds nothing to mask once written. Returns whether they grew.
fn settle(
    engine: &Engine,
    region: &mut Region<'_>,
    written: &mut Written<'_>,
    reach: &mut Option<Reach>,
) -> bool {
    let (text, mut round) = (region.text, 0);
    while round <= LINE_ROUNDS {
        written.write(region.lines.clone(), &region.spans);
        let mut again = Found { reach: Some(Reach::default()), ..Found::default() };
        engine.search(&written.text, engine.decode_depth, &mut again);

        // A detector that starts on a line with a mask may now want lines that it did not want before.
        let undecided =
            again.reach.and_then(|reach| reach.undecided).map(|at| written.original(at, &region.spans).start);
        if let Some(anchor) = undecided.filter(|&anchor| anchor < region.masked_end()) {
            let has_more = region.lines.end < text.len();
            // A stream has to settle the very lines that one call would.
            if (!has_more || region.grow())
                && let Some(reach) = reach
            {
                reach.wait_at(anchor);
            }
            if has_more {
                continue;
            }
        }
        fit::to_syntax(engine, &written.text, &mut again.spans);
        if again.spans.is_empty() {
            break;
        }
        span::merge(&mut again.spans);
        for span in &mut again.spans {
            (span.start, span.end) = (
                written.original(span.start, &region.spans).start,
                written.original(span.end, &region.spans).end,
            );
        }
        if round >= PATIENT_ROUNDS {
            if round == LINE_ROUNDS {
                again.spans = vec![Span::new(region.lines.clone(), again.spans[0].rule)];
            }
            again.spans = lines_touched(text, &again.spans);
            fit::to_syntax(engine, text, &mut again.spans);
        }
        region.spans.to_mut().append(&mut again.spans);
        span::merge(region.spans.to_mut());
        round += 1;
    }
    if let Some(reach) = reach.as_mut().filter(|_| round > 0) {
        reach.ties.push(region.lines.clone());
    }
    round > 0
}

/// A span for the content of each line that any of the ordered `spans` touches.
fn lines_touched(text: &[u8], spans: &[Span]) -> Vec<Span> {
    let (mut whole, mut next_line) = (Vec::new(), 0);
    for span in spans {
        if span.start > next_line {
            next_line = lines::start(text, span.start);
        }
        while next_line < span.end {
            let content = lines::content(text, next_line);
            whole.extend((!content.is_empty()).then(|| Span::new(content, span.rule)));
            next_line = lines::next(text, next_line);
        }
    }
    whole
}
