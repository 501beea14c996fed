//! Values that go on over lines: blocks, here-documents, open strings, elements and wrapped words.

use std::ops::Range;

use super::margin::{Line, Margin};
use super::reader::{OVERLAP, Reader};
use super::strings::next_unescaped;
use super::value::{End, Found, Value};
use super::word::{Separator, starts_field};
use crate::text::class::{DOTTED, WORD, is_blank, is_break};
use crate::text::wordiness::looks_generated;
use crate::text::{Peek, lines};
use crate::vocab::prose::starts_text;
use crate::vocab::{Key, Link, exemptions};

/// How many more lines a string may take before it counts as unterminated.
const MAX_LINES: usize = 64;
/// Printers wrap a line that has come this far.
const WIDE: usize = 72;
/// curl's trace wraps at this width, wherever it falls.
const HARD_WRAP: usize = 64;

pub(super) fn next_line(reader: &mut Reader<'_>, key: &Key, at: usize) -> Option<Line> {
    reader.below(&Margin::before(key.start()), at)
}

/// Whether a printer may have broken an indented line at `end` for its width.
pub(super) fn is_wide(text: &[u8], end: usize) -> bool {
    let start = lines::start_within(text, end, 2 * WIDE);
    end - start >= WIDE && text.before(start) == b'\n' && text.has(start, "  ")
}

/// The end of what is left of the line. Like a word's, it is remembered if it is far.
pub(super) fn line_end(reader: &mut Reader<'_>, start: usize) -> usize {
    let text = reader.text;
    let mut end = reader.word_end(start, Separator::Blank);
    for _ in 0..MAX_LINES * 4 {
        if lines::is_finished(text, end + if text.has(end, " \\") { 2 } else { 0 }) || text.at(end) == 0 {
            break;
        }
        end = reader.word_end(text.skip_blanks(end + 1), Separator::Blank);
    }
    end
}

/// The key as it applies to a line of its value, which no sentence or expression can be.
fn for_lines(key: &Key) -> Key {
    if key.sensitivity.is_sure() { key.linked(Link::Place) } else { key.clone() }
}

/// Reads a YAML block or a here-document, if one starts at `start`, and returns where it ends.
#[inline]
pub(super) fn block(
    reader: &mut Reader<'_>,
    key: &Key,
    start: usize,
    found: &mut Found<'_>,
) -> Option<usize> {
    let text = reader.text;
    match text.at(start) {
        b'|' | b'>' if key.link == Link::Colon => {
            let end = text.skip_at_most(start + 1, 2, |byte| matches!(byte, b'-' | b'+' | b'1'..=b'9'));
            lines::is_finished(text, end).then(|| indented(reader, key, end, |_| true, found))
        }
        b'<' if text.at(start + 1) == b'<' => {
            let name = text.skip_at_most(start, 5, |byte| b"<-~'\"".contains(&byte));
            let name = &text[name..WORD.end_within(text, name, 32)];
            let opened = text.skip_at_most(start, 40, |byte| byte > b' ');
            let close =
                |line: &Line| text[line.content.clone()].starts_with(name).then_some(line.content.start);
            let is_own = |line: &Line| memchr::memmem::find(&text[line.content.clone()], b"<<").is_none();
            (!name.is_empty() && opened <= start + name.len() + 5 && lines::is_finished(text, opened)).then(
                || {
                    enclosed(reader, key, opened..opened, close, is_own, found)
                        .map_or(opened, |end| end + name.len())
                },
            )
        }
        _ => None,
    }
}

/// Reads each line after `at` that is indented further than the key.
fn indented(
    reader: &mut Reader<'_>,
    key: &Key,
    mut at: usize,
    is_own: impl Fn(&Line) -> bool,
    found: &mut Found<'_>,
) -> usize {
    let (margin, key, mut first) = (Margin::before(key.start()), for_lines(key), None);
    while let Some(line) = reader.filled_below(&margin, at).filter(|line| line.indent > 0 && is_own(line)) {
        reader.spend(*first.get_or_insert(line.start)..line.start);
        at = line.content.end;
        found(&key, Value::quoted(line.content));
    }
    at
}

/// Reads from `first` to where `close` finds the end, and returns that. Without one, nothing is read.
fn enclosed(
    reader: &mut Reader<'_>,
    key: &Key,
    first: Range<usize>,
    close: impl Fn(&Line) -> Option<usize>,
    is_own: impl Fn(&Line) -> bool,
    found: &mut Found<'_>,
) -> Option<usize> {
    let (text, margin, mut at) = (reader.text, Margin::before(key.start()), first.end);
    let end = (0..MAX_LINES).find_map(|_| {
        let line =
            reader.below(&margin, at).filter(|line| line.content.end - first.end < OVERLAP && is_own(line));
        at = line.as_ref().map_or(at, |line| line.start);
        line.map_or(Some(None), |line| close(&line).map(Some))
    })??;
    let (key, mut piece) = (for_lines(key), first.clone());
    at = first.end;
    while let Some(line) = (lines::next(text, at) <= end).then(|| reader.below(&margin, at)).flatten() {
        let content = line.content.start..line.content.end.min(end).max(line.content.start);
        // Lines with no margin between them get one mask.
        if content.start == line.start
            && !content.is_empty()
            && !piece.is_empty()
            && lines::next(text, piece.end) == line.start
        {
            piece.end = content.end;
        } else {
            found(&key, Value::quoted(std::mem::replace(&mut piece, content)));
        }
        at = line.start;
    }
    found(&key, Value::quoted(piece));
    Some(end)
}

/// `None` if no three quotes close it, as when they are one string with a doubled quote.
pub(super) fn triple_quoted(
    reader: &mut Reader<'_>,
    key: &Key,
    open: usize,
    found: &mut Found<'_>,
) -> Option<usize> {
    let (text, triple) = (reader.text, [reader.text[open]; 3]);
    let close = |within: Range<usize>| {
        memchr::memmem::find(&text[within.clone()], &triple).map(|at| within.start + at)
    };
    let rest = open + 3..text.skip_at_most(open + 3, OVERLAP, |byte| !is_break(byte));
    if let Some(end) = close(rest.clone()) {
        found(key, Value::quoted(rest.start..end));
        return Some(end + 3);
    } else if text[rest.clone()].contains(&triple[0]) {
        return None;
    }
    let end = enclosed(reader, key, rest.clone(), |line| close(line.content.clone()), |_| true, found);
    Some(end.map_or_else(|| unclosed(key, rest, found), |end| end + 3))
}

/// A string that its line does not close. It goes on only over lines that are indented or one word each.
pub(super) fn open_string(reader: &mut Reader<'_>, key: &Key, open: usize, found: &mut Found<'_>) -> usize {
    let (text, quote) = (reader.text, reader.text[open]);
    let rest = open + 1..lines::content(text, open).end.max(open + 1);
    let mark = |line: &Line| next_unescaped(text, line.content.start, quote).min(line.content.end);
    let is_own = |line: &Line| {
        let (words, after) =
            (&text[line.content.start..mark(line)], text.get(mark(line) + 1..line.content.end));
        let is_field = words.windows(2).any(|pair| pair == b": ")
            || words.ends_with(b"=") && after.is_some_and(|it| !it.is_empty());
        let is_closed_well = matches!(after, None | Some(b"" | b"," | b";" | b")"));
        !line.content.is_empty() && !is_field && is_closed_well && (line.indent > 0 || !words.contains(&b' '))
    };
    let close = |line: &Line| Some(mark(line)).filter(|&mark| mark < line.content.end);
    enclosed(reader, key, rest.clone(), close, is_own, found)
        .map_or_else(|| unclosed(key, rest, found), |end| end + 1)
}

fn unclosed(key: &Key, rest: Range<usize>, found: &mut Found<'_>) -> usize {
    found(key, Value::quoted(rest.clone()));
    rest.end
}

/// The text of an XML element, which may be CDATA or stand on lines of its own.
pub(super) fn element(reader: &mut Reader<'_>, key: &Key, at: usize, found: &mut Found<'_>) -> End {
    let (text, start) = (reader.text, reader.text.skip_blanks(at));
    let tag_end = |tag: usize| {
        let end = text.skip_at_most(tag, 96, |byte| byte != b'>' && !is_break(byte));
        end + usize::from(text.at(end) == b'>')
    };
    if text.has(start, "<![CDATA[") {
        let start = start + "<![CDATA[".len();
        let end = (start..)
            .find(|&at| text.has(at, "]]>") || text.has(at, "<![CDATA[") || is_break(text.at(at)))
            .unwrap_or(start);
        found(key, Value::quoted(start..end));
        return End::At(if text.has(end, "]]></") { tag_end(end + 3) } else { end });
    }
    let end = text.skip(start, |byte| byte != b'<' && !is_break(byte));
    if text.has(end, "</") {
        found(key, Value::quoted(start..text.skip_back(end, end - start, is_blank)));
        return End::At(tag_end(end));
    } else if lines::ends_at(text, start)
        && let Some((content, end)) = line_between_tags(reader, key, start)
    {
        found(key, Value::quoted(content));
        return End::At(end);
    } else if lines::ends_at(text, start) || end == start {
        return End::Opens(start);
    }
    // Without its closing tag, `<password>` is a placeholder in a usage message, or its line was cut.
    let word = start..reader.word_end(start, Separator::Blank);
    if start == at {
        found(&key.linked(Link::Nearby), Value::bare(word.clone()));
    }
    End::At(word.end)
}

/// The line after `at`, if it is text and the next one closes the key's element. Also gives the end of that.
fn line_between_tags(reader: &mut Reader<'_>, key: &Key, at: usize) -> Option<(Range<usize>, usize)> {
    let text = reader.text;
    let margin = Margin::before(text.skip_back(key.start(), 1, |byte| byte == b'<'));
    let content = reader.below(&margin, at)?.content;
    (!text[content.clone()].contains(&b'<')).then_some(())?;
    let tag = reader.below(&margin, content.end)?.content;
    let name = text[tag.clone()].strip_prefix(b"</")?.strip_suffix(b">")?;
    (name == key.name_in(text)).then_some((content, tag.end))
}

/// Reads what a printer has wrapped onto the next lines, if the bare value at `first` reaches the end of a full line.
#[inline]
pub(super) fn wrapped(
    reader: &mut Reader<'_>,
    key: &Key,
    first: Range<usize>,
    found: &mut Found<'_>,
) -> usize {
    let (text, mut end) = (reader.text, first.end);
    if !is_break(text.at(end)) {
        return end;
    }
    if key.link == Link::Colon
        && is_wide(text, end)
        && text[first.clone()].contains(&b' ')
        && !exemptions::applies(text, key, first, false, reader.masks)
    {
        return indented(
            reader,
            key,
            end,
            |line| !line.is_item && !starts_field(text, line.content.start),
            found,
        );
    }
    let (mut width, mut margin) = (end.saturating_sub(key.start()), None);
    while width == HARD_WRAP && starts_text(text, key.start()) {
        let margin = margin.get_or_insert_with(|| Margin::before(key.start()));
        let is_rest = |line: &Line| {
            let word = &text[line.content.clone()];
            line.indent == 0
                && !word.contains(&b' ')
                && (looks_generated(word)
                    || word.len() < 12 && DOTTED.covers(word) && !crate::text::words::is_plain_word(word))
        };
        let Some(line) = reader.below(margin, end).filter(|line| !line.content.is_empty() && is_rest(line))
        else {
            break;
        };
        (width, end) = (line.content.len(), line.content.end);
        found(&for_lines(key), Value::quoted(line.content));
    }
    end
}
