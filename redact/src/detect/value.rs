//! Reads the value of a sensitive key, in whichever syntax it is written, and masks it.

use std::ops::Range;

use super::Search;
use super::key::{Key, Link};
use crate::keys::Sensitivity;
use crate::keys::harmless::{is_secret, is_stand_in, is_type_name, looks_generated};
use crate::span::Span;
use crate::text::class::{ALNUM, is_break, is_quote};
use crate::text::escapes::{skip_colours, skip_padding};
use crate::text::quotes::{Quote, spelled_quote};
use crate::text::wordiness::reads_as_name;
use crate::text::words::{WordSet, is_plain_word};
use crate::text::{Peek, lines};

/// Types that debug output wraps a string in, as in `Some("…")`.
static WRAPPERS: WordSet = WordSet::new(
    "some ok string str secret secretstr secretbytes secretstring securestring sensitive password token
     apikey optional value zeroizing bytes bytearray headervalue text literal",
);
const MAX_WRAPPERS: usize = 4;

impl Search<'_> {
    /// Masks the value that starts at `at`, or after padding from there.
    pub(super) fn value(&mut self, key: &Key, at: usize) {
        let text = self.text;
        let mut start = skip_padding(text, at);
        match key.link {
            Link::Element => return self.element_text(key, start),
            // PHP's `var_dump` puts the value on the next line.
            Link::SpacedEquals if text.has_before(at, "\"]=>") => {
                start = self.skip_layout(key.name.start, at).unwrap_or(start)
            }
            Link::Cell => return self.cell(key, start),
            Link::Argument if is_break(text.at(start)) => return self.argument_on_next_line(key, start),
            Link::Equals if start > skip_colours(text, at) && self.starts_field(start) => return,
            Link::Blank if text.has(start, "is ") => start = skip_padding(text, start + 2),
            _ => {}
        }
        if matches!(key.link, Link::Colon | Link::Blank)
            && let Some(assigned) = after_type_name(text, start)
        {
            return self.value(&Key { link: Link::SpacedEquals, ..key.clone() }, assigned);
        }
        if let Some(end) = self.one_value(key, start) {
            // Terraform shows a change as `"old" -> "new"`.
            let arrow = skip_padding(text, end);
            if arrow > end && (text.has(arrow, "->") || text.has(arrow, "=> \"")) {
                self.one_value(key, skip_padding(text, arrow + 2));
                self.doubt(arrow);
            }
        }
    }

    /// Returns where the value ends, masked or not, if there is one on this line.
    pub(super) fn one_value(&mut self, key: &Key, at: usize) -> Option<usize> {
        let text = self.text;
        let start = self.unwrap(key, at)?;
        if let Some(quote) = Quote::starting_at(text, start) {
            return self.quoted_value(key, start, quote);
        }
        if let Some(quote) = spelled_quote(text, start) {
            let content = self.spelled_string(start, quote);
            self.done.key = self.done.key.max(content.end);
            self.judge(key, content.clone());
            return Some(content.end);
        }
        let takes_structure = matches!(key.link, Link::Equals | Link::SpacedEquals | Link::Colon);
        if matches!(key.link, Link::Comma | Link::Comparison) {
            return None;
        }
        if let Some(end) = self.stand_in_end(start) {
            return Some(end);
        }
        match text.at(start) {
            b'\n' | b'\r' if key.link == Link::Colon => self.value_on_later_lines(key, start),
            b'|' | b'>' | b'!' | b'&' | b'*' | b'#'
                if key.link == Link::Colon && self.yaml_syntax(key, start) => {}
            b'<' if key.link == Link::SpacedEquals
                && text.has(start, "<<")
                && self.here_document(key, start) => {}
            b'[' if takes_structure && self.is_list(start) => return self.list(key, start + 1),
            b'{' if takes_structure && !self.is_braced_password(key, start) => {
                self.wrapped_value(key, start + 1)
            }
            _ => return self.bare_value(key, start),
        }
        None
    }

    /// Steps over `Some(`, `b` and the like, if a string comes after them.
    pub(super) fn unwrap(&mut self, key: &Key, start: usize) -> Option<usize> {
        let (text, mut at) = (self.text, start);
        for _ in 0..MAX_WRAPPERS {
            let name_end = text.skip_at_most(at, 16, |byte| byte.is_ascii_alphabetic());
            let name = &text[at.min(name_end)..name_end];
            at = match text.at(name_end) {
                b'"' | b'\'' | b'\\'
                    if name.is_empty() || matches!(name, b"b" | b"r" | b"u" | b"f" | b"E" | b"N") =>
                {
                    return Some(if Quote::starting_at(text, name_end).is_some() { name_end } else { start });
                }
                b'(' | b'[' if name.at(0).is_ascii_uppercase() && WRAPPERS.has(name) => {
                    self.skip_layout(key.name.start, name_end + 1)?
                }
                // PHP's `var_dump`.
                b'(' if name == b"string" && text.at(name_end + 1).is_ascii_digit() => {
                    text.skip_at_most(name_end + 1, 12, |byte| {
                        byte.is_ascii_digit() || matches!(byte, b')' | b' ')
                    })
                }
                b'<' if key.link == Link::Comparison && text.has(at, "<<") => at + 2,
                b'[' if text.has(at, "[]string{") => return Some(at + "[]string".len()),
                b'[' if text.has(at, "[]byte(") => at + "[]byte(".len(),
                _ => break,
            };
        }
        Some(start)
    }

    /// Masks a value whose extent is known, unless it is harmless.
    pub(super) fn judge(&mut self, key: &Key, value: Range<usize>) {
        match key.sensitivity {
            Sensitivity::Authorization => self.quoted_authorization(key, value),
            Sensitivity::Cookie | Sensitivity::SetCookie
                if self.cookies(key, value.start, value.end).is_some() => {}
            _ => self.judge_whole(key, Span::new(value, key.rule)),
        }
    }

    pub(super) fn judge_whole(&mut self, key: &Key, span: Span) {
        let (name, value) = (&self.text[key.name.clone()], &self.text[span.range()]);
        if is_secret(name, key.sensitivity, value, &self.engine.replacer) && self.mask_span(span) {
            self.done.value = self.done.value.max(span.end);
        }
    }

    pub(super) fn quoted_value(&mut self, key: &Key, opening: usize, quote: Quote) -> Option<usize> {
        let text = self.text;
        let (content, end) = self.string(key.name.start, opening, quote)?;
        let value = &text[content.clone()];
        let is_value = match key.link {
            Link::Blank => self.is_value_after_blank(key, content.clone(), true),
            Link::Argument => value.at(0) != b'-',
            // A call or a tuple pairs a key with its value. A list of field names does not.
            Link::Comma => {
                let opener = text.skip_blanks_back(key.start(text));
                let is_pair = (text.before(opener) == b'(' || text.has_before(opener, "(b"))
                    && text.at(text.skip_blanks(end)) == b')';
                let is_name = is_plain_word(value)
                    || !value.contains(&b' ') && self.engine.keys.classify(value).is_some();
                !matches!(text.at(text.skip_blanks(end)), b':' | b'=')
                    && !text.has_before(opener, "get(")
                    && (is_pair && !is_name || looks_generated(value.rsplit(|&byte| byte == b' ').next()?))
            }
            _ => true,
        };
        if is_value {
            self.judge(key, content);
        }
        Some(end)
    }

    /// The end of a mask, or of a template in brackets, which may hold blanks.
    pub(super) fn stand_in_end(&mut self, start: usize) -> Option<usize> {
        let text = self.text;
        if let Some(end) = self.engine.replacer.mask_end(text, start) {
            return self.ends_value(end).then_some(end);
        }
        let opening = start + usize::from(matches!(text.at(start), b'$' | b'#' | b'%'));
        let closer = match text.at(opening) {
            b'{' => b'}',
            b'(' => b')',
            b'[' => b']',
            b'<' => b'>',
            _ => return None,
        };
        let close = text.skip_at_most(opening, 96, |byte| byte != closer && byte != b'\n');
        let end = close + 1 + usize::from(text.at(opening + 1) == b'{' && text.at(close + 1) == closer);
        let is_whole = text.at(close) == closer && (!ALNUM.has(text.at(end)) || text.at(start) == b'$');
        (is_whole && is_stand_in(&text[start..end], &self.engine.replacer)).then_some(end)
    }

    /// ODBC puts braces round a password that holds punctuation.
    fn is_braced_password(&self, key: &Key, start: usize) -> bool {
        let text = self.text;
        let first = text.at(start + 1);
        let is_object = first <= b' '
            || is_quote(first)
            || matches!(first, b'\\' | b'}' | b'{')
            || self.starts_field(start + 1);
        key.quote.is_none() && !is_object
    }

    /// `{"value": …}`, as Terraform and OpenTelemetry wrap one, or Go's `{"…"}`.
    fn wrapped_value(&mut self, key: &Key, at: usize) {
        if self.text.has_before(at, "[]string{") {
            self.list(key, at);
        } else {
            self.value_field(key, at);
        }
    }

    /// The second and last cell of a row. With more cells or a plain word, the row may be a heading.
    fn cell(&mut self, key: &Key, start: usize) {
        let text = self.text;
        let end = text.skip(start, |byte| byte > b' ');
        let bar = text.skip_blanks(end);
        let word = &text[start.min(end)..end];
        let is_name = is_plain_word(word) || reads_as_name(word) && !word.iter().any(u8::is_ascii_digit);
        if text.at(bar) == b'|' && lines::is_finished(text, bar + 1) && !is_name {
            self.judge(key, start..end);
        }
    }
}

/// Where the value starts in `password: str = "…"`.
fn after_type_name(text: &[u8], start: usize) -> Option<usize> {
    let end = text.skip_at_most(start, 32, |byte| byte > b' ');
    let equals = text.skip_blanks(end);
    (text.at(equals) == b'=' && is_type_name(text.get(start..end)?)).then_some(equals + 1)
}
