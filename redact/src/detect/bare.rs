//! Where a value without quotes ends, and whether it is a value at all.

use super::Search;
use super::key::{Key, Link};
use crate::keys::Sensitivity;
use crate::keys::harmless::{is_code, is_message_word, is_type_name};
use crate::span::Span;
use crate::text::class::{ALNUM, Class, DOTTED, is_blank, is_quote, is_space};
use crate::text::escapes::colour_end;
use crate::text::quotes::Quote;
use crate::text::wordiness::reads_as_words;
use crate::text::words::{WordSet, is_plain_word};
use crate::text::{Peek, lines};

/// Bytes that end a value in some setting.
static MAY_END: Class = Class::new("\0- \"'`&,;<>()[]{}\\#^|");
/// Bytes that can follow a closing quote or bracket.
static AFTER_CLOSER: Class = Class::new("\0- \"',;:)]}>\\/");

/// What follows `NAME=value` on a shell line.
static PROGRAMS: WordSet = WordSet::new(
    "psql pg_dump pg_restore pg_dumpall mysql mysqldump redis-cli make npm npx yarn node python python3 go
     cargo java docker kubectl helm terraform bash sh sudo env exec curl aws rails bundle php ruby sshpass
     ansible-playbook restic borg",
);

/// Message words that are a whole message, as in "token: expired".
static VERDICTS: WordSet = WordSet::new(
    "invalid incorrect wrong missing expired denied rejected refused revoked unknown unauthorized forbidden
     failed error ok valid accepted changed updated mismatch success set present provided",
);

/// The first words of the longer names in connection strings.
static FIELD_STARTS: WordSet = WordSet::new(
    "initial data user integrated persist connect connection command trust trusted application max min
     maximum minimum multiple multi ssl network packet workstation failover current column load extended
     include search default keep allow convert character char jet server host pool no",
);

/// What libraries put before the text of an error.
static ERROR_LABELS: WordSet = WordSet::new("x509: asn1: pkcs8: pkcs12: oauth2: base64:");

/// Which bytes a value cannot hold, beyond those that never continue one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    Plain,
    /// `&` and `#` end it.
    Query,
    /// `;` ends it.
    Cookie,
    /// `,` ends it.
    List,
    /// Only the end of the line, or of the string that it stands in, ends it.
    Header,
}

impl Search<'_> {
    pub(super) fn bare_value(&mut self, key: &Key, start: usize) -> Option<usize> {
        let text = self.text;
        if start < self.done.bare || is_space(text.at(start)) {
            return None;
        }
        if key.link == Link::Argument && text.at(start) == b'-' || is_code(text, start) {
            return None;
        }
        match key.sensitivity {
            Sensitivity::Authorization if key.link != Link::Blank => {
                return self.bare_authorization(key, start);
            }
            Sensitivity::Cookie | Sensitivity::SetCookie => {
                if let Some(end) = self.cookies(key, start, text.len()) {
                    return Some(end);
                }
            }
            _ => {}
        }
        if key.link == Link::Colon && key.quote.is_some() {
            // After a JSON key, a number or a literal ends at the first byte that cannot be part of it.
            let end = text.skip(start, |byte| ALNUM.has(byte) || matches!(byte, b'.' | b'-' | b'+'));
            if end > start && (matches!(text.at(end), b',' | b'}' | b']' | b'\\') || is_space(text.at(end))) {
                self.judge_whole(key, Span::new(start..end, key.rule));
                return Some(end);
            }
        }
        let is_parameter = matches!(text.before(key.name.start), b'?' | b'&');
        let setting = if is_parameter { Setting::Query } else { Setting::Plain };
        let mut end = self.word_end(start, setting);
        // A key inside a long word that was left alone would have that word read again.
        if end - start > 64 {
            self.done.bare = end - 64;
        }
        if self.is_not_a_value(key, start, end) {
            return None;
        }
        if key.sensitivity == Sensitivity::Password && setting == Setting::Plain {
            end = self.phrase_end(key, start, end);
        }
        self.judge_whole(key, Span::new(start..end, key.rule));
        Some(end)
    }

    /// One item of a list without quotes, as Go and YAML write them.
    pub(super) fn list_word(&mut self, key: &Key, start: usize) -> Option<usize> {
        if matches!(
            key.sensitivity,
            Sensitivity::Authorization | Sensitivity::Cookie | Sensitivity::SetCookie
        ) {
            return self.bare_value(key, start).filter(|&end| end > start);
        }
        let end = self.word_end(start, Setting::List);
        self.judge_whole(key, Span::new(start..end, key.rule));
        (end > start).then_some(end)
    }

    /// Whether the word after a key is the rest of a sentence, a type or the next field.
    pub(super) fn is_not_a_value(&self, key: &Key, start: usize, end: usize) -> bool {
        let text = self.text;
        let (name, word) = (&text[key.name.clone()], &text[start..end]);
        match key.link {
            Link::Blank => return !self.is_value_after_blank(key, start..end, false),
            Link::Argument => return is_usage_word(name, word),
            // `self.password = password`.
            Link::SpacedEquals if name.has(0, "self.") || name.has(0, "this.") => {
                return name.ends_with(word) || word.contains(&b'_') && reads_as_words(word);
            }
            Link::Colon if is_blank(text.before(start)) && key.quote.is_none() => {}
            _ => return false,
        }
        let is_field = self.starts_field(end + 1) && !text.has(end, " error: ");
        let goes_on =
            text.at(end) == b' ' && !is_space(text.at(end + 1)) && !is_field && text.at(end + 1) != b'#';
        let is_status = word.len() == 3
            && matches!(word[0], b'4' | b'5')
            && goes_on
            && text.at(end + 1).is_ascii_uppercase();
        // `kubectl describe` prints the size of each entry.
        let is_figure = word.iter().all(u8::is_ascii_digit) && (is_status || text.has(end, " bytes"));
        let owns_line = lines::indentation(text, key.name.start).is_some();
        let letters = word.strip_suffix(b".").unwrap_or(word);
        let starts_passphrase = owns_line && matches!(word, b"a" | b"an" | b"the" | b"this" | b"open");
        let is_label = word.last() == Some(&b':')
            && word[..word.len() - 1].iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'_');
        // Go prints an empty field as `Password: Host:db`.
        let is_next_field = word.at(0).is_ascii_uppercase()
            && name.at(0).is_ascii_uppercase()
            && !owns_line
            && text.at(text.skip_at_most(start, 16, |byte| byte.is_ascii_alphabetic())) == b':';
        let is_wordy =
            letters.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'/' || *byte == b'-')
                && (is_plain_word(letters) || reads_as_words(letters));
        let names_object = name == b"secret" && word.contains(&b'/');
        let is_noun = (key.sensitivity != Sensitivity::Password || names_object)
            && name.iter().all(u8::is_ascii_alphabetic)
            && is_plain_word(name);
        is_label
            || is_figure
            || ERROR_LABELS.has(word)
            || name == b"passwd" && matches!(word, b"files" | b"compat")
            || is_next_field
            || is_type_name(word)
            || VERDICTS.has(letters)
            || goes_on && is_message_word(word) && !starts_passphrase
            || is_noun && is_wordy && (goes_on || !owns_line)
    }

    /// A password may hold blanks, where the syntax shows how far it goes.
    fn phrase_end(&mut self, key: &Key, start: usize, first_end: usize) -> usize {
        const MAX_FIELD_WORDS: usize = 5;
        let text = self.text;
        if !matches!(key.link, Link::Equals | Link::SpacedEquals | Link::Colon) || first_end == start {
            return first_end;
        }
        let name = &text[key.name.clone()];
        // `password=a b` is logfmt. In an env dump or a properties file the value fills the line.
        let is_setting =
            key.link != Link::Equals || name.contains(&b'.') || !name.iter().any(u8::is_ascii_lowercase);
        let owns_line = is_setting && lines::indentation(text, key.name.start).is_some();
        let lead = text.before(text.skip_blanks_back(key.name.start));
        let closers: &[u8] = match lead {
            _ if owns_line => b"",
            b';' => b";",
            b',' | b'(' | b'{' | b'[' => b",)}]",
            b'"' if is_setting && key.quote.is_none() && key.link == Link::Equals => b"\"",
            _ => return first_end,
        };
        let is_packed = !owns_line && text.before(start) == b':';
        let (mut end, mut words) = (first_end, 1);
        loop {
            if closers.contains(&text.at(end)) {
                return end;
            }
            let blank =
                if owns_line { text.skip_at_most(end, 3, |byte| b",;)]}".contains(&byte)) } else { end };
            let next = blank + 1;
            let first = text.at(next);
            let is_word = text.at(blank) == b' '
                && (ALNUM.has(first) || !first.is_ascii() || b"!@$%*+".contains(&first));
            // Go prints a map as `map[a:b c:d]`.
            let is_entry = is_packed && text.at(text.skip_at_most(next, 48, |byte| DOTTED.has(byte))) == b':';
            if !is_word || is_entry || self.starts_field(next) || !owns_line && words == MAX_FIELD_WORDS {
                return if owns_line { end } else { first_end };
            }
            let next_end = self.word_end(next, Setting::Plain);
            let word = &text[next..next_end];
            if words == 1 && key.link == Link::Equals && (PROGRAMS.has(word) || word.contains(&b'/')) {
                return first_end;
            }
            (end, words) = (next_end, words + 1);
        }
    }

    /// Whether `name=` or `name: ` starts at `at`.
    pub(super) fn starts_field(&self, at: usize) -> bool {
        let text = self.text;
        let end = text.skip_at_most(at, 48, |byte| DOTTED.has(byte));
        let is_assigned = match (text.at(end), text.at(end + 1)) {
            // Base64 ends in `=`, too.
            (b'=', next) => {
                next != b'=' && (!is_space(next) || end - at < 4 || reads_as_words(&text[at..end]))
            }
            (b':', next) => is_space(next) || is_quote(next) || text.at(at).is_ascii_uppercase(),
            _ => false,
        };
        is_assigned && (text.at(at).is_ascii_alphabetic() || text.at(at) == b'_')
    }

    /// Whether a value that has come as far as `at` would end there.
    pub(super) fn ends_value(&self, at: usize) -> bool {
        let at = at + usize::from(self.text.at(at) == b'.');
        MAY_END.has(self.text.at(at)) && !b"([{^".contains(&self.text.at(at))
            || colour_end(self.text, at).is_some()
    }

    /// The end of the word at `start`. Punctuation ends it only where it looks like syntax.
    pub(super) fn word_end(&mut self, start: usize, setting: Setting) -> usize {
        let text = self.text;
        let (mut at, mut brackets) = (start, 0usize);
        loop {
            at = text.skip(at, |byte| !MAY_END.has(byte));
            let (byte, next) = (text.at(at), text.at(at + 1));
            let is_end = match byte {
                b' ' | b'\t' => setting != Setting::Header,
                b'"' | b'\'' | b'`' => self.is_closing_quote(start, at, setting),
                b'\\' => {
                    let escaped = text.skip(at, |byte| byte == b'\\');
                    if let Some(end) = self.end_at_escape(start, at, escaped, setting) {
                        return end;
                    }
                    // Whatever is escaped belongs to the value, even a blank.
                    let is_escaped =
                        (escaped - at) % 2 == 1 && (text.at(escaped) > b' ' || text.at(escaped) == b' ');
                    at = escaped + usize::from(is_escaped);
                    continue;
                }
                b'(' | b'[' | b'{' => {
                    brackets += 1;
                    false
                }
                b')' | b']' | b'}' if brackets > 0 => {
                    brackets -= 1;
                    false
                }
                b')' | b']' | b'}' => AFTER_CLOSER.has(next) || next == b'.' && is_space(text.at(at + 2)),
                b'#' | b'^' => {
                    colour_end(text, at).is_some()
                        || text.has(at, "#012")
                        || setting == Setting::Query && byte == b'#' && self.starts_field(at + 1)
                }
                _ if setting == Setting::Header => is_space(byte),
                b'>' => AFTER_CLOSER.has(next) && at > start && text.at(start) != b'<',
                b'<' => next == b'/' || text.has(at, "<br") || text.has(at, "<\\/"),
                b'&' => {
                    setting == Setting::Query
                        || is_space(next)
                        || text.has(at, "&& ")
                        || text.has(at, "&amp;") && self.starts_field(at + 5)
                        || self.starts_field(at + 1)
                }
                b'|' => is_space(next) || self.starts_field(at + 1),
                b';' if text.at(start) == b'{' && brackets > 0 => false,
                b';' => {
                    setting == Setting::Cookie
                        || is_space(next)
                        || is_quote(next)
                        || next == b'\\'
                        || self.starts_long_field(at + 1)
                }
                b',' => {
                    setting == Setting::List
                        || is_space(next)
                        || is_quote(next)
                        || b"\\}".contains(&next)
                        || self.starts_field(at + 1)
                }
                _ => true,
            };
            if is_end {
                return at;
            }
            at += 1;
        }
    }

    /// Connection strings have names such as `Initial Catalog`.
    fn starts_long_field(&self, at: usize) -> bool {
        let end = self.text.skip_at_most(at, 32, |byte| DOTTED.has(byte) || byte == b' ');
        let first_word = &self.text[at.min(end)..self.text.skip_at_most(at, end - at, |byte| byte != b' ')];
        // In `password=a;b1 user=c`, what follows the semicolon is the password's tail.
        let is_one_name = at + first_word.len() == end
            || FIELD_STARTS.has(first_word)
            || self.text.at(end - 1) == b' ' && at + first_word.len() + 1 == end;
        self.text.at(at).is_ascii_alphabetic() && self.text.at(end) == b'=' && is_one_name
    }

    fn is_closing_quote(&mut self, start: usize, mark: usize, setting: Setting) -> bool {
        let text = self.text;
        let next = text.at(mark + 1);
        if text.at(mark) != b'"' {
            return AFTER_CLOSER.has(next) || next == b'.';
        }
        let is_enclosed =
            !ALNUM.has(next) && self.strings.is_open(text, start, Quote::of_mark(text, mark).level);
        is_enclosed || setting != Setting::Header && AFTER_CLOSER.has(next)
    }

    /// Where a value ends, if it does at the backslashes from `at` to `escaped`.
    fn end_at_escape(&mut self, start: usize, at: usize, escaped: usize, setting: Setting) -> Option<usize> {
        let text = self.text;
        let is_end = match text.at(escaped) {
            _ if colour_end(text, at).is_some() => true,
            b'"' | b'\'' => {
                let quote = Quote::of_mark(text, escaped);
                return self.is_closing_quote(start, escaped, setting).then(|| escaped + 1 - quote.len());
            }
            b'n' | b'r' | b't' => {
                let levels = self.strings.levels(text, start);
                let lead = &text[lines::start_within(text, start, 128)..start];
                // Outside any string, a backslash is a character like any other.
                let is_in_string =
                    levels != 0 || lead.contains(&b'\'') || lead.windows(2).any(|pair| pair == b"\\n");
                is_in_string && ((escaped - at) % 2 == 1 || levels > 1) || text.has(escaped, "r\\n")
            }
            b'u' if text.has(escaped, "u0026") => setting == Setting::Query || self.starts_field(escaped + 5),
            b'u' => text.has(escaped, "u003c/") || text.has(escaped, "u0022") || text.has(escaped, "u0027"),
            b'\n' | b'\r' => escaped - at == 1,
            _ => false,
        };
        is_end.then_some(at)
    }
}

/// Whether the word after a flag belongs to a message or a usage line, as in `--token string`.
fn is_usage_word(flag: &[u8], word: &[u8]) -> bool {
    let last_word = &flag[flag.skip_back(flag.len(), flag.len(), |byte| byte.is_ascii_alphabetic())..];
    let is_metavariable = word.len() > 2
        && word.has_before(word.len(), str::from_utf8(last_word).unwrap_or_default())
        && word.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_')
        && word.len() <= flag.len();
    is_message_word(word) && !word.has(0, "secret") && !word.has(0, "password")
        || matches!(word, b"flag" | b"option" | b"string" | b"stringArray")
        || is_metavariable
        || word.has(0, "id=")
}
