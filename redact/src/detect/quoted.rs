//! Where a quoted string ends.

use std::ops::Range;

use super::Search;
use crate::text::class::{ALNUM, is_break, is_quote};
use crate::text::quotes::{Quote, is_json_boundary};
use crate::text::{Peek, lines};

/// How many more lines a string may take before it counts as unterminated.
pub(super) const MAX_STRING_LINES: usize = 64;
/// How many unescaped quotes a string may hold. Without a limit, one string after another would read to the line's end.
const MAX_STRAY_QUOTES: usize = 4;

impl Search<'_> {
    /// The content of the string that opens at `opening`, and its end.
    ///
    /// An unterminated string ends with its line, or with the JSON string that it stands in.
    pub(super) fn string(
        &mut self,
        anchor: usize,
        opening: usize,
        quote: Quote,
    ) -> Option<(Range<usize>, usize)> {
        let (text, start) = (self.text, opening + quote.len());
        // In `{"prompt": "password: ", "n": 1}` the quote after the key closes a string.
        if self.closes_string(opening, start - 1) || quote.mark == b'\'' && closes_prompt(text, anchor, start)
        {
            return None;
        }
        let triple = [quote.mark; 3];
        if quote.level == 0
            && text.rest(opening).starts_with(&triple)
            && !self.strings.is_open(text, opening, 0)
        {
            return Some(self.triple_quoted(anchor, opening + 3, &triple));
        }
        let (mut at, mut strays) = (start, 0);
        loop {
            at = text.skip(at, |byte| !is_quote(byte) && !is_break(byte));
            if is_break(text.at(at)) {
                let closing = self.closing_line(anchor, at, quote);
                return Some(closing.map_or((start..at, at), |mark| (start..mark, mark + 1)));
            }
            let found = Quote::of_mark(text, at);
            let content = start..(at + 1 - found.len()).max(start);
            if found.mark == quote.mark && found.level <= quote.level {
                // SQL and CSV double a quote to escape it, and `'it's'` means no harm either.
                if text.at(at + 1) == quote.mark && at > start && found.level == 0 {
                    at += 1;
                } else if at > start
                    && strays < MAX_STRAY_QUOTES
                    && ALNUM.has(text.at(at + 1))
                    && closes_soon(text, at + 1, quote)
                {
                    strays += 1;
                } else {
                    return Some((content, at + 1));
                }
            } else if self.closes_string(opening, at) {
                return Some((content.clone(), content.end));
            }
            at += 1;
        }
    }

    /// The content of a string between two of `&quot;` or the like. A real quote or the line's end ends it too.
    pub(super) fn spelled_string(&self, opening: usize, quote: &str) -> Range<usize> {
        let (text, start) = (self.text, opening + quote.len());
        let mut end = start;
        loop {
            end = text.skip(end, |byte| !matches!(byte, b'&' | b'\\' | b'"') && !is_break(byte));
            if text.at(end) == b'"' {
                return start..(end + 1 - Quote::of_mark(text, end).len()).max(start);
            } else if is_break(text.at(end)) || text.has(end, quote) && text.before(end) != b'\\' {
                return start..end;
            }
            end += 1;
        }
    }

    /// Whether the quote at `mark` ends a JSON string that is open at `inside`.
    pub(super) fn closes_string(&mut self, inside: usize, mark: usize) -> bool {
        let text = self.text;
        text.at(mark) == b'"'
            && is_json_boundary(text, mark + 1)
            && self.strings.is_open(text, inside, Quote::of_mark(text, mark).level)
    }

    fn triple_quoted(&mut self, anchor: usize, start: usize, triple: &[u8; 3]) -> (Range<usize>, usize) {
        let text = self.text;
        let mut line = Some(start);
        for _ in 0..=MAX_STRING_LINES {
            let Some(from) = line else { break };
            let mut end = from;
            while text.at(end) != b'\n' && !text.rest(end).starts_with(triple) {
                end += 1;
            }
            if text.at(end) != b'\n' {
                if from > start {
                    self.join_lines(anchor..end + 3);
                }
                let first = text.skip_at_most(start, end - start, is_break);
                return (first..text.skip_back(end, end - first, is_break), end + 3);
            }
            line = self.next_line(anchor, end);
        }
        let end = text.skip(start, |byte| !is_break(byte));
        (start..end, end)
    }

    /// The closing quote of a string that goes on over lines: each indented, or one word, as in a wrapped key.
    fn closing_line(&mut self, anchor: usize, mut at: usize, quote: Quote) -> Option<usize> {
        let text = self.text;
        if quote.level > 0 || self.strings.is_open(text, anchor, 0) {
            return None;
        }
        for _ in 0..MAX_STRING_LINES {
            let line = self.next_line(anchor, at)?;
            let content = lines::content(text, line);
            let mark = text.skip(content.start, |byte| byte != quote.mark && byte != b'\n').min(content.end);
            let words = &text[content.start..mark];
            let is_field =
                words.windows(2).any(|pair| pair == b": ") || words.ends_with(b"=") && mark + 1 < content.end;
            if words.is_empty() && mark == content.end
                || is_field
                || content.start == line && words.contains(&b' ')
            {
                return None;
            }
            if mark < content.end {
                self.join_lines(anchor..mark + 1);
                return matches!(&text[mark + 1..content.end], b"" | b"," | b";").then_some(mark);
            }
            at = content.end;
        }
        None
    }
}

/// `input('Password: ')`: the quote closes the string that the key stands in.
fn closes_prompt(text: &[u8], anchor: usize, after_quote: usize) -> bool {
    let is_followed = matches!(text.at(after_quote), b')' | b'\n' | b'\r')
        || text.has(after_quote, ", ")
        || text.has(after_quote, " +");
    is_followed && text.before(text.skip_back(anchor, 64, |byte| ALNUM.has(byte) || byte == b' ')) == b'\''
}

/// Whether another such quote comes before any other field could start.
fn closes_soon(text: &[u8], from: usize, quote: Quote) -> bool {
    let next = text.skip_at_most(from, 64, |byte| byte != quote.mark && !matches!(byte, b'\n' | b'=' | b':'));
    text.at(next) == quote.mark
}
