//! Values that start on the line after their key: YAML's, and here-documents.

use std::ops::Range;

use super::Search;
use super::key::{Key, Link};
use super::quoted::MAX_STRING_LINES;
use crate::keys::Sensitivity;
use crate::keys::harmless::is_stand_in;
use crate::rules::RuleId;
use crate::text::class::{DOTTED, WORD, is_blank, is_space};
use crate::text::quotes::Quote;
use crate::text::{Peek, lines};

/// A block ends after this many blank lines in a row, so that they cannot hold a stream back for ever.
const MAX_BLANK_LINES: usize = 8;

/// Whether `|`, `>-` or the like is all that is left of the line.
pub(super) fn is_block_indicator(text: &[u8], at: usize) -> bool {
    let end = text.skip_at_most(at + 1, 2, |byte| matches!(byte, b'-' | b'+' | b'1'..=b'9'));
    matches!(text.at(at), b'|' | b'>') && lines::is_finished(text, end)
}

/// Where the value starts, if `key:` starts at `at`.
pub(super) fn after_mapping_key(text: &[u8], at: usize) -> Option<usize> {
    let colon = match text.at(at) {
        quote @ (b'"' | b'\'') => text.skip(at + 1, |byte| byte != quote && byte != b'\n') + 1,
        _ => text.skip(at, |byte| DOTTED.has(byte) || byte == b'/'),
    };
    (colon > at && text.at(colon) == b':' && is_space(text.at(colon + 1)))
        .then(|| text.skip_blanks(colon + 1))
}

/// A line that is not blank.
pub(super) struct Line {
    pub(super) indent: usize,
    pub(super) content: Range<usize>,
}

impl Search<'_> {
    /// The next line after `at` that has any content.
    pub(super) fn filled_line(&mut self, anchor: usize, mut at: usize) -> Option<Line> {
        for _ in 0..=MAX_BLANK_LINES {
            let start = self.next_line(anchor, at)?;
            let content = lines::content(self.text, start);
            if !content.is_empty() {
                return Some(Line { indent: content.start - start, content });
            }
            at = start;
        }
        None
    }

    /// Handles block scalars, tags, anchors and aliases. `false` if `at` starts none of them.
    pub(super) fn yaml_syntax(&mut self, key: &Key, at: usize) -> bool {
        let text = self.text;
        let indent = lines::indentation(text, key.start(text));
        if is_block_indicator(text, at) {
            if let Some(indent) = indent.filter(|_| key.sensitivity != Sensitivity::Doubtful) {
                self.block(key.name.start, at, indent, key.rule);
            }
            return true;
        }
        let name_end = text.skip_at_most(at + 1, 32, |byte| WORD.has(byte) || matches!(byte, b'!' | b'-'));
        let next = text.skip_blanks(name_end);
        let has_more = next > name_end && !is_space(text.at(next));
        match text.at(at) {
            _ if indent.is_none() || !is_blank(text.before(at)) => return false,
            b'#' if is_blank(text.at(at + 1)) => self.value_on_later_lines(key, at),
            b'!' | b'&'
                if has_more
                    && (text.at(at) == b'&' || text.at(at + 1) == b'!')
                    && text.at(next).is_ascii_graphic()
                    && !b"!&".contains(&text.at(next)) =>
            {
                self.one_value(key, next);
            }
            // `!Ref Name` and `!secret name` say where to look.
            b'!' => {
                return has_more
                    && ["ref ", "sub ", "getatt ", "secret ", "env ", "vault "]
                        .iter()
                        .any(|tag| text.has(at + 1, tag));
            }
            b'*' => {
                return lines::is_finished(text, name_end)
                    && crate::text::wordiness::reads_as_words(&text[at..name_end])
                    && !text[at..name_end].iter().any(u8::is_ascii_digit);
            }
            _ => return false,
        }
        true
    }

    /// Masks each line after `at` that is indented further than `indent`.
    fn block(&mut self, anchor: usize, mut at: usize, indent: usize, rule: RuleId) {
        while let Some(line) = self.filled_line(anchor, at).filter(|line| line.indent > indent) {
            at = line.content.end;
            self.mask_line(anchor, line.content, rule);
        }
    }

    pub(super) fn mask_line(&mut self, anchor: usize, content: Range<usize>, rule: RuleId) {
        self.tie(anchor..content.end);
        if !self.engine.disabled.contains(&rule) {
            self.done.value = self.done.value.max(content.end);
        }
        if !is_stand_in(&self.text[content.clone()], &self.engine.replacer) {
            self.mask(content, rule);
        }
    }

    /// After `key:`, an indented scalar or a list of them. A mapping has keys of its own.
    pub(super) fn value_on_later_lines(&mut self, key: &Key, mut at: usize) {
        let (text, anchor) = (self.text, key.name.start);
        let Some(indent) = lines::indentation(text, key.start(text)) else {
            return;
        };
        // On a line of its own, a value is read like one that follows `key = `.
        let key = Key { link: Link::SpacedEquals, ..key.clone() };
        while let Some(Line { indent: depth, content }) = self.filled_line(anchor, at) {
            let is_item = text[content.clone()].starts_with(b"- ");
            let start = if is_item { text.skip_blanks(content.start + 1) } else { content.start };
            let is_scalar = after_mapping_key(text, start).is_none() && !b"#{".contains(&text.at(start));
            let is_one_word =
                !text[start..content.end].contains(&b' ') || Quote::starting_at(text, start).is_some();
            if depth + usize::from(is_item) <= indent || !is_scalar || !(is_item || is_one_word) {
                return;
            }
            self.tie(anchor..content.end);
            self.one_value(&key, start);
            at = content.end;
        }
    }

    /// A flag that ends its line, with its value as the next item of a YAML or JSON list.
    pub(super) fn argument_on_next_line(&mut self, key: &Key, at: usize) {
        let (text, anchor) = (self.text, key.name.start);
        if lines::indentation(text, key.start(text)).is_some_and(|column| column > 0)
            && let Some(line) = self.filled_line(anchor, at)
        {
            let start = line.content.start;
            self.tie(anchor..line.content.end);
            if text.has(start, "- ") {
                self.one_value(key, text.skip_blanks(start + 1));
            } else if key.quote.is_some() && Quote::starting_at(text, start).is_some() {
                self.one_value(key, start);
            }
        }
    }

    /// `<<-EOT`, up to a line that starts with `EOT`. Without one, nothing is masked. `false` if `at` opens none.
    pub(super) fn here_document(&mut self, key: &Key, at: usize) -> bool {
        let (text, anchor) = (self.text, key.name.start);
        let start = text.skip_at_most(at, 4, |byte| b"<-~".contains(&byte));
        let end = text.skip_at_most(start, 32, |byte| WORD.has(byte));
        if end == start || !lines::is_finished(text, end) {
            return false;
        }
        let mut last = end;
        for _ in 0..MAX_STRING_LINES {
            let Some(line) = self.filled_line(anchor, last) else { break };
            if text[line.content.clone()].starts_with(&text[start..end]) {
                let mut at = end;
                while let Some(line) = self.filled_line(anchor, at).filter(|line| line.content.end <= last) {
                    at = line.content.end;
                    self.mask_line(anchor, line.content, key.rule);
                }
                self.tie(anchor..line.content.end);
                break;
            }
            last = line.content.end;
        }
        true
    }
}
