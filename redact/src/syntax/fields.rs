//! Walks the fields of a record in any notation: JSON, YAML, HCL, XML, logfmt, or what a language prints.
//!
//! It starts at one field and goes forward, into what is nested and on to the field's siblings. Brackets or
//! indentation show the nesting. It gives up where the text stops looking like a record.

use std::ops::Range;

use super::link::{element_end, separator};
use super::margin::{Line, Margin};
use super::reader::Reader;
use super::strings::string_at;
use super::value::{self, End, Found, Within};
use crate::text::class::{Class, LETTER, is_quote, is_space};
use crate::text::{Peek, lines};
use crate::vocab::prose::starts_text;
use crate::vocab::{Key, Link};

/// Indentation that is nested deeper counts as this deep.
const MAX_LEVELS: usize = 32;

static NAME: Class = Class::new("0-9a-zA-Z_./$@-");

pub(crate) struct Field {
    /// Empty for the item of a list.
    pub(crate) name: Range<usize>,
    pub(crate) quote: Option<u8>,
    pub(crate) link: Link,
    /// Where it starts, and where its value may.
    pub(crate) start: usize,
    pub(crate) value: usize,
}

pub(crate) enum Step {
    /// Call [`Walk::value`] next.
    Field(Field),
    /// An item of a YAML list starts.
    Open,
    /// What was opened last ends. If nothing was, the record that the walk started in does.
    Close,
}

pub(crate) struct Walk {
    pub(crate) at: usize,
    margin: Margin,
    /// The current line, if it is not the first.
    line: Option<Line>,
    /// It has not been placed by its indentation yet.
    is_unplaced: bool,
    /// For each open level, the indentation that closes it, and whether it is a list's item.
    levels: [(i16, bool); MAX_LEVELS],
    depth: usize,
    brackets: usize,
    root_indent: isize,
    /// While every line of the record has a dash, that is a margin and not a list.
    is_all_dashes: bool,
    /// Where it started.
    start: usize,
    fields_on_line: usize,
    /// Its first field has no blank after the colon, as Go prints them.
    is_tight: bool,
}

impl Walk {
    pub(crate) fn new(text: &[u8], start: usize) -> Self {
        let margin = Margin::before(start);
        let is_all_dashes = margin.is_item(text);
        let levels = [(0, false); _];
        Self {
            at: start,
            margin,
            line: None,
            is_unplaced: false,
            levels,
            depth: 0,
            brackets: 0,
            root_indent: 0,
            is_all_dashes,
            start,
            fields_on_line: 0,
            is_tight: false,
        }
    }

    /// Takes the first field, which the caller has read.
    pub(crate) fn take(&mut self, text: &[u8], field: &Field) {
        self.is_tight = field.link == Link::Colon && field.quote.is_none() && !is_space(text.at(field.value));
        (self.at, self.fields_on_line) = (field.start, 1);
    }

    /// Whether the level that was just opened has anything in it. A field with no value opens one too.
    pub(crate) fn has_children(&self, reader: &mut Reader<'_>) -> bool {
        let closing = self.line.as_ref().map_or(0, |line| line.indent);
        self.brackets > 0
            || reader.filled_below(&self.margin, self.at).is_some_and(|line| line.indent > closing)
    }

    /// Whether the content of a later line starts at `at`.
    pub(crate) fn starts_line(&self, at: usize) -> bool {
        self.line.as_ref().is_some_and(|line| line.content.start == at)
    }

    /// Whether what starts at `at` is an item of a list, in brackets or after a dash.
    pub(crate) fn is_listing(&self, at: usize) -> bool {
        self.brackets > 0 || self.starts_line(at) && self.line.as_ref().is_some_and(|line| line.is_item)
    }

    /// Whether the current line is one side of a diff.
    pub(crate) fn is_signed(&self) -> bool {
        self.line.as_ref().is_some_and(|line| line.is_signed)
    }

    pub(crate) fn next(&mut self, reader: &mut Reader<'_>) -> Option<Step> {
        let text = reader.text;
        loop {
            if self.is_unplaced
                && let Some(step) = self.place()
            {
                return Some(step);
            }
            let before = self.at;
            self.at = text.skip(self.at, |byte| matches!(byte, b' ' | b'\t' | b',' | b';' | b'&'));
            match (text.at(self.at), text.at(self.at + 1)) {
                (b'"', _) => return self.field(text),
                (b')' | b']' | b'}', _) => return Some(self.close(self.at + 1)),
                (b'/', b'>') => return Some(self.close(self.at + 2)),
                (b'<', b'/') => {
                    return Some(
                        self.close(text.skip_at_most(NAME.end(text, self.at + 2), 1, |byte| byte == b'>')),
                    );
                }
                (b'>', _) => self.at += 1,
                (b'#', _) | (b'/', b'/') if is_space(text.before(self.at)) => {
                    self.next_line(reader, before)?
                }
                _ if lines::ends_at(text, self.at) => self.next_line(reader, before)?,
                _ => return self.field(text),
            }
        }
    }

    fn close(&mut self, end: usize) -> Step {
        self.at = end;
        if self.brackets > 0 {
            self.brackets -= 1;
        } else {
            self.depth = self.depth.saturating_sub(1);
        }
        Step::Close
    }

    /// `after_value` is where the separators at the end of this line begin.
    fn next_line(&mut self, reader: &mut Reader<'_>, after_value: usize) -> Option<()> {
        let text = reader.text;
        let has_comma = text.get(after_value..self.at).is_some_and(|passed| passed.contains(&b','));
        let is_root = self.brackets + self.depth == 0;
        // In a block, a line holds one field at most, and that starts it.
        let is_block = || self.fields_on_line <= 1 && (self.line.is_some() || starts_text(text, self.start));
        let is_in_element = text.before(self.at) == b'>';
        if is_root && !has_comma && !is_in_element && !is_block() && self.at < text.len() {
            return None;
        }
        let line = reader.filled_below(&self.margin, self.at)?;
        let is_inside = line.indent > self.root_indent
            || has_comma
            || b"\"'{}[]()<".contains(&text.at(line.content.start));
        (self.at, self.is_unplaced, self.fields_on_line) =
            (line.content.start, self.brackets == 0 && !(has_comma && is_root), 0);
        self.line = Some(line);
        (self.brackets == 0 || is_inside).then_some(())
    }

    /// Closes or opens one level, if the indentation of the new line asks for that.
    fn place(&mut self) -> Option<Step> {
        let Line { indent, is_item, .. } = *self.line.as_ref()?;
        if let Some(&(closing, is_in_item)) = self.levels[..self.depth.min(MAX_LEVELS)].last() {
            let closing = isize::from(closing);
            if indent <= closing || is_in_item && is_item && indent == closing + 1 {
                self.depth -= 1;
                return Some(Step::Close);
            }
        } else if indent < self.root_indent || is_item && indent == self.root_indent && !self.is_all_dashes {
            (self.root_indent, self.is_all_dashes) = (indent, is_item);
            return Some(Step::Close);
        }
        self.is_unplaced = false;
        self.is_all_dashes &= is_item || self.depth > 0;
        (is_item && (self.depth > 0 || indent > self.root_indent)).then(|| {
            self.open_level(indent - 1, true);
            Step::Open
        })
    }

    fn open_level(&mut self, closing: isize, is_item: bool) {
        if let Some(level) = self.levels.get_mut(self.depth) {
            *level = (closing.try_into().unwrap_or(i16::MAX), is_item);
        }
        self.depth += 1;
    }

    fn field(&mut self, text: &[u8]) -> Option<Step> {
        let start = self.at;
        self.fields_on_line += usize::from(self.brackets + self.depth == 0);
        if let Some(field) = named(text, start, self.brackets > 0 || self.is_tight) {
            return Some(Step::Field(field));
        }
        let is_text = text.before(start) == b'>';
        let is_nested = self.brackets + self.depth > 0
            || self.line.as_ref().is_some_and(|line| line.indent > self.root_indent);
        let link = if is_text { Link::Element } else { Link::SpacedEquals };
        (is_nested || is_text).then_some(Step::Field(Field {
            name: start..start,
            quote: None,
            link,
            start,
            value: start,
        }))
    }

    /// Reads the value of the field that was just given, and says whether it opens a level.
    pub(crate) fn value(
        &mut self,
        reader: &mut Reader<'_>,
        key: &Key,
        field: &Field,
        fills_line: bool,
        found: &mut Found<'_>,
    ) -> bool {
        let text = reader.text;
        let within = match self.brackets {
            0 if fills_line && field.link != Link::Equals && !self.is_tight => Within::Line,
            0 => Within::Text,
            _ if text.before(field.start) == b'>'
                || field.name.is_empty() && !self.follows_bracket(text, field) =>
            {
                Within::Text
            }
            _ => Within::Brackets,
        };
        let mut end = value::read(reader, key, field.value, within, found);
        if let End::Below(at) = end
            && let Some(line) = reader.filled_below(&self.margin, at)
            && self.is_value_line(text, field, &line)
        {
            end = value::read(reader, key, line.content.start, Within::Brackets, found);
            self.line = Some(line);
        }
        let (End::At(at) | End::Opens(at) | End::Below(at)) = end;
        self.at = at.max(field.start + 1);
        match end {
            End::At(_) => {
                if self.brackets == 0
                    && !field.name.is_empty()
                    && key.link == Link::Colon
                    && !is_quote(text.before(at))
                {
                    self.skip_words(text);
                }
                return false;
            }
            End::Opens(_) if at > field.start => self.brackets += 1,
            End::Below(_) if self.brackets == 0 => {
                self.open_level(self.line.as_ref().map_or(0, |line| line.indent), false)
            }
            _ => return false,
        }
        true
    }

    /// Whether an item stands among others in brackets, and not on a line of its own as an element's text does.
    fn follows_bracket(&self, text: &[u8], field: &Field) -> bool {
        !lines::ends_at(text, text.skip_at_most(field.start, 256, |byte| byte > b' ' && byte != b','))
            || self.line.is_none()
    }

    /// Whether the value of a field that ended its line simply starts on the next, as JSON allows.
    fn is_value_line(&self, text: &[u8], field: &Field, line: &Line) -> bool {
        let first = line.content.start;
        match text.at(first) {
            b'{' => true,
            b'[' => line.content.len() == 1 || line.indent > 0 && !line.is_item || field.quote.is_some(),
            _ => field.quote == Some(b'"') && !line.is_item && named(text, first, false).is_none(),
        }
    }

    /// Skips what is left of a plain YAML scalar, which may be any words.
    fn skip_words(&mut self, text: &[u8]) {
        while text.at(self.at) == b' '
            && !is_space(text.at(self.at + 1))
            && named(text, self.at + 1, self.is_tight).is_none()
            && !b"})]".contains(&text[self.at + 1])
        {
            self.at = text.skip(self.at + 1, |byte| !is_space(byte));
        }
    }
}

/// The field that starts at `start`, if a name and a separator do. In brackets, a colon needs no blank after it.
#[inline]
pub(crate) fn named(text: &[u8], start: usize, is_in_brackets: bool) -> Option<Field> {
    let (name, quote, after) = match text.at(start) {
        quote if is_quote(quote) => {
            string_at(text, start).map(|string| (string.content.clone(), Some(quote), string.end()))?
        }
        b'<' => {
            let name = start + 1..NAME.end_within(text, start + 1, 96);
            let value = element_end(text, name.start, name.end).filter(|_| !name.is_empty())?;
            return Some(Field { name, quote: None, link: Link::Element, start, value });
        }
        lead => {
            let first = after_namespace(text, start + usize::from(lead == b':'));
            let ascii = NAME.end_within(text, first, 256);
            let end = text.skip_at_most(ascii, first + 256 - ascii, |byte| {
                NAME.has(byte) || !byte.is_ascii() && byte != 0xef
            });
            (end > first).then_some((first..end, None, end))?
        }
    };
    let next = text.skip_blanks(after);
    let (link, value) = match separator(text, next) {
        None if text.at(next) == b'{' && next > after => (Link::SpacedEquals, next),
        found => found?,
    };
    let is_plain = quote.is_none()
        && !is_space(text.at(value))
        && !lines::ends_at(text, value)
        && !is_quote(text.at(value));
    let is_inside_word = match link {
        Link::Colon => is_plain && (!is_in_brackets || text.at(start).is_ascii_digit()),
        // Base64 ends in `=`, too.
        Link::Equals | Link::Comparison => {
            let end = text.skip_at_most(after, 2, |byte| byte == b'=');
            let is_last = is_space(text.at(end)) || name.len() > 16 && b")]},<".contains(&text.at(end));
            quote.is_none() && (link == Link::Comparison || is_last && (end - name.start).is_multiple_of(4))
        }
        _ => false,
    };
    (!is_inside_word).then_some(Field { name, quote, link, start, value })
}

/// Skips the `android:` of `android:value="…"`.
#[inline]
fn after_namespace(text: &[u8], start: usize) -> usize {
    let colon = LETTER.end_within(text, start, 12);
    let is_attribute = text.at(colon) == b':' && text.has(LETTER.end_within(text, colon + 1, 24), "=\"");
    if is_attribute { colon + 1 } else { start }
}
