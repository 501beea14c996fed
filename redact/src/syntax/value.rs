//! Where a value ends, for every detector. In doubt it takes more, because half a mask looks safe and is not.

use std::ops::Range;

use super::json::scalar_end;
use super::phrase::phrase_end;
use super::reader::Reader;
use super::strings::{can_follow_string, next_unescaped, string_at};
use super::word::{Separator, starts_field, starts_worded_field};
use super::{header, long_value};
use crate::text::class::{DIGIT, HEX, LETTER, URL_SAFE, WORD, closer_of, is_break, is_quote, is_space};
use crate::text::escapes::spelled_quote_len;
use crate::text::wordiness::reads_as_name;
use crate::text::{Peek, lines};
use crate::vocab::exemptions::{is_expression, is_note};
use crate::vocab::keys::Sensitivity::{
    Authorization, Cookie, Credential, Doubtful, Password, Phrase, SetCookie,
};
use crate::vocab::prose::{TYPE_NAMES, WRAPPERS};
use crate::vocab::{Key, Link};

/// How far an expression is read for literals, and a string for a quote that closes it better.
const REACH: usize = 200;

/// A value, or one piece of it.
#[derive(Clone)]
pub(crate) struct Value {
    pub(crate) range: Range<usize>,
    pub(crate) is_quoted: bool,
    /// The content of the string, if this is only its secret part.
    pub(crate) part_of: Option<Range<usize>>,
}

impl Value {
    pub(crate) fn bare(range: Range<usize>) -> Self {
        Self { range, is_quoted: false, part_of: None }
    }

    pub(crate) fn quoted(range: Range<usize>) -> Self {
        Self { is_quoted: true, ..Self::bare(range) }
    }
}

/// Takes each piece, with the key as it applies to that piece.
pub(crate) type Found<'a> = dyn FnMut(&Key, Value) + 'a;

/// What is known to stand round a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Within {
    /// Nothing.
    Text,
    /// Brackets, so a comma ends it.
    Brackets,
    /// It has the rest of its line to itself.
    Line,
}

pub(crate) enum End {
    At(usize),
    /// It is a list, a map or an element, whose content starts here.
    Opens(usize),
    /// Nothing is left of the line from here.
    Below(usize),
}

/// Reads the value that starts at `at`, or after blanks from there.
pub(crate) fn read(
    reader: &mut Reader<'_>,
    key: &Key,
    at: usize,
    within: Within,
    found: &mut Found<'_>,
) -> End {
    let text = reader.text;
    if key.link == Link::Element {
        return long_value::element(reader, key, at, found);
    }
    let start = skip_adornments(text, key, text.skip_blanks(at));
    if is_quote(text.at(start)) {
        let end = string(reader, key, start, found);
        return End::At(more_strings(reader, key, end, found));
    } else if let Some(end) =
        reader.masks.end(text, start).filter(|&end| can_follow_string(text, end) && text.at(end) != b'.')
    {
        return End::At(more_strings(reader, key, end, found));
    } else if lines::is_finished(text, start) && (is_break(text.at(start)) || key.link != Link::Equals) {
        return End::Below(start);
    } else if let Some(end) = long_value::block(reader, key, start, found) {
        return End::At(end);
    } else if let Some(content) = opening(text, key, start, within) {
        return End::Opens(content);
    }
    // A spelled quote is left to the search of the unescaped line, and an empty value has the next field after it.
    let is_empty =
        is_space(text.at(start)) || key.link == Link::Equals && start > at && starts_field(text, start);
    if is_empty || spelled_quote_len(text, start).is_some() {
        return End::At(start);
    }
    End::At(bare(reader, key, start, within, found))
}

/// Skips what may stand before a literal: `b'…'`, `$'…'`, a YAML tag or anchor, Erlang's `<<`, and the type, length
/// or address that a debugger prints.
#[inline]
fn skip_adornments(text: &[u8], key: &Key, start: usize) -> usize {
    let next = text.at(start + 1);
    match text.at(start) {
        b'b' | b'r' | b'u' | b'f' | b'E' | b'N' | b'L' | b'$' | b'@'
            if is_quote(next) && string_at(text, start + 1).is_some() =>
        {
            start + 1
        }
        b'<' if text.has(start, "<<\"") => start + 2,
        b's' if text.has(start, "string(") && text.has(DIGIT.end(text, start + 7), ") ") => {
            DIGIT.end(text, start + 7) + 2
        }
        b'0' if next == b'x' && text.has(HEX.end_within(text, start + 2, 16), " \"") => {
            HEX.end(text, start + 2) + 1
        }
        b'(' if text.has(start, "(string) (len=") && text.has(DIGIT.end(text, start + 14), ") ") => {
            DIGIT.end(text, start + 14) + 2
        }
        b'&' | b'!' if key.link == Link::Colon && (text[start] == b'&' || next == b'!') => {
            let end = URL_SAFE.end_within(text, start + 1 + usize::from(next == b'!'), 32);
            if text.at(end) == b' ' && end > start + 1 && !is_space(text.at(end + 1)) {
                end + 1
            } else {
                start
            }
        }
        _ => start,
    }
}

/// The content of the string that opens at `open`, and its end. `None` if no quote on the line could close it.
pub(crate) fn string_on_line(reader: &mut Reader<'_>, open: usize) -> Option<(Range<usize>, usize)> {
    let text = reader.text;
    if let Some(string) = string_at(text, open) {
        return Some((string.content.clone(), string.end()));
    }
    let (quote, first) = (text[open], next_unescaped(text, open + 1, text[open]));
    if text.at(first) != quote {
        return None;
    }
    // A stray quote, or parts that a shell joins: `'it's'`, `"a"'!'"b"`, `"a"b`.
    let same_field = (first + 1..first + REACH).take_while(|&at| {
        !is_break(text.at(at))
            && !(text[at] == b' ' && (starts_field(text, at + 1) || text.at(at + 1) == b'='))
    });
    let closes =
        |&at: &usize| text[at] == quote && can_follow_string(text, at + 1) && text.before(at) != b'@';
    Some(match same_field.into_iter().find(closes) {
        Some(close) => (open + 1..close, close + 1),
        None => {
            let end = reader.word_end(first + 1, Separator::Blank);
            (open..end, end)
        }
    })
}

fn string(reader: &mut Reader<'_>, key: &Key, open: usize, found: &mut Found<'_>) -> usize {
    let text = reader.text;
    let is_triple = text.at(open + 1) == text[open] && text.at(open + 2) == text[open];
    if let Some(end) = is_triple.then(|| long_value::triple_quoted(reader, key, open, found)).flatten() {
        return end;
    }
    let Some((content, end)) = string_on_line(reader, open) else {
        return long_value::open_string(reader, key, open, found);
    };
    let mut part =
        |key: &Key, range| found(key, Value { part_of: Some(content.clone()), ..Value::quoted(range) });
    match key.sensitivity {
        Authorization => part(key, header::after_scheme(&text[..content.end], content.start)..content.end),
        Cookie | SetCookie if cookies(reader, key, content.clone(), &mut part).is_some() => {}
        _ => found(key, Value::quoted(content)),
    }
    end
}

fn cookies(
    reader: &Reader<'_>,
    key: &Key,
    within: Range<usize>,
    found: &mut dyn FnMut(&Key, Range<usize>),
) -> Option<usize> {
    let cookie = Key { sensitivity: Credential, link: Link::Place, ..key.clone() };
    header::cookies(reader, within, key.sensitivity == SetCookie, |range| found(&cookie, range))
}

/// Reads the strings that go on with a value or replace it: `"a" + "b"`, `'a '` above `'b'`, `"old" -> "new"`.
#[inline]
fn more_strings(reader: &mut Reader<'_>, key: &Key, mut end: usize, found: &mut Found<'_>) -> usize {
    let text = reader.text;
    while matches!(text.at(end), b' ' | b'\n' | b'\r')
        && !matches!(key.link, Link::Argument | Link::Blank | Link::Cell)
    {
        let operator = text.skip_blanks(end);
        let len = ["->", "=>", "+", "..", ".", "\\"]
            .iter()
            .find(|it| text.has(operator, it))
            .map_or(0, |it| it.len());
        let mut next = text.skip_blanks(operator + len);
        // A printer that wraps a string breaks it after a blank or a line break.
        let is_broken =
            is_quote(text.before(end)) && (text.before(end - 1) == b' ' || text.has_before(end - 1, "\\n"));
        let is_wrapped = lines::ends_at(text, next)
            && (len == 1 || len == 0 && (is_broken || long_value::is_wide(text, end)));
        if is_wrapped && let Some(line) = long_value::next_line(reader, key, next) {
            next = line.content.start;
        }
        next = skip_adornments(text, key, next);
        let is_value =
            |string: &super::strings::Quoted| !b":=".contains(&text.at(text.skip_blanks(string.end())));
        if len == 2
            && text[operator] == b'-'
            && !is_quote(text.at(next))
            && !is_space(text.at(next))
            && !text.has(next, "(")
        {
            end = reader.word_end(next, Separator::Blank);
            found(key, Value::bare(next..end));
            break;
        } else if !is_quote(text.at(next))
            || len == 0 && !is_wrapped
            || !string_at(text, next).as_ref().is_some_and(is_value)
        {
            break;
        }
        end = string(reader, key, next, found);
    }
    end
}

/// Where the content starts, if a list or a map does at `start`, perhaps after its type: `Some(`, `[]byte{`, `map[`.
fn opening(text: &[u8], key: &Key, start: usize, within: Within) -> Option<usize> {
    let name = start + if text.has(start, "[]") && LETTER.has(text.at(start + 2)) { 2 } else { 0 };
    let name_end = WORD.end_within(text, name, 16);
    let is_typed = name > start
        || WRAPPERS.has(&text[name..name_end])
            && text.at(name_end) != b'{'
            && (text.at(name).is_ascii_uppercase() && !is_generic(text, name_end) || text.has(name, "map["));
    let open = if is_typed { name_end } else { start };
    let closer = closer_of(text.at(open)).filter(|&closer| closer != b'>')?;
    let first = text.skip_blanks(open + 1);
    let close = text.skip_at_most(first, 4096, |byte| byte != closer && byte != text[open] && byte != b'\n');
    let word = &text[first..WORD.end_within(text, first, 16)];
    let is_list = match text.at(first) {
        b'{' if text[open] == b'{' => return None,
        byte if is_break(byte) || is_quote(byte) && string_at(text, first).is_some() => true,
        _ if is_typed || within == Within::Brackets && key.quote.is_some() => {
            text.at(close) != b'\n' || text.before(close) == b','
        }
        b'{' | b'[' | b'(' => {
            is_space(text.at(first + 1)) || is_quote(text.at(first + 1)) || key.quote.is_some()
        }
        // A password may start with a bracket, but then that does not close right at its end. ODBC's does.
        _ if text[open] != b'[' => {
            key.link != Link::Equals
                && (first > open + 1
                    || starts_worded_field(text, first)
                    || starts_field(text, first) && text.at(close) == closer && text.at(close + 1) <= b' '
                    || text[open] == b'{' && text.has(first + word.len(), ", "))
                || text.has(first, "0x")
        }
        _ if text.at(close) == b'\n' => text.before(close) == b',' && key.link != Link::Equals,
        _ => {
            let has_items = key.quote.is_some()
                || text[first..close].contains(&b' ')
                || key.link == Link::Colon && text.before(open) == b':';
            text.at(close) == closer
                && (text.at(close + 1) <= b' ' || b",]})".contains(&text.at(close + 1)))
                && has_items
                && (key.quote.is_some() || !TYPE_NAMES.has(word))
                && !is_note(&text[open..=close])
        }
    };
    is_list.then_some(open + 1)
}

/// `Optional[Secret]`, where Java would print `Optional[hunter2]`.
fn is_generic(text: &[u8], open: usize) -> bool {
    let inner = open + 1..LETTER.end_within(text, open + 1, 48);
    text.at(open) == b'['
        && text.at(inner.start).is_ascii_uppercase()
        && text.has_any(inner.end, &["] =", "],", "])", "[", ", "])
        && reads_as_name(&text[inner])
}

/// In a program's list of arguments, what has no quotes is a name.
fn is_bare_item(text: &[u8], key: &Key, start: usize) -> bool {
    let end = text.skip_at_most(start, 64, |byte| LETTER.has(byte) || matches!(byte, b'_' | b'.'));
    key.link == Link::Argument && key.quote.is_some() && end > start && b",])=".contains(&text.at(end))
}

fn bare(reader: &mut Reader<'_>, key: &Key, start: usize, within: Within, found: &mut Found<'_>) -> usize {
    let text = reader.text;
    if key.sensitivity == Authorization
        && !key.link.is_weak()
        && let after @ 1.. = header::after_scheme(text, start) - start
    {
        let key = Key { sensitivity: Credential, link: Link::Argument, ..key.clone() };
        let has_parameters = starts_field(text, start + after)
            && text.before(reader.word_end(start + after, Separator::Blank)) != b'=';
        let within = if has_parameters { Within::Line } else { within };
        return if let End::At(end) = read(reader, &key, start + after, within, found) {
            end
        } else {
            start + after
        };
    } else if matches!(key.sensitivity, Cookie | SetCookie)
        && let Some(end) =
            cookies(reader, key, start..text.len(), &mut |key, range| found(key, Value::bare(range)))
    {
        return end;
    }
    if let Some(end) = scalar_end(text, start).filter(|_| key.quote == Some(b'"')) {
        found(key, Value::bare(start..end));
        return end;
    }
    let separator = match text.before(key.start()) {
        _ if within == Within::Brackets
            || key.quote == Some(b'"') && key.link == Link::Colon && !LETTER.has(text[start]) =>
        {
            Separator::Comma
        }
        b'?' | b'&' => Separator::Ampersand,
        b';' => Separator::Semicolon,
        _ => Separator::Blank,
    };
    let mut end = reader.word_end(start, separator);
    if separator == Separator::Semicolon && key.sensitivity == Doubtful {
        // A parameter of a URL's path ends where the query begins.
        end = text.skip_at_most(start, (end - start).min(REACH), |byte| byte != b'?');
    }
    let is_code = within != Within::Line
        && key.link != Link::Place
        && (is_expression(text, key, start)
            || is_bare_item(text, key, start)
            || text.has(start, "&'static "));
    if !is_code {
        end = match within {
            Within::Line => long_value::line_end(reader, start),
            _ if matches!(key.sensitivity, Password | Phrase) && separator != Separator::Ampersand => {
                phrase_end(reader, key, start..end)
            }
            _ => end,
        };
        found(key, Value::bare(start..end));
        end = long_value::wrapped(reader, key, start..end, found);
    }
    if is_code || text.at(end) == b' ' && !DIGIT.meets(&text[start..end.min(start + 16)]) {
        literals(text, key, start, found);
    }
    if text.has(end, " -> ") { more_strings(reader, key, end, found) } else { end }
}

/// Reads the strings in an expression: what a type wraps, a fallback, or the value after a declaration's type.
fn literals(text: &[u8], key: &Key, start: usize, found: &mut Found<'_>) {
    const FALLBACKS: [&str; 10] =
        [" or", "||", "??", "?:", "else", "default=", "default(", "default", "unwrap_or(", "orelse("];
    let (mut at, mut depth) = (start, 0);
    while at < start + REACH && !is_break(text.at(at)) && !text.has(at, " #") {
        match text[at] {
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b',' | b';' if depth == 0 => return,
            b')' | b']' | b'}' | b'>' => depth = 0.max(depth - 1),
            b' ' if depth == 0 && starts_field(text, at + 1) => return,
            // A lifetime.
            b'\'' if text.before(at) == b'&' => {}
            b'"' | b'\'' | b'`' => {
                let Some(string) = string_at(text, at) else { return };
                let lead = text.skip_blanks_back(at - usize::from(text.before(at) == b'b'));
                let is_assigned = depth == 0 && text.has_before(lead, " =") && key.link != Link::SpacedEquals;
                let path = text.skip_back(lead.saturating_sub(1), 64, |byte| WORD.has(byte) || byte == b':');
                let is_wrapped = text.before(lead) == b'('
                    && text.at(string.end()) == b')'
                    && text.at(path).is_ascii_uppercase()
                    && text.before(path) != b'.';
                if is_assigned
                    || key.link != Link::Blank && FALLBACKS.iter().any(|word| text.has_before(lead, word))
                {
                    found(&key.linked(Link::SpacedEquals), Value::quoted(string.content.clone()));
                } else if is_wrapped && key.link != Link::Blank {
                    let is_converted = WRAPPERS.has(&text[path..WORD.end(text, path)]);
                    let may_be_name = key.link == Link::SpacedEquals && !is_converted;
                    let link = if may_be_name { Link::Nearby } else { Link::Comparison };
                    found(&key.linked(link), Value::quoted(string.content.clone()));
                } else if depth > 0 && key.link != Link::Blank {
                    found(
                        &Key { sensitivity: Doubtful, ..key.clone() },
                        Value::quoted(string.content.clone()),
                    );
                }
                at = string.content.end;
            }
            _ => {}
        }
        at += 1;
    }
}
