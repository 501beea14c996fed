//! A key that is itself a value, with the secret in a field beside it: `name: DB_PASSWORD`, `value: …`.

use std::ops::Range;

use super::Search;
use super::key::{Key, Link, separator};
use super::word::Setting;
use super::xml::element_end;
use crate::text::class::{ALNUM, is_blank, is_break, is_quote};
use crate::text::escapes::skip_padding;
use crate::text::quotes::Quote;
use crate::text::words::WordSet;
use crate::text::{Peek, lines};

pub(crate) static NAME_FIELDS: WordSet =
    WordSet::new("name key parameterkey parametername optionname header k");
pub(crate) static VALUE_FIELDS: WordSet =
    WordSet::new("value values stringvalue intvalue bytesvalue arrayvalue parametervalue val v string");
/// Fields that may stand between a name and its value.
static OTHER_FIELDS: WordSet = WordSet::new("type sensitive secure description namespace serializeas");

/// The word that labels the value at `start`, as in `name: `, `"name":"`, `name="` and `<name>`.
pub(super) fn label_before(text: &[u8], start: usize) -> Option<Range<usize>> {
    let unquoted = |end: usize| end - Quote::ending_at(text, end).map_or(0, Quote::len);
    let link = text.skip_blanks_back(unquoted(start));
    if !matches!(text.before(link), b':' | b'=' | b'>') {
        return None;
    }
    let link = if text.has_before(link, "=>") { link - 2 } else { link - 1 };
    let end = unquoted(text.skip_blanks_back(link));
    let start = text.skip_back(end, 24, |byte| ALNUM.has(byte));
    Some(crate::text::escapes::trim_escape(text, start).min(end)..end)
}

/// Where the value starts, if the line at `line` is a `value` field that a `name` may follow.
pub(super) fn leading_value(text: &[u8], line: usize) -> Option<(Range<usize>, usize)> {
    let first = lines::first_visible(text, line);
    // A list item's first field, or an object's: any later one has had its name already.
    let label = match text.at(first) {
        b'-' => text.skip_blanks(first + 1),
        b'"' => first + 1,
        _ => return None,
    };
    let end = label + "value".len();
    let colon = end + usize::from(text.at(end) == b'"');
    (text.has(label, "value") && text.at(colon) == b':').then_some((label..end, colon + 1))
}

/// The start of the line before `line` if it holds such a field, or else `line`.
pub(super) fn value_before(text: &[u8], line: usize) -> usize {
    let is_leading = |&previous: &usize| {
        let content = lines::content(text, previous);
        leading_value(text, previous).is_some()
            && (text.at(content.start) == b'-' || text.before(content.end) == b',')
    };
    lines::previous(text, line).filter(is_leading).unwrap_or(line)
}

impl Search<'_> {
    /// Handles a key that a name field holds. `after` is past the key and its closing quote.
    pub(super) fn named_pair(&mut self, name: &Range<usize>, after: usize) -> bool {
        let text = self.text;
        if matches!(text.at(after), b'=' | b':') {
            return false;
        }
        let Some(label) =
            label_before(text, name.start).filter(|label| NAME_FIELDS.has(&text[label.clone()]))
        else {
            return false;
        };
        if let Some(key) = self.sensitive(name.clone(), Link::Equals, None) {
            if text.at(after) == b'>' {
                self.value(&Key { link: Link::Element, ..key }, after + 1);
            } else if text.has_before(label.start, "form-data; ") {
                self.form_field(&key, after);
            } else if !self.value_before_name(&key, label.start) {
                let closing_tag = if text.has(after, "</") {
                    element_end(text, text.skip_at_most(after + 2, 24, |byte| ALNUM.has(byte)))
                        .unwrap_or(after)
                } else {
                    after
                };
                if !self.value_field(&key, closing_tag) {
                    self.value_below(&key, label.start, closing_tag);
                }
            }
        }
        true
    }

    /// A part of a multipart form, whose value comes after an empty line.
    fn form_field(&mut self, key: &Key, at: usize) {
        // Escaped, each line break counts as two.
        let start = self.skip_layout(key.name.start, at).and_then(|at| {
            if self.text.at(at) == b'\\' { self.skip_layout(key.name.start, at) } else { Some(at) }
        });
        if let Some(start) = start
            .filter(|&start| start > at && !self.text.has(start, "--") && !self.text.has(start, "content-"))
        {
            let end = self.word_end(start, Setting::Header);
            self.judge(key, start..end);
        }
    }

    /// A `value` label right below the name's, when each line has a prefix such as a timestamp or a diff's `+`.
    fn value_below(&mut self, key: &Key, label: usize, name_end: usize) {
        const MAX_PREFIX: usize = 256;
        let text = self.text;
        if !lines::is_finished(text, name_end + usize::from(text.at(name_end) == b',')) {
            return;
        }
        let line = lines::start_within(text, label, MAX_PREFIX);
        if line < label
            && text.before(line) == b'\n'
            && let Some(next) = self.next_line(key.name.start, name_end)
        {
            // Timestamps vary in width by a few digits.
            let width = text.skip_at_most(next, label - line + 3, |byte| byte != b'\n');
            let is_label = |&at: &usize| text.has(at, "value") && !ALNUM.has(text.before(at));
            if let Some(at) = (next + (label - line).saturating_sub(3)..width).find(is_label) {
                self.value_field(key, at - Quote::ending_at(text, at).map_or(0, Quote::len));
            }
        }
    }

    /// Masks the `value` field that comes next after `at`, past a few harmless ones. `false` if there is none.
    pub(super) fn value_field(&mut self, key: &Key, mut at: usize) -> bool {
        let (text, anchor) = (self.text, key.name.start);
        for _ in 0..6 {
            let after_comma =
                skip_padding(text, at) + usize::from(matches!(text.at(skip_padding(text, at)), b',' | b'>'));
            let Some(mut label) = self.look_past_layout(anchor, after_comma) else { break };
            let is_element = text.at(label) == b'<';
            let quote = Quote::starting_at(text, label);
            label += quote.map_or(usize::from(is_element), Quote::len);
            let end = text.skip_at_most(label, 24, |byte| ALNUM.has(byte));
            if quote.is_some() && Quote::starting_at(text, end) != quote {
                break;
            }
            let after = end + quote.map_or(0, Quote::len);
            let link = match is_element {
                true => element_end(text, end).map(|end| (Link::Element, end)),
                false => separator(text, text.skip_blanks(after), is_blank(text.at(after))),
            };
            let (Some((link, value)), Some(word)) = (link, text.get(label..end)) else { break };
            let value = text.skip_blanks(value);
            if VALUE_FIELDS.has(word) && text.at(value) == b'{' && self.stand_in_end(value).is_none() {
                at = value + 1;
            } else if VALUE_FIELDS.has(word) {
                let previous = std::mem::replace(&mut self.done.value, 0);
                self.labelled_value(key, label..end, link, quote, value);
                self.done.value = self.done.value.max(previous);
                return true;
            } else if OTHER_FIELDS.has(word) {
                let string =
                    Quote::starting_at(text, value).and_then(|quote| self.string(anchor, value, quote));
                at = string.map_or_else(|| self.word_end(value, Setting::List), |(_, end)| end);
            } else {
                break;
            }
        }
        false
    }

    /// Reads a value as if its label were the sensitive key, since the label shows the syntax.
    fn labelled_value(
        &mut self,
        key: &Key,
        label: Range<usize>,
        link: Link,
        quote: Option<Quote>,
        value: usize,
    ) {
        self.tie(key.name.start.min(label.start)..key.name.end.max(value));
        self.value(&Key { name: label, link, quote, ..key.clone() }, value);
    }

    /// Masks a `value` field that stands right before the name field at `label`.
    fn value_before_name(&mut self, key: &Key, label: usize) -> bool {
        let text = self.text;
        let quote = Quote::ending_at(text, label);
        let lead = text.skip_blanks_back(label - quote.map_or(0, Quote::len));
        if text.before(lead) == b'\n' {
            let previous = value_before(text, lead);
            let field = leading_value(text, previous).filter(|_| previous < lead);
            return field
                .map(|(label, value)| self.labelled_value(key, label, Link::Colon, quote, value))
                .is_some();
        }
        let end = lead - usize::from(text.before(lead) == b',');
        let start = match Quote::ending_at(text, end) {
            Some(closing) => opening_of(text, end - closing.len(), closing),
            None => {
                text.skip_back(end, 256, |byte| byte > b' ' && !b":=,{".contains(&byte) && !is_quote(byte))
            }
        };
        let field =
            label_before(text, start).filter(|field| end > start && VALUE_FIELDS.has(&text[field.clone()]));
        // In `name=a value=b name=c`, the value belongs to the name before it.
        let is_first = |field: &Range<usize>| {
            let before = text
                .skip_blanks_back(field.start - Quote::ending_at(text, field.start).map_or(0, Quote::len));
            b"{(".contains(&text.before(before))
                || text.before(text.skip_back(before, 16, |byte| ALNUM.has(byte))) == b'<'
        };
        let Some(field) = field.filter(is_first) else { return false };
        self.labelled_value(key, field, Link::Colon, quote, start);
        true
    }
}

/// Where the string whose content ends at `end` opens, on the same line.
fn opening_of(text: &[u8], mut end: usize, quote: Quote) -> usize {
    loop {
        end = text.skip_back(end, usize::MAX, |byte| byte != quote.mark && !is_break(byte));
        match Quote::ending_at(text, end) {
            Some(found) if found.level > quote.level => end -= 1,
            found => return end - found.map_or(0, Quote::len),
        }
    }
}
