//! A value without quotes, which may be several words.

use super::Search;
use super::key::{Key, Link};
use super::word::Setting;
use crate::keys::Sensitivity;
use crate::keys::harmless::{is_code, looks_generated};
use crate::span::Span;
use crate::text::class::{ALNUM, DOTTED, is_space};
use crate::text::words::WordSet;
use crate::text::{Peek, lines};

/// What follows `NAME=value` on a shell line.
static PROGRAMS: WordSet = WordSet::new(
    "psql pg_dump pg_restore pg_dumpall mysql mysqldump redis-cli make npm npx yarn node python python3 go
     cargo java docker kubectl helm terraform bash sh sudo env exec curl aws rails bundle php ruby sshpass
     ansible-playbook restic borg",
);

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
            let is_word = text.at(start).is_ascii_alphabetic() && text.at(end) == b' ';
            if end > start
                && !is_word
                && (matches!(text.at(end), b',' | b'}' | b']' | b'\\') || is_space(text.at(end)))
            {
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
        if text.before(key.name.start) == b';' && text.has_before(key.name.end, "sessionid") {
            // A parameter of a URL's path ends where the query begins.
            end = text.skip_at_most(start, end - start, |byte| byte != b'?');
        }
        // Most doubtful keys hold an id, which this much cheaper test rules out.
        if key.sensitivity == Sensitivity::Doubtful && !looks_generated(&text[start..end]) {
            return Some(end);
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
}
