//! Where a password ends that has blanks in it and no quotes round it.

use std::ops::Range;

use super::link::is_flag;
use super::margin::text_start;
use super::reader::Reader;
use super::word::{Separator, starts_field, starts_worded_field};
use crate::text::class::{ALNUM, DIGIT, DOTTED, LETTER, is_blank, is_break};
use crate::text::wordiness::is_odd;
use crate::text::{Peek, lines};
use crate::vocab::exemptions::is_note;
use crate::vocab::keys::Sensitivity::Phrase;
use crate::vocab::prose::{COMMANDS, is_message_word, starts_text};
use crate::vocab::{Key, Link};

/// The longest first word, and how far an assignment is read.
const REACH: usize = 200;

/// A password may hold blanks, where what stands before its name shows how far it goes.
pub(super) fn phrase_end(reader: &mut Reader<'_>, key: &Key, first: Range<usize>) -> usize {
    const MAX_FIELD_WORDS: usize = 5;
    const MAX_WORDS: usize = 32;
    let text = reader.text;
    let is_followed = text.at(text.skip_at_most(first.end, 4, |byte| b",;)]}'\"\\".contains(&byte))) == b' ';
    let closes_map = text.before(first.start) == b':' && b"]}".contains(&text.at(first.end));
    if !is_followed
        || closes_map
        || !matches!(key.link, Link::Equals | Link::SpacedEquals | Link::Colon)
        || !(1..REACH).contains(&first.len())
        || is_note(&text[first.clone()])
        || is_bound_parameter(&text[first.clone()])
    {
        return first.end;
    }
    let (name, word) = (key.name_in(text), &text[first.clone()]);
    // `password=a1 b` is logfmt. In an env dump, a properties file or a quoted argument, the value fills the line.
    let is_setting =
        key.link != Link::Equals || name.contains(&b'.') || !name.iter().any(u8::is_ascii_lowercase);
    let flag = text.skip_back(key.start(), 2, |byte| byte == b'-');
    let fills_string = reader.setting.is_string && lines::starts_at(text, flag);
    let is_signed =
        || text_start(text, key.name.start, REACH).is_some_and(|start| start + 1 == key.name.start);
    let owns_line = (is_setting || fills_string || LETTER.covers(word))
        && (!is_flag(text, key.name.start) || is_signed())
        && starts_text(text, key.start());
    if fills_string
        && (is_setting || flag < key.start())
        && key.link == Link::Equals
        && let Some(end) = assignment_end(text, first.end)
    {
        return end;
    }
    let closers: &[u8] = match text.before(text.skip_blanks_back(key.start())) {
        _ if owns_line || key.sensitivity == Phrase => b"",
        b';' => b";",
        b',' | b'(' | b'{' | b'[' => b",)}]",
        _ => return first.end,
    };
    let mut end = first.end;
    for words in 1..MAX_WORDS {
        if closers.contains(&text.at(end)) {
            return end;
        }
        let blank =
            if closers.is_empty() { text.skip_at_most(end, 3, |byte| b",;)]}".contains(&byte)) } else { end };
        let (next, byte) = (blank + 1, text.at(blank + 1));
        let is_word = is_blank(text.at(blank))
            && (ALNUM.has(byte)
                || !byte.is_ascii() && byte != 0xe2
                || b"!@$%*+".contains(&byte) && text.at(next + 1) > b' '
                || owns_line && is_setting && goes_on_with_mark(text, next));
        // Go prints a map as `map[a:b c:d]`.
        let is_entry = text.before(first.start) == b':' && text.at(DOTTED.end_within(text, next, 48)) == b':';
        if !is_word || is_entry || starts_field(text, next) || !closers.is_empty() && words == MAX_FIELD_WORDS
        {
            let is_in_doubt =
                !closers.is_empty() || is_word && !is_setting && starts_worded_field(text, next);
            return if is_in_doubt { first.end } else { end };
        }
        end = reader.word_end(next, Separator::Blank).max(next + 1);
        let second = &text[next..end];
        let is_command = key.link == Link::Equals && (COMMANDS.has(second) || second.contains(&b'/'));
        if words == 1 && (is_command || is_odd(word) && is_message_word(second)) {
            return first.end;
        }
    }
    end
}

/// `$1`, `?` and `NULL`, after which a statement goes on.
fn is_bound_parameter(word: &[u8]) -> bool {
    matches!(word, b"?" | b"%s" | b"NULL") || word.len() < 4 && word[0] == b'$' && DIGIT.covers(&word[1..])
}

/// Whether a lone dash, an aside or a quoted word at `at` may be more of a phrase, and is no field.
fn goes_on_with_mark(text: &[u8], at: usize) -> bool {
    let word =
        at + if text.has_any(at, &["- ", "& "]) { 2 } else { usize::from(b"(\"'".contains(&text.at(at))) };
    word > at
        && ALNUM.has(text.at(word))
        && !starts_field(text, word)
        && !is_message_word(&text[word..ALNUM.end_within(text, word, 16)])
}

/// The end of a string that is one assignment, as in `'KEY=a b'`. `None` if it holds another, or a command.
fn assignment_end(text: &[u8], first_end: usize) -> Option<usize> {
    let end = text.skip_at_most(first_end, REACH, |byte| !is_break(byte));
    let starts_more = |at: usize| {
        let word = &text[at..text.skip_at_most(at, 32, |byte| byte > b' ')];
        starts_worded_field(text, at)
            || COMMANDS.has(word)
            || word.has_any(0, &["./", "/", "--", "-Xm", "-XX:", "&&", "|", "#"])
    };
    let is_one = (first_end..end).all(|at| text[at] != b' ' || !starts_more(at + 1));
    (is_one && end == text.len()).then_some(end)
}
