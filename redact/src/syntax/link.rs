//! What stands between a name and its value, and between a label and the name that is its value.

use std::ops::Range;

use crate::text::class::{
    ALNUM, DIGIT, DOTTED, LETTER, URL_SAFE, is_blank, is_break, is_continuation, is_quote,
};
use crate::text::escapes::trim_escape;
use crate::text::words::is_plain_word;
use crate::text::{Peek, find};
use crate::vocab::Link;
use crate::vocab::keys::{DIRECTIVES, SETTERS, SWITCHES};
use crate::vocab::names::MAX_NAME_LEN;
use crate::vocab::prose::{BRIDGES, FILLERS, OWNERS};

/// Separators outside ASCII, and the words for "is" of scripts that put no blank round them.
const OTHER_SEPARATORS: [&str; 9] = ["：", "＝", "是", "为", "為", "は", "는 ", "은 ", "→"];

/// The separator at `at`, and its end.
#[inline]
pub(crate) fn separator(text: &[u8], at: usize) -> Option<(Link, usize)> {
    // Where nothing sets it off, the second half of `=>` or `==` may start a password.
    let is_set_off = !ALNUM.has(text.before(at)) || text.at(at + 2) <= b' ' || is_quote(text.at(at + 2));
    match (text.at(at), text.at(at + 1)) {
        (b':', b':') => None,
        (b':', b'/') if text.at(at + 2) == b'/' => None,
        (b'=' | b'!', b'=') if is_set_off => {
            Some((Link::Comparison, text.skip_at_most(at + 2, 1, |byte| byte == b'=')))
        }
        (b'=', b'>') | (b':' | b'?', b'=') if is_set_off => Some((Link::SpacedEquals, at + 2)),
        (b':', _) => Some((Link::Colon, at + 1)),
        (b'=', _) => {
            Some((if is_blank(text.before(at)) { Link::SpacedEquals } else { Link::Equals }, at + 1))
        }
        (b'-', b'>') | (b'<', b'-') if is_blank(text.before(at)) => Some((Link::SpacedEquals, at + 2)),
        (0xe2.., _) => {
            let end = at + OTHER_SEPARATORS.iter().find(|other| text.has(at, other))?.len();
            let is_word = !matches!(text.at(at), 0xe2 | 0xef);
            Some(
                separator(text, end)
                    .filter(|_| is_word && text.at(end) != text.at(at))
                    .unwrap_or((if is_word { Link::Nearby } else { Link::Colon }, end)),
            )
        }
        _ => None,
    }
}

/// Skips what closes a name: an index, a bracket, or the marks of Markdown and HTML for bold.
#[inline]
fn skip_closers(text: &[u8], mut at: usize) -> usize {
    for _ in 0..4 {
        at = match text.at(at) {
            b']' | b'*' => at + 1,
            b'[' if text.at(DIGIT.end_within(text, at + 1, 4)) == b']' => DIGIT.end(text, at + 1),
            b'<' if text.has_any(at, &["</b>", "</strong>"]) => LETTER.end(text, at + 2) + 1,
            _ => break,
        };
    }
    at
}

/// Whether the name at `start` is a flag's.
pub(crate) fn is_flag(text: &[u8], start: usize) -> bool {
    let dashes = text.skip_back(start, 2, |byte| byte == b'-');
    // One dash at the start of a line is a diff's.
    let is_sign = dashes + 1 == start && text.before(dashes) == b'\n';
    dashes < start && !is_sign && !text.has_any(start, SWITCHES)
}

/// What ties the name to a value, and where that may start. `after` is past the name and its closing quote.
#[inline]
pub(crate) fn after_name(text: &[u8], name: &Range<usize>, after: usize) -> Option<(Link, usize)> {
    let (is_quoted, after) = (after > name.end, skip_closers(text, after));
    let next = text.skip_blanks(after);
    if !is_quoted && let Some(end) = element_end(text, name.start, after) {
        return Some((Link::Element, end));
    } else if let Some(literal) = bridged_literal(text, after) {
        return Some((Link::Comparison, literal));
    } else if let Some((link, end)) = separator(text, next) {
        // After a bare name, `=>` is more often a function's or a match's than a map's.
        let is_arrow = text.has_before(end, "=>") && after == name.end && text.before(name.start) != b':';
        let (link, unbolded) = (if is_arrow { Link::Comparison } else { link }, skip_closers(text, end));
        return Some((link, if is_blank(text.at(unbolded)) && link == Link::Colon { unbolded } else { end }));
    }
    let is_flag = is_flag(
        text,
        if is_quoted { text.skip_at_most(name.start, 2, |byte| byte == b'-') } else { name.start },
    );
    let takes_next_item = || is_flag || DIRECTIVES.has(&text[name.clone()]);
    match text.at(next) {
        b',' if is_quoted && takes_next_item() && is_item_of_arguments(text, name, after) => {
            Some((Link::Argument, next + 1))
        }
        // An Erlang tuple, as RabbitMQ prints its settings in a crash report.
        b',' if text.before(name.start) == b'{' => Some((Link::Comparison, next + 1)),
        // What PHP serializes has its length first.
        b';' if is_quoted && text.has(next, ";s:") => Some((
            Link::Equals,
            text.skip_at_most(DIGIT.end_within(text, next + 3, 6), 1, |byte| byte == b':'),
        )),
        0 if is_flag => Some((Link::Argument, next + 1)),
        byte if is_flag && (next > after || is_break(byte)) && !text.has(next, "for ") => {
            Some((Link::Argument, next))
        }
        b'{' if is_quoted && next > after => Some((Link::SpacedEquals, next)),
        b'<' if text.has_any(next, &["</td><td", "</th><td", "</dt><dd"]) => {
            element_end(text, next + 6, next + 8).map(|end| (Link::Element, end))
        }
        _ if next == after || is_quoted && !is_quote(text.at(next)) && !text.has(next, "is ") => None,
        _ => by_words(text, name, next),
    }
}

/// The string that an operator or a method makes the value of the name before `after`.
fn bridged_literal(text: &[u8], after: usize) -> Option<usize> {
    let start = text.skip_blanks(text.skip_at_most(after, 2, |byte| byte == b')'));
    let bridges = if b"|?+oiI{.".contains(&text.at(start)) { BRIDGES } else { &[] };
    let literal = text.skip_blanks(start + bridges.iter().find(|bridge| text.has(start, bridge))?.len());
    is_quote(text.at(literal)).then_some(literal)
}

/// Whether a quoted flag is one item of a list that goes on at `after`.
fn is_item_of_arguments(text: &[u8], name: &Range<usize>, after: usize) -> bool {
    after == name.end + 1 && !text[name.clone()].contains(&b' ') && is_unlabelled(text, name.start - 1)
}

/// Whether the string at `start` is no field's value, as `"token"` is in `{"error": "token", "at": …}`.
pub(crate) fn is_unlabelled(text: &[u8], start: usize) -> bool {
    !matches!(text.before(text.skip_back(start, 8, |byte| byte == b' ')), b':' | b'=')
}

/// The end of the opening tag whose name runs from `start` to `end`, if it is one that has content.
pub(crate) fn element_end(text: &[u8], start: usize, end: usize) -> Option<usize> {
    let prefix = if text.before(start) == b':' { ALNUM.start_within(text, start - 1, 16) } else { start };
    if text.before(prefix) != b'<' {
        return None;
    }
    let close = if is_blank(text.at(end)) {
        text.skip_at_most(end, 256, |byte| !b"<>\n".contains(&byte))
    } else {
        end
    };
    let has_attributes = close == end || text[end..close].contains(&b'=');
    (text.at(close) == b'>' && text.before(close) != b'/' && has_attributes).then_some(close + 1)
}

/// Where the value is, if a blank and no separator follows the name, and `next` is past that blank.
fn by_words(text: &[u8], name: &Range<usize>, next: usize) -> Option<(Link, usize)> {
    let end = text.skip_at_most(next, 16, |byte| byte.is_ascii_lowercase() || !byte.is_ascii());
    let (word, number) = (&text[next.min(end)..end], DIGIT.end_within(text, next, 2));
    if follows_setter(text, name) && !text.has(next, "for ") {
        Some((Link::Argument, if text.has(next, "to '") { next + "to ".len() } else { next }))
    } else if number > next && text.has(number, ": ") {
        // `Unseal Key 1: …`.
        Some((Link::Colon, number + 1))
    } else if text.has_any(next, &["0 ", "5 ", "7 ", "8 ", "9 "]) {
        // A router's configuration names the kind of hash first.
        Some((Link::Blank, next + 2))
    } else if FILLERS.has(word) && matches!(text.at(end), b':' | b' ') {
        Some(if text.at(end) == b':' { (Link::Colon, end + 1) } else { (Link::Blank, end) })
    } else if OWNERS.has(word) && text.at(end) == b' ' {
        told_for(text, end + 1).or((word == b"to").then_some((Link::Statement, end)))
    } else if let Some(end) = aside_end(text, next) {
        Some((Link::Nearby, end))
    } else if text.has_any(next, &["set to ", "changed to ", "reset to "]) {
        Some((Link::Nearby, end + " to ".len()))
    } else {
        (!is_break(text.at(next))).then_some((Link::Blank, next))
    }
}

/// The end of ` - `, or of ` (prod):` or ` [None]:`.
fn aside_end(text: &[u8], at: usize) -> Option<usize> {
    let close = b"([".contains(&text.at(at)).then(|| find::first(text, at..at + 32, *b")]\n"));
    close
        .filter(|&close| text.has_any(close, &["): ", "]: "]))
        .map(|close| close + 2)
        .or(text.has(at, "- ").then_some(at + 1))
}

/// "password for ada is …", "password for the test database is …", or "password for user ada: …".
pub(crate) fn told_for(text: &[u8], owner: usize) -> Option<(Link, usize)> {
    let is_described = text.has_any(owner, &["the ", "our ", "my ", "your ", "user "]);
    let mut end = if is_described { find::space(text, owner..owner + 8) } else { owner - 1 };
    for words in 1..=if is_described { 3 } else { 1 } {
        end = find::space(text, end + 1..end + 49);
        if text.before(end) == b':' {
            return Some((if words == 1 { Link::Nearby } else { Link::Statement }, end));
        } else if text.has(end, " is ") {
            return Some((Link::Blank, end + 3));
        } else if text.at(end) != b' ' {
            break;
        }
    }
    // An aside may stand between the owner and the colon.
    let colon = find::first(text, end..end + if is_described { 96 } else { 0 }, *b":\n");
    (is_described && text.has(colon - 1, "):")).then_some((Link::Statement, colon + 1))
}

/// `ENV NAME value`, `add_header Name value` and the like.
fn follows_setter(text: &[u8], name: &Range<usize>) -> bool {
    let end = text.skip_blanks_back(text.skip_back(name.start, 1, |byte| byte == b'$'));
    let start = text.skip_at_most(URL_SAFE.start_within(text, end, 20), 1, |byte| byte == b'-');
    let (word, name) = (&text[start.min(end)..end], &text[name.clone()]);
    // "set token bucket" is prose, and `set aws_secret_access_key …` is not.
    let is_setting =
        || !is_plain_word(name) || matches!(name, b"requirepass" | b"masterauth" | b"Authorization");
    word == b"ENV"
        || (SETTERS.has(word) || word.eq_ignore_ascii_case(b"set")) && (is_setting() || word.len() > 6)
}

/// The name whose value starts at `start`, with its quotes, as in `name: `, `"name":"`, `name="` and `<name>`.
pub(crate) fn label_before(text: &[u8], start: usize) -> Option<(Range<usize>, Option<u8>)> {
    let link = text.skip_back(start, 64, is_blank);
    let link = match text.before(link) {
        b'>' if text.before(link - 1) == b'=' => link - 2,
        b':' | b'=' | b'>' => link - 1,
        _ => return None,
    };
    let closed = text.skip_back(link, 64, is_blank);
    let quote = Some(text.before(closed)).filter(|&byte| is_quote(byte));
    let end = closed - usize::from(quote.is_some());
    let start = name_start(text, end);
    (start < end && quote.is_none_or(|quote| text.before(start) == quote)).then_some((start..end, quote))
}

/// The start of the name that ends at `end`, without a flag's dashes or a diff's sign.
#[inline]
pub(crate) fn name_start(text: &[u8], end: usize) -> usize {
    let mut start = DOTTED.start_within(text, end, MAX_NAME_LEN);
    while end - start < MAX_NAME_LEN
        && let lead = text.skip_back(start, 2, is_continuation)
        && lead < start
        && starts_letter(text.before(lead))
    {
        start = DOTTED.start_within(text, lead - 1, MAX_NAME_LEN);
    }
    let start = after_line_number(text, trim_escape(text, start).min(end)..end);
    text.skip_at_most(start, end - start, |byte| byte == b'-')
}

/// `grep` writes `file.yaml-12-` before the lines around a match.
#[inline]
fn after_line_number(text: &[u8], name: Range<usize>) -> usize {
    let dash = find::first(text, find::first(text, name.clone(), [b'.'])..name.end, [b'-']);
    let end = DIGIT.end_within(text, dash + 1, 8);
    if end > dash + 1 && end + 1 < name.end && text[end] == b'-' { end + 1 } else { name.start }
}

/// The end of the name that has come as far as `at`.
#[inline]
pub(crate) fn name_end(text: &[u8], at: usize) -> usize {
    let mut end = DOTTED.end_within(text, at, MAX_NAME_LEN);
    while end - at < MAX_NAME_LEN && starts_letter(text.at(end)) {
        end = DOTTED.end_within(text, text.skip_at_most(end + 1, 2, is_continuation), MAX_NAME_LEN);
    }
    end
}

/// Whether a byte starts a letter of a script that parts its words with blanks.
fn starts_letter(byte: u8) -> bool {
    matches!(byte, 0xc3..=0xdf | 0xe1)
}
