//! A list in brackets under a sensitive key, each item of which is a secret.

use super::Search;
use super::key::{Key, Link};
use super::word::Setting;
use crate::keys::Sensitivity;
use crate::span::Span;
use crate::text::class::{ALNUM, is_blank, is_break, is_quote};
use crate::text::quotes::Quote;
use crate::text::{Peek, lines};

impl Search<'_> {
    pub(super) fn is_list(&self, start: usize) -> bool {
        let text = self.text;
        let first = text.skip_blanks(start + 1);
        if is_break(text.at(first))
            || matches!(text.at(first), b'{' | b'[' | b'\\')
            || is_quote(text.at(first))
        {
            return true;
        }
        // `[a1]b2` is a password, not a list and something else.
        let close = text.skip_at_most(first, 4096, |byte| !matches!(byte, b']' | b'[' | b'\n'));
        match text.at(close) {
            b'\n' => text.before(close) == b',',
            b'[' => is_blank(text.before(close)),
            _ => self.ends_value(close + 1),
        }
    }

    /// Masks each string, number or word of a list, which may span lines.
    pub(super) fn list(&mut self, key: &Key, mut at: usize) -> Option<usize> {
        let (text, anchor, mut depth) = (self.text, key.name.start, 1);
        let item_key = Key { link: Link::Equals, ..key.clone() };
        let mut expects_item = true;
        loop {
            at = self.skip_layout(anchor, at)?;
            self.done.key = self.done.key.max(at);
            match text.at(at) {
                b']' | b'}' if depth == 1 => return Some(at + 1),
                b']' => (depth, at) = (depth - 1, at + 1),
                b'[' if expects_item && self.stand_in_end(at).is_none() => (depth, at) = (depth + 1, at + 1),
                b',' => (expects_item, at) = (true, at + 1),
                b'{' => return None,
                // Go prints a list with blanks and no commas, but never over several lines.
                _ if !expects_item
                    && (!is_blank(text.before(at)) || lines::indentation(text, at).is_some()) =>
                {
                    return None;
                }
                _ => {
                    let start = self.unwrap(key, at)?;
                    let end = match (Quote::starting_at(text, start), key.quote) {
                        (Some(quote), _) => self.quoted_value(&item_key, start, quote)?,
                        (None, Some(quote)) if quote.mark == b'"' => self.json_scalar(key, start, quote)?,
                        (None, _) => self.stand_in_end(start).or_else(|| self.list_word(&item_key, start))?,
                    };
                    (expects_item, at) = (false, end);
                }
            }
        }
    }

    /// A number in a JSON list, which becomes a string.
    fn json_scalar(&mut self, key: &Key, start: usize, quote: Quote) -> Option<usize> {
        let end = self.text.skip(start, |byte| ALNUM.has(byte) || matches!(byte, b'.' | b'-' | b'+'));
        let is_item = end > start && !self.strings.is_open(self.text, start, quote.level);
        let quotes = self
            .text
            .at(start + usize::from(self.text.at(start) == b'-'))
            .is_ascii_digit()
            .then_some(quote.level);
        is_item.then(|| self.judge_whole(key, Span { quotes, ..Span::new(start..end, key.rule) }))?;
        Some(end)
    }

    /// One item of a list without quotes, as Go and YAML write them.
    fn list_word(&mut self, key: &Key, start: usize) -> Option<usize> {
        if matches!(
            key.sensitivity,
            Sensitivity::Authorization | Sensitivity::Cookie | Sensitivity::SetCookie
        ) {
            return self.bare_value(key, start).filter(|&end| end > start);
        }
        let end = self.word_end(start, Setting::List);
        self.judge_whole(key, Span::new(start..end, key.rule));
        (end > start).then_some(end)
    }
}
