//! A colon inside the name of a file, a host, an image or a package ties no value to it.

use super::traits::{BARE, DIGIT_FIRST, NAMED};
use super::{Candidate, exemptions};
use crate::text::Peek;
use crate::text::class::{ALNUM, DIGIT, DOTTED, is_blank};
use crate::text::wordiness::{looks_like_password, reads_as_words};
use crate::text::words::WordSet;
use crate::vocab::Link;

#[rustfmt::skip]
exemptions! {
    "a path's error", NAMED, follows_path, keeps "open /etc/passwd: denied1", masks "//host/:_password=«a1»";
    "a package", BARE, is_package, keeps "python3-jwt:all com.auth0:java-jwt:jar:4.4.0", masks "x-jwt:«a1b2c3»";
    "a port", BARE | DIGIT_FIRST, is_port, keeps "dial vault-secret:8200: refused", masks "secret:«8200»";
    "a resource", BARE, is_in_resource, keeps "arn:aws:x:secret:prod1 pam_unix(passwd:chauthtok)", masks "db:secret:«prod1»";
    "a URL's user", BARE, is_user, keeps "https://x-access-token:${TOKEN}@host", masks "https://token:«a1»@host";
    "a test's result", NAMED, is_test_result, keeps "--- PASS: TestLogin2", masks "PASS: «TestLogin2»";
}

fn is_glued(it: &Candidate<'_>) -> bool {
    it.key.link == Link::Colon && it.key.quote.is_none() && it.text.before(it.range.start) == b':'
}

fn follows_path(it: &Candidate<'_>) -> bool {
    let start = it.key.name.start;
    let is_path = it.text.before(start) == b'/'
        && it.text.before(start - 1) != b'/'
        && is_blank(it.text.before(it.range.start));
    let is_route =
        it.name.at(0) == b'/' && it.name.at(1) != b'/' || it.name.has_any(0, &["http://", "https://"]);
    it.key.link == Link::Colon && (is_path || is_route) && !looks_like_password(it.word)
}

/// An image's tag, a Debian architecture, or a part of Maven's coordinates.
fn is_package(it: &Candidate<'_>) -> bool {
    static SUFFIXES: WordSet = WordSet::new("latest all any amd64 arm64 armhf i386 jar pom war aar");
    let major = usize::from(it.word[0] == b'v');
    let dot = DIGIT.end_within(it.word, major, 3);
    let is_version = dot > major && it.word.at(dot) == b'.' && it.word.at(dot + 1).is_ascii_digit();
    is_glued(it) && (is_version || SUFFIXES.has(&it.word[..ALNUM.end(it.word, 0)]))
}

fn is_port(it: &Candidate<'_>) -> bool {
    let end = DIGIT.end_within(it.text, it.range.start, 5);
    is_glued(it) && it.name.contains(&b'-') && (it.text.has(end, ": ") || it.text.at(end) == b'/')
}

fn is_in_resource(it: &Candidate<'_>) -> bool {
    let start =
        it.text.skip_back(it.key.name.start, 96, |byte| DOTTED.has(byte) || matches!(byte, b':' | b'('));
    is_glued(it) && start < it.key.name.start && it.text.has_any(start, &["arn:", "urn:", "pam_"])
}

/// The password after it is found as a URL's, which ends before the host.
fn is_user(it: &Candidate<'_>) -> bool {
    is_glued(it) && it.text.has_before(it.key.name.start, "://")
}

fn is_test_result(it: &Candidate<'_>) -> bool {
    let is_file = || {
        it.key.link == Link::Blank
            && it.word.contains(&b'.')
            && it.word.iter().all(|&byte| DOTTED.has(byte) || byte == b'/')
            && reads_as_words(it.word)
    };
    it.name == b"PASS"
        && (it.text.has_before(it.key.name.start, "--- ") || it.value.starts_with(b"test") || is_file())
}
