//! Words that look random and have no known prefix: base64 that hides text, the body of a key, and tokens that
//! nobody listed.

use std::ops::Range;

use super::{Claims, Detector, Hit, private_key, token};
use crate::scan::{self, Anchor, Place};
use crate::syntax::margin::Margin;
use crate::syntax::reader::Reader;
use crate::text::class::{ALNUM, ANY_BASE64, BASE64, Class, HEX, URL_SAFE};
use crate::text::escapes::trim_escape;
use crate::text::wordiness::{looks_generated, looks_random, reads_as_name};
use crate::text::words::is_plain_word;
use crate::text::{Peek, base64, lines};
use crate::vocab::evidence;
use crate::vocab::prose::starts_text;
use crate::vocab::rule::RuleId;

/// The widths at which programs wrap base64.
const WIDTHS: [usize; 5] = [60, 64, 70, 72, 76];
const MAX_LINES: usize = 1024;
/// The least length of a token's random part: with a prefix that says "secret", and with any other or none.
const MIN_ANNOUNCED_LEN: usize = 20;
const MIN_LEN: usize = 30;
/// A longer word with no prefix is data.
const MAX_LEN: usize = 200;

static TOKEN: Class = Class::new("0-9a-zA-Z+/_.~-");

/// The row of a prefix that says "secret". A token after one may be in one case.
const ANNOUNCED: u16 = 1;
/// The row of the mark that Microsoft Entra puts inside its secrets, whose parts may be short.
const MARKED: u16 = 2;

pub(super) struct Random;

/// The ends of what has been read, since a word has several anchors.
#[derive(Default)]
pub(super) struct Seen {
    base64: usize,
    token: usize,
    lines: Vec<Range<usize>>,
}

impl Detector for Random {
    type State = Seen;

    fn anchors() -> impl Iterator<Item = Anchor<u16>> {
        let prefixes =
            evidence::ANNOUNCERS.split(' ').flat_map(|word| ["_", "-"].map(|joint| [word, joint].concat()));
        let prefixes = prefixes.flat_map(|prefix| [prefix.to_ascii_uppercase(), prefix]);
        let announced = prefixes.map(|prefix| Anchor::of_bytes(prefix.into_bytes(), Place::Start, ANNOUNCED));
        announced.chain([Anchor::new("", Place::Random, 0), Anchor::new("8Q~", Place::Stem, MARKED)])
    }

    #[inline]
    fn glance(text: &[u8], found: &Range<usize>, row: u16) -> bool {
        if row == ANNOUNCED {
            let rest = &text[found.end..URL_SAFE.end_within(text, found.end, 48)];
            return rest.split(|byte| !ALNUM.has(*byte)).any(|part| part.len() >= MIN_ANNOUNCED_LEN);
        }
        let word = &text[scan::WORD.start_within(text, found.end, 64)..found.end];
        row == MARKED || word.len() == 64 || has_capitals(word)
    }

    fn detect(seen: &mut Seen, Hit { found, row, .. }: Hit, reader: &mut Reader<'_>, out: &mut dyn Claims) {
        let text = reader.text;
        if row == ANNOUNCED {
            return seen.read(found.start, reader, out);
        } else if row == MARKED {
            return tokens(
                text,
                TOKEN.start_within(text, found.start, 4)..TOKEN.end_within(text, found.end, 36),
                out,
            );
        }
        let mut start = scan::WORD.start_within(text, found.end, found.end.saturating_sub(seen.base64));
        while start < found.end {
            let end = start + memchr::memchr(b'.', &text[start..found.end]).unwrap_or(found.end - start);
            if end - start >= 16 && has_capitals(&text[start..end]) && !is_done(text, start..end, out) {
                seen.read(end - 1, reader, out);
            }
            start = end + 1;
        }
    }

    fn reset(seen: &mut Seen) {
        (seen.base64, seen.token) = (0, 0);
    }
}

/// Most long words in a log are names, and have few capitals.
#[inline]
fn has_capitals(word: &[u8]) -> bool {
    word.iter().filter(|byte| byte.is_ascii_uppercase()).nth(3).is_some()
}

/// Whether a word is masked already, and cannot go on in another.
fn is_done(text: &[u8], word: Range<usize>, out: &dyn Claims) -> bool {
    let is_padded = text.at(word.end) == b'=';
    (is_padded || !WIDTHS.iter().any(|width| (0..2).contains(&word.len().wrapping_sub(*width))))
        && out.has_masked(&word)
}

impl Seen {
    /// Reads the base64 that `at` is in.
    fn read(&mut self, at: usize, reader: &mut Reader<'_>, out: &mut dyn Claims) {
        let text = reader.text;
        if at < self.base64 {
            return;
        }
        let start = ANY_BASE64.start_within(text, at, at - self.base64);
        let word = trim_escape(text, start).min(at)
            ..text.skip_at_most(ANY_BASE64.end(text, at), 2, |byte| byte == b'=');
        let armour = wrapped_lines(reader, word.clone(), &mut self.lines);
        let (lines, first) = (&self.lines, self.lines[0].clone());
        self.base64 = lines[lines.len() - 1].end;
        reader.tie(self.base64);
        if armour == Some(true) || first.len() >= 40 && private_key::starts_der(text, first.start) {
            return claim(lines, RuleId::PrivateKey, out);
        } else if lines.len() == 1 && out.has_masked(&first) {
            return;
        } else if lines.iter().any(|line| base64::text_start(text, line.clone()).is_some()) {
            if !is_media(text, first.start) {
                out.base64(lines);
            }
            return;
        }
        let is_data = lines.len() > 2
            && lines.iter().any(|line| text[line.clone()].iter().any(|byte| b"+/".contains(byte)));
        // What follows an escape is a part of something else, which is judged once it is unescaped.
        if is_data || armour.is_some() || word.start > start || evidence::is_public(&text[first.clone()]) {
            return;
        }
        if lines.len() > 1 && looks_random(&text[first.clone()]) && !evidence::is_labelled(text, first.start)
        {
            claim(lines, RuleId::UnlistedToken, out);
        } else if at >= self.token {
            let start = TOKEN.start_within(text, first.start, first.start.saturating_sub(self.token));
            self.token = text.skip_at_most(TOKEN.end(text, first.end), 2, |byte| byte == b'=');
            tokens(text, trim_escape(text, start).min(first.start)..self.token, out);
        }
    }
}

fn claim(lines: &[Range<usize>], rule: RuleId, out: &mut dyn Claims) {
    lines.iter().for_each(|line| out.secret(line.clone(), rule));
}

/// Whether the data URL whose payload starts at `payload` is an image, a font or a recording.
fn is_media(text: &[u8], payload: usize) -> bool {
    let kind = text.skip_back(payload, 48, |byte| byte != b':' && byte != b'\n');
    text.has_before(payload, ";base64,") && text.has_any(kind, &["image", "font", "audio", "video"])
}

/// Collects `word` and the lines that it was wrapped into, and if armour ends them, says whether that is a private key's.
fn wrapped_lines(
    reader: &mut Reader<'_>,
    mut word: Range<usize>,
    found: &mut Vec<Range<usize>>,
) -> Option<bool> {
    let text = reader.text;
    let sign = usize::from(
        matches!(text[word.start], b'+' | b'-')
            && text.before(word.start) <= b' '
            && !word.len().is_multiple_of(2),
    );
    word.start += sign;
    found.clear();
    found.push(word.clone());
    let (first, width) = (word.start, word.len());
    let is_wrapped =
        WIDTHS.contains(&width) && BASE64.covers(&text[word.clone()]) && !HEX.covers(&text[word.clone()]);
    let is_string = reader.setting.is_string;
    let is_last_line = || {
        let last = &text[first..first + width];
        // A string that is one word of letters and digits is far more often an id.
        let is_id = is_string && first + width == text.len() && ALNUM.covers(last);
        width < 76
            && !is_id
            && BASE64.covers(last)
            && lines::starts_at(text, text.skip_blanks_back(first - sign))
    };
    let mut margin = None;
    while found.len() < MAX_LINES {
        let mut next = text.skip_blanks(word.end);
        let is_new_line = lines::ends_at(text, word.end);
        if is_new_line {
            let is_placed = margin.is_some()
                || is_wrapped && (starts_text(text, first - sign) || text[word.clone()].contains(&b'/'))
                || is_last_line();
            let Some(line) = is_placed
                .then(|| reader.below(margin.get_or_insert_with(|| Margin::before(first)), word.end))
                .flatten()
            else {
                break;
            };
            next = text.skip_back(line.content.start, line.content.start - line.start, |byte| byte == b'+');
            next += usize::from(sign == 1 && text.at(next) == b'+');
        }
        if let Some(is_private) = private_key::ending(text, next) {
            return Some(is_private);
        }
        let is_full = is_wrapped && word.len() == width && text.before(word.end) != b'=';
        word = next..BASE64.end_within(text, next, width + 1);
        let is_ended = lines::ends_at(text, word.end)
            || !is_new_line && !ALNUM.has(text.at(word.end))
            || text.has(word.end, "----");
        let is_short = word.len().is_multiple_of(4)
            && !is_plain_word(&text[word.clone()])
            && !reads_as_name(&text[word.clone()]);
        if !is_full
            || word.is_empty()
            || word.len() > width
            || !is_ended
            || !(word.len() == width || is_short)
        {
            break;
        }
        found.push(word.clone());
    }
    None
}

/// Claims the tokens in a word that may be a path, a host or a file's name.
fn tokens(text: &[u8], word: Range<usize>, out: &mut dyn Claims) {
    let is_step = |byte: u8| matches!(byte, b'/' | b'.');
    let is_plain = |part: &[u8]| {
        !part.iter().any(u8::is_ascii_uppercase) && (part.len() < MIN_ANNOUNCED_LEN || HEX.covers(part))
            || reads_as_name(part)
    };
    let (mut start, mut end) = (word.start, text.skip_back(word.end, word.len(), |byte| byte == b'.'));
    loop {
        let step = text.skip_at_most(start, end - start, |byte| !is_step(byte));
        if step == end
            || !is_plain(&text[start..step])
            || step > start && step < start + 3 && !is_step(text.before(start)) && text[step] == b'/'
        {
            break;
        }
        start = step + 1;
    }
    loop {
        let step = text.skip_back(end, end - start, |byte| !is_step(byte));
        if step == start
            || !is_plain(&text[step..end])
            || (1..3).contains(&(end - step)) && !text.has_before(end, ".js")
            || text[end - 1] == b'='
        {
            break;
        }
        end = step - 1;
    }
    if is_token(&text[start..end]) {
        let (start, rule) = token::glued_format(text, start).unwrap_or((start, RuleId::UnlistedToken));
        return out.secret(start..end, rule);
    } else if evidence::is_public(&text[start..end])
        || end - start > MAX_LEN && !text[start..end].contains(&b'.')
    {
        return;
    }
    for part in text[start..end].split(|&byte| is_step(byte)) {
        if part.len() < end - word.start && is_token(part) {
            out.secret(start..start + part.len(), RuleId::UnlistedToken);
        }
        start += part.len() + 1;
    }
}

fn is_token(word: &[u8]) -> bool {
    if word.len() < MIN_ANNOUNCED_LEN || evidence::is_public(word) {
        return false;
    }
    // Microsoft Entra marks its secrets inside.
    if (37..=40).contains(&word.len()) && word[4..6] == *b"Q~" {
        return true;
    }
    // A prefix is up to three short words, each in one case.
    let mut body = 0;
    for _ in 0..3 {
        let end = ALNUM.end_within(word, body, 12);
        let is_one_case = !word[body..end].iter().any(u8::is_ascii_uppercase)
            || !word[body..end].iter().any(u8::is_ascii_lowercase);
        if !matches!(word.at(end), b'_' | b'-') || !is_one_case {
            break;
        }
        body = end + 1;
    }
    let (prefix, body) = word.split_at(body);
    match evidence::says_secret(prefix) {
        Some(true) => {
            body.len() >= MIN_ANNOUNCED_LEN
                && (looks_random(body) || body.len() >= 24 && ALNUM.covers(body) && looks_generated(body))
        }
        Some(false) => false,
        None => {
            (body.len() >= MIN_LEN || word.len() >= MIN_LEN + 2 && prefix.len() < 4)
                && (body.len() <= MAX_LEN || prefix.len() > 2)
                && looks_random(body)
        }
    }
}
