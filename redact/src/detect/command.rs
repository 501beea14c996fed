//! Passwords behind short flags, which mean one only for some programs.

use super::Search;
use super::key::{Key, Link};
use super::word::Setting;
use crate::keys::Sensitivity;
use crate::rules::RuleId;
use crate::text::class::{URL_SAFE, is_blank, is_quote, is_space};
use crate::text::escapes::trim_escape;
use crate::text::quotes::Quote;
use crate::text::{Peek, lines};

/// How many lines that end in a backslash are searched for the program's name.
const MAX_CONTINUED_LINES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    /// `-pSECRET`. After a blank comes something else.
    Attached,
    Password,
    /// `user:SECRET`, with this separator.
    User(u8),
    Cookies,
}

type Flags = &'static [(&'static str, Takes)];

fn flags_of(program: &[u8]) -> Option<Flags> {
    use Takes::{Attached, Cookies, Password, User};
    Some(match program {
        b"mysql" | b"mysqldump" | b"mysqladmin" | b"mysqlimport" | b"mysqlcheck" | b"mysqlpump"
        | b"mysqlsh" | b"mysqlbinlog" | b"mariadb" | b"mariadb-dump" | b"mariadb-admin" | b"7z" | b"7za"
        | b"unrar" => &[("-p", Attached)],
        b"sshpass" | b"login" | b"mongo" | b"mongosh" | b"mongodump" | b"mongorestore" | b"mongoexport"
        | b"mongoimport" | b"cqlsh" | b"cypher-shell" | b"rabbitmqadmin" | b"useradd" | b"usermod"
        | b"mongostat" | b"mongotop" => &[("-p", Password)],
        b"sqlcmd" | b"bcp" | b"ipmitool" | b"zip" | b"unzip" | b"mosquitto_pub" | b"mosquitto_sub" => {
            &[("-P", Password)]
        }
        b"redis-cli" | b"valkey-cli" | b"redis-benchmark" => &[("-a", Password)],
        b"ldapsearch" | b"ldapadd" | b"ldapmodify" | b"ldapdelete" | b"ldapwhoami" => &[("-w", Password)],
        b"ldappasswd" | b"slappasswd" => &[("-w", Password), ("-s", Password), ("-a", Password)],
        b"openssl" => &[("-k", Password), ("-K", Password)],
        b"smbclient" | b"rpcclient" => &[("-U", User(b'%')), ("--user", User(b'%'))],
        b"http" | b"xh" => &[("-a", User(b':'))],
        b"curl" | b"etcdctl" | b"lftp" => &[
            ("-u", User(b':')),
            ("-U", User(b':')),
            ("--user", User(b':')),
            ("--proxy-user", User(b':')),
            ("-b", Cookies),
        ],
        // These take a port, a user or a folder behind the same letters.
        b"ssh" | b"scp" | b"sftp" | b"rsync" | b"psql" | b"mkdir" | b"cp" | b"nc" | b"docker"
        | b"kubectl" => &[],
        _ => return None,
    })
}

/// The program that the line has named so far. It moves forward only, so a line is read once.
#[derive(Default)]
pub(super) struct Cursor {
    at: usize,
    flags: Flags,
    /// Where the command's first line starts.
    first_line: usize,
}

/// The start of the first of the continued lines that lead to the line at `line`.
pub(super) fn first_line(text: &[u8], mut line: usize) -> usize {
    for _ in 0..MAX_CONTINUED_LINES {
        if !(text.has_before(line, "\\\n") || text.has_before(line, "\\\r\n")) {
            break;
        }
        line = lines::start(text, line - 1);
    }
    line
}

impl Cursor {
    /// Returns whether it has come to a line that continues an earlier one.
    fn advance(&mut self, text: &[u8], to: usize) -> bool {
        let (from, mut is_continued) = (self.at.min(to), false);
        if let Some(offset) = memchr::memrchr(b'\n', &text[from..to]) {
            let start = first_line(text, from + offset + 1);
            *self = Self { at: start, flags: &[], first_line: start };
            is_continued = start <= from + offset;
        }
        while self.at < to {
            let end = text.skip(self.at, |byte| URL_SAFE.has(byte));
            if end == self.at {
                let ends_command =
                    matches!(text.at(end), b'|' | b';') && is_blank(text.at(end + 1)) || text.has(end, "&& ");
                self.flags = if ends_command { &[] } else { self.flags };
                self.at += 1;
                continue;
            }
            let is_whole = is_space(text.at(end))
                || is_quote(text.at(end))
                || text.at(end) == b'\\'
                || text.has(end, ".exe");
            // `-u mysql` and `-h mongo` name a user and a host.
            let is_argument = text.before(self.at) == b' '
                && self.at > 3
                && text[self.at - 4..self.at - 2] == *b" -"
                && b"uUhHdD".contains(&text[self.at - 2]);
            if is_whole
                && !is_argument
                && let Some(flags) = flags_of(&text[trim_escape(text, self.at).min(end)..end])
            {
                self.flags = flags;
            }
            self.at = end;
        }
        is_continued
    }
}

/// Follows a command that is given as a list of arguments.
#[derive(Default)]
pub(crate) struct Arguments {
    flags: Flags,
    /// What the previous argument announced.
    next: Option<Takes>,
}

impl Arguments {
    /// Takes the next argument, and says whether it holds a password.
    pub(crate) fn is_secret(&mut self, argument: &[u8]) -> bool {
        let announced = self.next.take();
        let flag = self.flags.iter().find(|(flag, _)| argument.starts_with(flag.as_bytes()));
        let (takes, value) = match (announced, flag) {
            (Some(takes), _) if argument.at(0) != b'-' => (takes, argument),
            (_, Some(&(flag, takes))) if flag.len() < argument.len() => (takes, &argument[flag.len()..]),
            (_, Some(&(_, takes))) => {
                self.next = Some(takes).filter(|&takes| takes != Takes::Attached);
                return false;
            }
            (_, None) => {
                let program = argument.rsplit(|&byte| byte == b'/').next().and_then(flags_of);
                self.flags = program.unwrap_or(self.flags);
                return false;
            }
        };
        if let Takes::User(separator) = takes { value.contains(&separator) } else { true }
    }
}

impl Search<'_> {
    pub(super) fn flag(&mut self, at: usize) {
        let text = self.text;
        let start = at + usize::from(text.at(at) != b'-');
        if start < self.done.value {
            return;
        }
        if text.at(start + 1) == b'S' && text.has_before(start, "sudo ") {
            return self.echoed(start, None);
        }
        if self.done.command.advance(text, start) {
            self.read(self.done.command.first_line..start + 1);
        }
        let is_given = |(flag, _): &&(&str, Takes)| text.rest(start).starts_with(flag.as_bytes());
        let Some(&(flag, takes)) = self.done.command.flags.iter().find(is_given) else { return };
        self.tie(self.done.command.first_line..start + 1);

        let name = start..start + flag.len();
        let closing = Quote::starting_at(text, name.end).filter(|_| is_quote(text.before(start)));
        let after = name.end + closing.map_or(0, Quote::len);
        let value = text.skip_blanks(
            after
                + usize::from(matches!(text.at(after), b',' | b'=') && (closing.is_some() || flag.len() > 2)),
        );
        let is_attached = value == name.end;
        let is_other_flag = is_attached && flag.len() > 2;
        if is_other_flag || takes == Takes::Attached && !is_attached {
            return;
        }
        let sensitivity = if takes == Takes::Cookies { Sensitivity::Cookie } else { Sensitivity::Password };
        let link = if is_attached { Link::Attached } else { Link::Argument };
        let key = Key { name, sensitivity, rule: RuleId::CommandLine, link, quote: None };
        match takes {
            Takes::Attached | Takes::Password => _ = self.one_value(&key, value),
            Takes::Cookies => {
                _ = self.cookies(
                    &key,
                    value + Quote::starting_at(text, value).map_or(0, Quote::len),
                    text.len(),
                )
            }
            Takes::User(separator) => self.user_and_password(&key, value, separator),
        }
    }

    fn user_and_password(&mut self, key: &Key, start: usize, separator: u8) {
        let text = self.text;
        let quote = Quote::starting_at(text, start);
        let user = start + quote.map_or(0, Quote::len);
        let user_end = text.skip_at_most(user, 256, |byte| byte != separator && !is_space(byte));
        if text.at(user_end) != separator {
            return;
        }
        let whole = quote.and_then(|quote| self.string(key.name.start, start, quote));
        let password = match whole {
            Some((content, _)) if content.end > user_end => user_end + 1..content.end,
            _ if Quote::starting_at(text, user_end + 1).is_some() => {
                self.one_value(key, user_end + 1);
                return;
            }
            _ => user_end + 1..self.word_end(user_end + 1, Setting::Plain),
        };
        // `KEY:` passes an API key as the user.
        let secret = if password.is_empty() && user_end - user >= 16 { user..user_end } else { password };
        self.done.value = self.done.value.max(secret.end);
        self.mask_unless_stand_in(secret, key.rule);
    }
}
