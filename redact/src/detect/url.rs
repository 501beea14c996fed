//! Secrets that are part of a URL, a data source name or a line of `.pgpass`.

use std::ops::Range;

use super::{Claims, Detector, Hit};
use crate::scan::{Anchor, Place};
use crate::syntax::reader::Reader;
use crate::syntax::value::Value;
use crate::syntax::word::Separator;
use crate::text::class::{Class, DIGIT, DOTTED, LETTER};
use crate::text::wordiness::{is_odd, looks_generated, reads_as_name, reads_as_words};
use crate::text::words::is_same_word;
use crate::text::{Peek, find};
use crate::vocab::hosts::WEBHOOKS;
use crate::vocab::prose::starts_text;
use crate::vocab::rule::RuleId;
use crate::vocab::{Key, Link};

/// The longest `user:password@host` that is read.
const MAX_AUTHORITY_LEN: usize = 8192;

static ENDS_URL: Class = Class::new("\0- \"`");
static HOST: Class = Class::new("0-9a-z.-");
static PATH: Class = Class::new("0-9a-zA-Z_/@:%=-");

pub(super) struct Url;

impl Detector for Url {
    type State = ();

    fn anchors() -> impl Iterator<Item = Anchor<u16>> {
        [
            Anchor::new("://", Place::Stem, 0),
            Anchor::new("@", Place::Mark, 0),
            Anchor::new("432:", Place::Stem, 0),
        ]
        .into_iter()
    }

    #[inline]
    fn glance(text: &[u8], found: &Range<usize>, _: u16) -> bool {
        match text[found.start] {
            b':' => may_hold_secret(text, found.end),
            b'@' => {
                let is_host =
                    !DIGIT.has(text.at(found.end)) || text.at(DIGIT.end_within(text, found.end, 3)) == b'.';
                let lead = || find::last(text, found.start.saturating_sub(128)..found.start, *b": \"'\n");
                is_host && lead().is_some_and(|at| text[at] == b':')
            }
            _ => text.has_before(found.start, ":5") || text.has_before(found.start, ":6"),
        }
    }

    fn detect((): &mut (), Hit { found, .. }: Hit, reader: &mut Reader<'_>, out: &mut dyn Claims) {
        match reader.text[found.start] {
            b':' => url(reader.text, found, out),
            b'@' => without_scheme(reader.text, found.start, out),
            _ => pgpass(reader, found.start - 2..found.end, out),
        }
    }
}

/// Most URLs have no user and are no webhook. In an escaped one, an escape is an anchor too.
fn may_hold_secret(text: &[u8], host: usize) -> bool {
    let end = find::first(text, host..host + 256, *b"@ \"\n");
    text.at(end) == b'@' || end == host + 256 || webhook(text, host).is_some()
}

fn password(range: Range<usize>, out: &mut dyn Claims) {
    out.value(&Key::of_place(range.start..range.start, RuleId::UrlPassword, Link::Place), Value::bare(range));
}

fn url(text: &[u8], slashes: Range<usize>, out: &mut dyn Claims) {
    let start = slashes.end;
    let user_end = text.skip_at_most(start, 256, |byte| !ENDS_URL.has(byte) && !b":/?#\\<>".contains(&byte));
    let (mut host, mut user) = (start, start..start);
    if text.at(user_end) == b':' && text.at(start) != b'[' {
        let is_web =
            ["http", "https", "ws", "wss"].iter().any(|scheme| text.has_before(slashes.start, scheme));
        if let Some(at_sign) =
            password_end(text, user_end + 1, is_web || text[start..user_end].contains(&b'.'))
        {
            host = at_sign + 1;
            password(user_end + 1..at_sign, out);
            // `TOKEN:x-oauth-basic@host` has the secret on the other side.
            if at_sign == user_end + 1 || text.has(user_end, ":x-oauth-basic@") {
                user = start..user_end;
            }
        }
    } else if let Some(offset) = memchr::memrchr(b'@', text.get(start..user_end).unwrap_or_default()) {
        (host, user) = (start + offset + 1, start..start + offset);
    }
    if user.len() >= 20 && looks_generated(&text[user.clone()]) {
        out.secret(user, RuleId::UrlPassword);
    }
    webhook(text, host).into_iter().for_each(|path| out.secret(path, RuleId::WebhookUrl));
}

/// The `@` that ends the password at `start`. People paste any character into one unescaped, so it is the first `@`
/// that a host plainly follows, or else the last.
fn password_end(text: &[u8], start: usize, may_be_host: bool) -> Option<usize> {
    let digits = DIGIT.end_within(text, start, 6);
    let is_like_port = (2..=5).contains(&(digits - start)) && b"/?,;')]>\\".contains(&text.at(digits));
    if is_like_port && may_be_host {
        return None;
    }
    let (mut at, mut last) = (start, None);
    while at - start < MAX_AUTHORITY_LEN && !ENDS_URL.has(text.at(at)) && !text.has(at, "://") {
        if text[at] == b'@' {
            let is_parameter = || {
                is_like_port
                    && b"?=".iter().all(|byte| text[start.max(at.saturating_sub(64))..at].contains(byte))
            };
            if is_host(text, at + 1) {
                return Some(at).filter(|_| !is_parameter());
            }
            last = Some(at).filter(|_| !is_like_port);
        }
        at += 1;
    }
    last
}

/// Whether a host starts at `at` that chance would not put into a password.
fn is_host(text: &[u8], at: usize) -> bool {
    let end = HOST.end_within(text, at, 128);
    let (name, after) = (&text[at.min(end)..end], DOTTED.end_within(text, end + 1, 64));
    let is_dotted = name.len() > 6 && name[1..name.len() - 2].contains(&b'.');
    let is_followed = match text.at(end) {
        b':' => DIGIT.end(text, end + 1) > end + 2,
        b'/' => {
            text.at(after) != b'@'
                && (after > end + 3 && reads_as_words(&text[end + 1..after]) || ENDS_URL.has(text.at(after)))
        }
        byte => ENDS_URL.has(byte),
    };
    name.len() > 1 && (is_dotted && text.at(end) != b'@' || is_followed)
}

/// The part of the path that is secret, if `host` starts a webhook's.
fn webhook(text: &[u8], host: usize) -> Option<Range<usize>> {
    let host_end = DOTTED.end_within(text, host, 128);
    let path = DIGIT.end_within(text, host_end + usize::from(text.at(host_end) == b':'), 5);
    (text.at(path) == b'/').then_some(())?;
    let is_own = |name: &str| {
        host_end
            .checked_sub(name.len())
            .is_some_and(|start| is_same_word(name.as_bytes(), &text[start..host_end]))
    };
    for (name, paths) in WEBHOOKS.iter().filter(|(name, _)| is_own(name)) {
        let Some(start) = paths.iter().find(|lead| text.has(path, lead)).map(|lead| path + lead.len()) else {
            continue;
        };
        let is_one_step = text.has_before(start, "/bot");
        let end = text.skip_at_most(start, 512, |byte| PATH.has(byte) && !(is_one_step && byte == b'/'));
        let secret = &text[start..text.skip_back(end, end - start, |byte| byte == b':')];
        let is_open_path = name.is_empty() || start == path + 1;
        if secret.len() >= 10 && (!is_open_path || looks_generated(secret)) {
            return Some(start..start + secret.len());
        }
    }
    None
}

/// `user:password@host`, Go's `user:password@tcp(host)` and Oracle's `user/password@host`.
fn without_scheme(text: &[u8], at_sign: usize, out: &mut dyn Claims) {
    let is_data_source = text.has_any(at_sign, &["@tcp(", "@unix("]);
    let word = text.skip_back(at_sign, 128, |byte| {
        !ENDS_URL.has(byte) && byte != b'\'' && (is_data_source || byte != b'@')
    });
    let Some(colon) = memchr::memchr(b':', &text[word..at_sign]).map(|offset| word + offset) else { return };
    if let Some(colon) = (colon..at_sign).find(|&at| text.has(at, ":oracle:")) {
        let slash = text.skip_at_most(colon, at_sign - colon, |byte| DOTTED.has(byte) || byte == b':');
        return password(if text[slash] == b'/' { slash + 1..at_sign } else { 0..0 }, out);
    }
    let secret = &text[colon + 1..at_sign];
    let host_end = HOST.end_within(text, at_sign + 1, 128);
    let has_port = || text.at(host_end) == b':' && !text.has(at_sign, "@sha");
    let is_strong = || {
        looks_generated(secret)
            || has_port()
            || secret.len() >= 8 && secret.iter().filter(|byte| byte.is_ascii_uppercase()).count() > 2
    };
    let is_login = || {
        let is_plain = secret.iter().all(|byte| !b"/:[]()=".contains(byte)) && LETTER.has(text.before(colon));
        is_plain
            && HOST.has(text.at(at_sign + 1))
            && !text.has(at_sign, "@sha")
            && is_odd(secret)
            && (!reads_as_name(secret) || has_port() && DIGIT.has(text.at(host_end + 1)))
            && is_strong()
    };
    if !text.has(colon, "://") && (is_data_source || is_login()) {
        password(colon + 1..at_sign, out);
    }
}

/// `host:5432:database:user:SECRET`.
fn pgpass(reader: &mut Reader<'_>, port: Range<usize>, out: &mut dyn Claims) {
    let text = reader.text;
    let is_field = |byte: u8| DOTTED.has(byte) || byte == b'*';
    let after_field = |start: usize| {
        Some(text.skip_at_most(start, 64, is_field))
            .filter(|&end| end > start && text.at(end) == b':')
            .map(|end| end + 1)
    };
    let host = text.skip_back(port.start, 128, is_field);
    if let Some(start) =
        after_field(port.end).and_then(after_field).filter(|_| host < port.start && starts_text(text, host))
    {
        password(start..reader.word_end(start, Separator::Blank), out);
    }
}
