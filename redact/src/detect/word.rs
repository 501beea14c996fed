//! Where a word without quotes ends. Passwords hold punctuation, so that ends one only where it looks like syntax.

use super::Search;
use crate::text::class::{ALNUM, Class, DOTTED, is_quote, is_space};
use crate::text::escapes::colour_end;
use crate::text::quotes::Quote;
use crate::text::wordiness::reads_as_words;
use crate::text::words::WordSet;
use crate::text::{Peek, lines};

/// Bytes that end a value in some setting.
static MAY_END: Class = Class::new("\0- \"'`&,;<>()[]{}\\#^|");

/// Bytes that can follow a closing quote or bracket.
static AFTER_CLOSER: Class = Class::new("\0- \"',;:)]}>\\/");

/// The first words of the longer names in connection strings.
static FIELD_STARTS: WordSet = WordSet::new(
    "initial data user integrated persist connect connection command trust trusted application max min
     maximum minimum multiple multi ssl network packet workstation failover current column load extended
     include search default keep allow convert character char jet server host pool no",
);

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

    /// Whether a value that has come as far as `at` would end there.
    pub(super) fn ends_value(&self, at: usize) -> bool {
        let at = at + usize::from(self.text.at(at) == b'.');
        MAY_END.has(self.text.at(at)) && !b"([{^".contains(&self.text.at(at))
            || colour_end(self.text, at).is_some()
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
