//! Literals in the same statement as a sensitive name, in whatever language, and a lone word on the line below one.
//!
//! No grammar says which of them is the secret: `Optional[str] = "…"`, `aws.String("…")`, `connect(host, user, "…")`.
//! So each is claimed with [`Link::Statement`], under which only one that looks like a password is masked.

use std::ops::Range;

use crate::detect::Claims;
use crate::syntax::cells::unquoted;
use crate::syntax::link::label_before;
use crate::syntax::margin::Margin;
use crate::syntax::reader::Reader;
use crate::syntax::strings::{Quoted, string_at};
use crate::syntax::value::Value;
use crate::text::class::{Class, LETTER, WORD, is_quote};
use crate::text::words::words_backwards;
use crate::text::{Peek, find};
use crate::vocab::keys::Sensitivity::{Authorization, Credential, Doubtful, Likely, Password};
use crate::vocab::keys::{CREDENTIAL_CALLS, DIRECTIVES};
use crate::vocab::prose::{LITERAL_LABELS, LITERAL_LEADS, REVERSERS};
use crate::vocab::{Key, Link};

/// How far a statement is read, and how many of its literals.
const REACH: usize = 200;
const MAX_LITERALS: usize = 6;
/// So many words in a row are a sentence.
const SENTENCE: usize = 4;

/// `link` is what ties the name to a value of its own, and where that starts.
pub(super) fn read(text: &[u8], key: &Key, link: Option<(Link, usize)>, out: &mut dyn Claims) {
    let (name, end) = (key.name_in(text), key.name.end + usize::from(key.quote.is_some()));
    let is_called = || text.has_any(end, &["(", "::", " '"]);
    let is_about_secret = match key.sensitivity {
        Password | Credential | Authorization | Likely => !name.contains(&b' '),
        Doubtful => is_called() && words_backwards(name).any(|word| CREDENTIAL_CALLS.has(word)),
        _ => false,
    };
    let is_fields_value = key.quote.is_some() && text.has_any(key.start().wrapping_sub(2), &["\":", ": "]);
    if !is_about_secret || link.is_some_and(|(link, at)| is_plain_value(text, link, at)) {
        return;
    }
    let key = Key { sensitivity: Password, ..key.linked(Link::Statement) };
    let has_literal = is_quote(text.at(find::first(text, end..end + REACH, *b"\"'`\n")));
    let later =
        (has_literal && !is_fields_value).then(|| literals_after(text, end)).flatten().unwrap_or_default();
    for literal in later.into_iter().chain(literal_before(text, key.start())).filter(|it| !it.is_empty()) {
        out.value(&key, Value::quoted(literal));
    }
}

/// A person puts the value on the line below its label, perhaps in a block of code, and so does `redis-cli`.
pub(super) fn word_below(key: &Key, at: usize, reader: &mut Reader<'_>, out: &mut dyn Claims) -> Option<()> {
    let (text, margin) = (reader.text, Margin::before(key.start()));
    let mut line = key.sensitivity.is_sure().then(|| reader.filled_below(&margin, at))??;
    if text.has_any(line.content.start, &["```", "---"]) {
        line = reader.below(&margin, line.start)?;
    }
    claim_line(text, key, line.content, out);
    None
}

/// Claims a line that is one word or one string, and no field. A string may also end a statement.
pub(super) fn claim_line(text: &[u8], key: &Key, line: Range<usize>, out: &mut dyn Claims) {
    let ends_statement = |string: &Quoted| text.at(string.end()) == b';';
    let literal =
        is_quote(text.at(line.start)).then(|| string_at(text, line.start)).flatten().filter(ends_statement);
    let word = literal.map_or_else(|| unquoted(text, line), |string| string.content);
    let link = if DIRECTIVES.has(key.name_in(text)) { Link::Equals } else { Link::Statement };
    let unpadded = text.skip_back(word.end, word.len().min(2), |byte| byte == b'=');
    if word.len() < REACH && !text[word.start..unpadded].iter().any(|byte| b"\"'=".contains(byte)) {
        out.value(&key.linked(link), Value::quoted(word));
    }
}

/// A field's value that is a word, a string or a structure is all that the field holds.
fn is_plain_value(text: &[u8], link: Link, at: usize) -> bool {
    static PATH: Class = Class::new("0-9a-zA-Z_.:");
    let start = text.skip_blanks(at);
    let end = PATH.end_within(text, start, 48);
    let is_expression =
        end > start && b"([<".contains(&text.at(end)) || text.has_any(start, &["{{ ", "new "]);
    matches!(link, Link::Equals | Link::Colon | Link::Element | Link::Cell) && !is_expression
}

/// `None` if the name turns out to stand in a list or a record, whose other values have nothing to do with it.
fn literals_after(text: &[u8], mut at: usize) -> Option<[Range<usize>; MAX_LITERALS]> {
    let (mut found, mut count, limit) = (<[Range<usize>; MAX_LITERALS]>::default(), 0, at + REACH);
    let (mut depth, mut words, mut has_left_declaration) = (0, 0, false);
    while at < limit {
        at = WORD.end_within(text, at, limit - at);
        match text.at(at) {
            b'\n' | b'\r' | b';' => return Some(found),
            b' ' if text.at(at + 1) == b'#' || text.has(at, " //") => return Some(found),
            b'(' | b'[' | b'{' => (depth, words) = (depth + 1, 0),
            b')' | b']' | b'}' if depth > 0 => depth -= 1,
            closer @ (b')' | b']' | b'}') if !b"={.)".contains(&text.at(text.skip_blanks(at + 1))) => {
                return (closer == b')').then_some(found);
            }
            b',' => (words, has_left_declaration) = (0, has_left_declaration || depth == 0),
            b'=' => (words, has_left_declaration) = (0, has_left_declaration || !is_before_literal(text, at)),
            b' ' if LETTER.has(text.at(at + 1)) => words += 1,
            // Go keeps a field's settings in a string of their own.
            b'`' if text.at(WORD.end_within(text, at + 1, 16)) == b':' => {}
            b'"' | b'\'' | b'`' => {
                let Some(string) = string_at(text, at) else { return Some(found) };
                if text.at(string.end()) == b':' {
                    return None;
                } else if count < MAX_LITERALS && is_given(text, at, !has_left_declaration && depth == 0) {
                    (found[count], count) = (string.content.clone(), count + 1);
                }
                (at, words, has_left_declaration) = (string.content.end, 0, true);
            }
            _ => {}
        }
        if words == SENTENCE {
            return Some(found);
        }
        at += 1;
    }
    None
}

fn is_before_literal(text: &[u8], equals: usize) -> bool {
    is_quote(text.at(text.skip_blanks(equals + 1)))
}

/// Whether the string at `open` is an argument, a default, or what a declaration assigns.
fn is_given(text: &[u8], open: usize, is_in_declaration: bool) -> bool {
    let open = text.skip_back(open, 1, |byte| matches!(byte, b'b' | b'@'));
    let lead = text.skip_blanks_back(open);
    let is_labelled_so = |(label, _): (Range<usize>, _)| {
        words_backwards(&text[label]).next().is_some_and(|last| LITERAL_LABELS.has(last))
    };
    b"([{,\"".contains(&text.before(lead))
        || is_in_declaration && (text.has_before(lead, " =") || text.has_before(lead, ":="))
        || LITERAL_LEADS.iter().any(|word| text.has_before(lead, word))
        || label_before(text, open).is_some_and(is_labelled_so)
}

/// The literal of `"…".equals(password)` or `setValue("…", forKey: "password")`.
fn literal_before(text: &[u8], name: usize) -> Option<Range<usize>> {
    let end = text.skip_back(name, 3, |byte| b"(: @".contains(&byte));
    let word = LETTER.start_within(text, end, 24)..end;
    REVERSERS.has(&text[word.clone()]).then_some(())?;
    let close = text.skip_back(word.start, 2, |byte| b".,( ".contains(&byte)).checked_sub(1)?;
    // In a cell of CSV, quotes are doubled.
    let close = text.skip_back(close, 1, |byte| byte == text[close]);
    let open = find::last(text, close.saturating_sub(REACH)..close, *b"\"'\n")?;
    (is_quote(text[close]) && text[open] == text[close]).then_some(open + 1..close)
}
