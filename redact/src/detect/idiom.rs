//! Secrets with no key before them, which are known by their place in a command, a call or a record.

use std::ops::Range;

use super::Search;
use super::key::{Key, Link};
use super::pair::label_before;
use super::word::Setting;
use crate::keys::Sensitivity;
use crate::keys::harmless::is_message_word;
use crate::rules::RuleId;
use crate::text::class::{DOTTED, is_break, is_space};
use crate::text::quotes::Quote;
use crate::text::words::is_plain_word;
use crate::text::{Peek, lines};

/// How far before a program the `echo` that feeds it is looked for.
const MAX_PIPELINE_LEN: usize = 256;

fn password(name: Range<usize>, link: Link, rule: RuleId) -> Key {
    Key { name, sensitivity: Sensitivity::Password, rule, link, quote: None }
}

impl Search<'_> {
    /// Handles a name that holds a sensitive word and is no key. `false` if it is none of those.
    #[inline]
    pub(super) fn idiom(&mut self, name: &Range<usize>) -> bool {
        let text = self.text;
        match &text[name.clone()] {
            b"--password-stdin" => self.echoed(name.start, None),
            b"chpasswd" => self.echoed(name.start, Some(b':')),
            b"htpasswd" if text.has(name.end, " -") => self.htpasswd(name),
            b"change_password" | b"authenticate_user" => self.rabbitmq_user(name),
            b"secret" if text.has(name.end, " generic ") && text.has_before(name.start, "create ") => {
                self.secret_literals(name)
            }
            b"AUTH" if self.redis_auth(name) => {}
            b"password" if text.has(name.end, " is generated for ") => self.generated_for(name),
            b"password" | b"PASSWORD"
                if text.has_before(name.start, "set ") && text.has(name.end, " for ") =>
            {
                self.set_password_for(name)
            }
            _ => return false,
        }
        true
    }

    /// The content of the argument at `at` or after blanks from there, and its end.
    fn argument(&mut self, anchor: usize, at: usize) -> Option<(Range<usize>, usize)> {
        let start = self.text.skip_blanks(at);
        match Quote::starting_at(self.text, start) {
            Some(quote) => self.string(anchor, start, quote),
            None if b"|>&;".contains(&self.text.at(start)) => None,
            None => Some(self.word_end(start, Setting::Plain))
                .filter(|&end| end > start)
                .map(|end| (start..end, end)),
        }
    }

    fn mask_argument(&mut self, name: &Range<usize>, value: Range<usize>) {
        self.judge(&password(name.clone(), Link::Argument, RuleId::CommandLine), value);
    }

    /// `echo SECRET | program`, or `echo user:SECRET | program` with that separator.
    pub(super) fn echoed(&mut self, program: usize, separator: Option<u8>) {
        let text = self.text;
        let start = lines::start_within(text, program, MAX_PIPELINE_LEN).max(self.done.echo.min(program));
        self.done.echo = program;
        let Some(pipe) = memchr::memrchr(b'|', &text[start..program]).map(|offset| start + offset) else {
            return;
        };
        let commands = ["echo ", "echo -n ", "echo -e ", "printf ", "printf '%s' ", "printf %s "];
        let Some(at) = (start..pipe).rfind(|&at| {
            text.before(at) == b' ' && commands.iter().any(|command| text.has_before(at, command))
        }) else {
            return;
        };
        if let Some((content, _)) = self.argument(at, at).filter(|&(_, end)| end <= pipe) {
            let user_len = separator
                .and_then(|separator| memchr::memchr(separator, &text[content.clone()]))
                .map_or(0, |len| len + 1);
            self.mask_argument(&(program..program), content.start + user_len..content.end);
        }
    }

    /// `htpasswd -b FILE USER SECRET`, which has no file after `-n`.
    fn htpasswd(&mut self, name: &Range<usize>) {
        let (mut at, mut is_batch, mut operands_before) = (name.end, false, 2);
        for _ in 0..8 {
            let Some((word, end)) = self.argument(name.start, at) else { return };
            let letters = &self.text[word.clone()];
            if letters.at(0) == b'-' {
                is_batch |= letters.contains(&b'b');
                operands_before += usize::from(letters.ends_with(b"C"));
                operands_before -= usize::from(letters.contains(&b'n') && operands_before > 0);
            } else if operands_before > 0 {
                operands_before -= 1;
            } else if is_batch {
                return self.mask_argument(name, word);
            }
            at = end;
        }
    }

    /// `rabbitmqctl add_user USER SECRET`.
    pub(super) fn rabbitmq_user(&mut self, name: &Range<usize>) {
        if self.text.has_before(name.start, "rabbitmqctl ")
            && let Some((_, user_end)) = self.argument(name.start, name.end)
            && let Some((secret, _)) = self.argument(name.start, user_end)
        {
            self.mask_argument(name, secret);
        }
    }

    /// `kubectl create secret generic NAME --from-literal=KEY=SECRET`, whatever the key.
    fn secret_literals(&mut self, name: &Range<usize>) {
        const FLAG: &str = "--from-literal";
        let (text, mut at) = (self.text, name.end);
        // Stopping at the next such command keeps a line of them linear.
        while !is_break(text.at(at)) && !text.has(at, "create secret ") {
            if text.has(at, FLAG) && matches!(text.at(at + FLAG.len()), b'=' | b' ') {
                let start = at + FLAG.len() + 1;
                let quote = Quote::starting_at(text, start);
                let equals =
                    text.skip_at_most(start + quote.map_or(0, Quote::len), 64, |byte| DOTTED.has(byte));
                let pair = if text.at(equals) == b'=' {
                    self.argument(name.start, if quote.is_some() { start } else { equals + 1 })
                } else {
                    None
                };
                if let Some((content, end)) = pair {
                    self.mask_argument(name, content.start.max(equals + 1)..content.end.max(equals + 1));
                    at = end - 1;
                }
            }
            at += 1;
        }
    }

    /// `AUTH [USER] SECRET`, at Redis's prompt or as `MONITOR` quotes it.
    fn redis_auth(&mut self, name: &Range<usize>) -> bool {
        let text = self.text;
        let is_quoted = text.has_before(name.start, "] \"") && text.has(name.end, "\" \"");
        let is_typed = text.at(name.end) == b' '
            && (text.has_before(name.start, "> ") || text.before(name.start) == b'\n');
        if !is_quoted && !is_typed {
            return false;
        }
        let Some((first, end)) = self.argument(name.start, name.end + usize::from(is_quoted)) else {
            return false;
        };
        let (secret, end) = self.argument(name.start, end).unwrap_or((first, end));
        let word = &text[secret.clone()];
        let is_command = is_break(text.at(end))
            && (is_quoted || !is_plain_word(word) && !word.iter().all(u8::is_ascii_uppercase));
        if is_command {
            self.mask_argument(name, secret);
        }
        is_command
    }

    /// MySQL's first start: `A temporary password is generated for root@localhost: SECRET`.
    fn generated_for(&mut self, name: &Range<usize>) {
        let text = self.text;
        let user_end = text.skip_at_most(name.end + " is generated for ".len(), 64, |byte| !is_space(byte));
        let start = text.skip_blanks(user_end);
        if text.before(user_end) == b':' && !is_break(text.at(start)) {
            // Any punctuation may be in it, so only a string that it stands in can end it early.
            let end = match self.strings.levels(text, start) {
                0 => text.skip(start, |byte| !is_space(byte)),
                _ => self.word_end(start, Setting::Header),
            };
            self.judge(&password(name.clone(), Link::Colon, RuleId::SensitiveKey), start..end);
        }
    }

    /// `SET PASSWORD FOR user = 'SECRET'`.
    fn set_password_for(&mut self, name: &Range<usize>) {
        let text = self.text;
        let user_end =
            text.skip_at_most(name.end + " for ".len(), 96, |byte| !is_space(byte) && byte != b'=');
        let equals = text.skip_blanks(user_end);
        if text.at(equals) == b'=' {
            self.value(&password(name.clone(), Link::Comparison, RuleId::SqlPassword), equals + 1);
        }
    }

    /// PowerShell's `ConvertTo-SecureString "SECRET"`, and a parameter of that type in AWS.
    pub(super) fn secure_string(&mut self, name: Range<usize>) {
        let text = self.text;
        if text.has_before(name.start, "ConvertTo-") {
            let (mut at, key) =
                (text.skip_blanks(name.end), password(name, Link::Argument, RuleId::CommandLine));
            for switch in ["-AsPlainText ", "-Force ", "-String "] {
                at += if text.has(at, switch) { switch.len() } else { 0 };
            }
            self.one_value(&key, at);
        } else if label_before(text, name.start)
            .is_some_and(|label| text[label].eq_ignore_ascii_case(b"type"))
        {
            let after = name.end + Quote::starting_at(text, name.end).map_or(0, Quote::len);
            self.value_field(&password(name, Link::Equals, RuleId::SensitiveKey), after);
        }
    }

    /// A line of `.pgpass`: `host:5432:database:user:SECRET`.
    pub(super) fn pgpass(&mut self, port: Range<usize>) {
        let text = self.text;
        let is_field = |byte: u8| DOTTED.has(byte) || byte == b'*';
        let after_field = |start: usize| {
            Some(text.skip_at_most(start, 64, is_field))
                .filter(|&end| end > start && text.at(end) == b':')
                .map(|end| end + 1)
        };
        let Some(start) = after_field(port.end).and_then(after_field) else { return };
        let host = text.skip_back(port.start, 128, is_field);
        if (lines::indentation(text, host).is_some() || Quote::ending_at(text, host).is_some())
            && start >= self.done.value
        {
            let end = self.word_end(start, Setting::Plain);
            if !is_message_word(&text[start..end]) {
                self.judge(&password(port, Link::Attached, RuleId::UrlPassword), start..end);
            }
        }
    }

    /// `setPassword("SECRET")`, and the second string of `auth=("user", "SECRET")`.
    pub(super) fn call(&mut self, name: &Range<usize>, bracket: usize) -> bool {
        let text = self.text;
        let Some(quote) = Quote::starting_at(text, bracket + 1) else { return false };
        let method = text.skip_back(name.end, name.len(), |byte| byte != b'.');
        let takes_user = ["auth", "credential", "credentials", "authentication"]
            .iter()
            .any(|end| text.has_before(name.end, end));
        let is_setter = text.has(method, "set")
            || text.has(method, "with")
            || method + "password".len() == name.end && text.has(method, "password");
        if !takes_user && !is_setter {
            return false;
        }
        let Some((_, end)) = self.string(name.start, bracket + 1, quote) else { return false };
        if takes_user && text.at(end) == b',' {
            self.value(&password(name.clone(), Link::Comparison, RuleId::SensitiveKey), end + 1);
        } else if is_setter
            && text.at(end) == b')'
            && let Some(key) = self.sensitive(name.clone(), Link::Comparison, None)
        {
            self.value(&key, bracket + 1);
        }
        true
    }
}
