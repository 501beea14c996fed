//! Passwords among a program's arguments.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use super::{Claims, Detector, Hit};
use crate::scan::{Anchor, Place};
use crate::syntax::arguments::{Argument, Arguments, argument};
use crate::syntax::reader::Reader;
use crate::syntax::value::{self, Value, Within};
use crate::text::Peek;
use crate::text::class::{ALNUM, Class, DOTTED, LETTER, URL_SAFE, is_break, is_quote};
use crate::text::escapes::trim_escape;
use crate::text::words::WordMap;
use crate::vocab::keys::Sensitivity;
use crate::vocab::programs::{PROGRAMS, Takes};
use crate::vocab::rule::RuleId;
use crate::vocab::{Key, Link};

const MAX_ARGUMENTS: usize = 256;
/// A program that takes its secret as the last operand has few.
const MAX_OPERANDS: usize = 16;
/// The row of any name that ends in `.exe`.
const WINDOWS: u16 = u16::MAX;

static AFTER_PROGRAM: Class = Class::new("\0- \"'`");

pub(super) struct Command;

impl Detector for Command {
    /// For each program, where the arguments of its last mention end. A mention inside them shares them.
    type State = Vec<(u16, usize)>;
    const READS_NAMES: bool = true;

    fn anchors() -> impl Iterator<Item = Anchor<u16>> {
        names().chain([(".exe", WINDOWS)]).flat_map(|(name, tag)| {
            // Two letters end too many words, so what stands before them is part of the anchor.
            let leads: &[&str] = if name.len() > 2 { &[""] } else { &[" ", "/", "\"", "'", "+", "-"] };
            leads.iter().map(move |lead| {
                let literal = if lead.is_empty() {
                    Cow::Borrowed(name.as_bytes())
                } else {
                    Cow::Owned([lead, name].concat().into_bytes())
                };
                Anchor::of_bytes(literal, Place::Ending, tag).before(&AFTER_PROGRAM)
            })
        })
    }

    #[inline]
    fn glance(text: &[u8], found: &Range<usize>, row: u16) -> bool {
        let (next, lead) = (text.at(found.end), text.before(found.start));
        let is_whole = !ALNUM.has(text[found.start])
            || !ALNUM.has(lead)
            || trim_escape(text, found.start - 1) == found.start;
        // Only an item of a list has its arguments on the next line.
        let has_arguments = !is_break(next) || is_after_dash(text, found.start);
        is_whole && has_arguments && (row != WINDOWS || windows_row(text, found.start).is_some())
    }

    fn detect(
        followed: &mut Self::State,
        Hit { found, mut row, string }: Hit,
        reader: &mut Reader<'_>,
        out: &mut dyn Claims,
    ) {
        let text = reader.text;
        if row == WINDOWS {
            row = windows_row(text, found.start).unwrap_or_default();
        }
        let start = DOTTED.start_within(text, found.start + 1, 32).max(found.start.saturating_sub(31));
        let name = match string {
            Some(string) if string.content.end == found.end => string.start()..string.end(),
            Some(_) => return,
            None => start..found.end,
        };
        followed.retain(|&(_, end)| end > found.start);
        if !is_flags_value(text, name.start) && followed.iter().all(|&(other, _)| other != row) {
            let end = arguments(reader, name, PROGRAMS[usize::from(row)].flags, out);
            followed.push((row, end));
        }
    }

    fn reset(followed: &mut Self::State) {
        followed.clear();
    }
}

/// `-u mysql` and `--name mongo` name a user and a container.
fn is_flags_value(text: &[u8], start: usize) -> bool {
    let flag = text.skip_back(start.saturating_sub(1), 16, |byte| URL_SAFE.has(byte));
    text.has_any(flag, &["-u ", "-h ", "-d ", "--name ", "--user ", "--host "])
}

/// `-su` ends in `-u`.
fn ends_cluster(word: &[u8], flag: &str) -> bool {
    flag.len() == 2
        && (3..=6).contains(&word.len())
        && word[0] == b'-'
        && LETTER.covers(&word[1..])
        && word.last() == flag.as_bytes().last()
}

fn names() -> impl Iterator<Item = (&'static str, u16)> {
    PROGRAMS.iter().zip(0..).flat_map(|(program, row)| program.names.split(',').map(move |name| (name, row)))
}

/// The row of the program whose name ends at `end`.
#[inline]
fn windows_row(text: &[u8], end: usize) -> Option<u16> {
    static ROWS: LazyLock<WordMap<u16>> = LazyLock::new(|| {
        let mut rows = WordMap::default();
        names().for_each(|(name, row)| *rows.entry(b"", name.as_bytes()) = row);
        rows
    });
    ROWS.get(b"", &text[URL_SAFE.start_within(text, end, 32)..end]).copied()
}

fn is_after_dash(text: &[u8], name: usize) -> bool {
    text.has_before(text.skip_back(name + 1, 96, |byte| byte > b' '), "- ")
}

/// Claims what the flags take, and returns how far the command is known to hold nothing more for them.
fn arguments(
    reader: &mut Reader<'_>,
    name: Range<usize>,
    flags: &[(&str, Takes)],
    out: &mut dyn Claims,
) -> usize {
    let (text, mut arguments) = (reader.text, Arguments::after(name.clone()));
    let (mut used, mut operands, mut last, mut end) = (0u32, 0, None, name.end);
    let takes_last = flags.iter().any(|(_, takes)| matches!(takes, Takes::Last(_)));
    for _ in 0..if takes_last { MAX_OPERANDS } else { MAX_ARGUMENTS } {
        let Some(given) = arguments.next(reader) else { break };
        let word = &text[given.content.clone()];
        // The program's next mention reads what follows it.
        if !takes_last && is_mention(text, &name, &given) {
            break;
        }
        let is_flag =
            word.at(0) == b'-' || word.at(0) == b'/' && word.len() > 1 && !word[1..].contains(&b'/');
        for (index, &(flag, takes)) in flags.iter().enumerate() {
            // A second `-p` is another program's, as in `sshpass -p … ssh -p 22`.
            let is_spent = used >> index & 1 == 1 && !flag.starts_with("--");
            let is_given = match takes {
                Takes::Last(_) => flag.is_empty() || is_flag && word.contains(&flag.as_bytes()[1]),
                _ if flag.is_empty() => !is_flag,
                Takes::Apart => word == flag.as_bytes(),
                Takes::User(_) if ends_cluster(word, flag) => true,
                _ => {
                    word.starts_with(flag.as_bytes())
                        && (flag.len() == 2
                            || flag.ends_with(':')
                            || matches!(word.at(flag.len()), b'=' | b'\n'))
                }
            };
            if is_given && !is_spent {
                used |= u32::from(!flag.is_empty() || takes != Takes::User(b'/')) << index;
                let skipped = if ends_cluster(word, flag) && !word.starts_with(flag.as_bytes()) {
                    word.len()
                } else {
                    flag.len()
                } + usize::from(flag.len() > 2 && word.at(flag.len()) == b'=');
                let taken = match takes {
                    Takes::Last(_) => None,
                    _ if word.len() > skipped => Some((given.clone(), skipped)),
                    Takes::Attached => None,
                    _ => arguments.clone().next(reader).map(|next| (next, 0)),
                };
                taken
                    .into_iter()
                    .for_each(|(taken, skipped)| claim(reader, &name, &taken, skipped, takes, out));
            }
        }
        // Until a flag has been used, a later mention of the program would find the same.
        if used == 0 && text.before(given.start) != b'\n' && !text[end..given.start].contains(&b'\n') {
            end = given.end;
        }
        if !is_flag {
            (operands, last) = (operands + 1, Some(given));
        }
    }
    let is_enough = |(index, (_, takes)): (usize, &(&str, Takes))| {
        used >> index & 1 == 1
            && matches!(*takes, Takes::Last(least) if (least..least + 4).contains(&operands))
    };
    if let Some(last) =
        last.filter(|last| flags.iter().enumerate().any(is_enough) && !text.has(last.content.start, "\\\\"))
    {
        claim(reader, &name, &last, 0, Takes::Next, out);
    }
    end
}

fn is_mention(text: &[u8], name: &Range<usize>, given: &Argument) -> bool {
    let (word, own) = (&text[given.start..given.end], &text[name.clone()]);
    word.ends_with(own)
        && !ALNUM.has(text.before(given.end - own.len()))
        && !is_flags_value(text, given.end - own.len())
}

/// Claims what follows the first `skipped` bytes of an argument.
fn claim(
    reader: &mut Reader<'_>,
    name: &Range<usize>,
    given: &Argument,
    skipped: usize,
    takes: Takes,
    out: &mut dyn Claims,
) {
    let text = reader.text;
    let link = if skipped > 0 || matches!(takes, Takes::User(_)) { Link::Place } else { Link::Argument };
    let mut key = Key::of_place(name.clone(), RuleId::CommandLine, link);
    let rest = |reader: &mut Reader<'_>, given: &Argument, start: usize| match given.is_quoted() {
        true => Some(Argument { content: start..given.content.end, ..given.clone() }),
        false => argument(reader, start),
    };
    let Some(mut secret) = rest(reader, given, given.content.start + skipped) else { return };
    match takes {
        Takes::Cookies => {
            key.sensitivity = Sensitivity::Cookie;
            if text[secret.content.clone()].contains(&b'=') {
                value::read(reader, &key, secret.start, Within::Text, &mut |key, value| {
                    out.value(key, value)
                });
            }
            return;
        }
        Takes::User(separator) => {
            let user = secret.content.start
                ..text.skip_at_most(secret.content.start, secret.content.len().min(256), |byte| {
                    byte != separator
                });
            if user.end == secret.content.end
                || text.at(user.end) != separator
                || user.is_empty() && separator == b'/'
            {
                return;
            }
            // `KEY:` passes an API key as the user.
            let password =
                rest(reader, &secret, user.end + 1).filter(|password| !password.content.is_empty());
            secret = password
                .unwrap_or(Argument { content: if user.len() >= 16 { user } else { 0..0 }, ..secret });
            if separator == b'/' {
                let host = memchr::memrchr(b'@', &text[secret.content.clone()]);
                secret.content.end = host.map_or(secret.content.end, |host| secret.content.start + host);
            }
        }
        _ => {}
    }
    let is_ports = text[secret.content.clone()].iter().all(|byte| byte.is_ascii_digit() || *byte == b':')
        && text[secret.content.clone()].contains(&b':');
    if !is_ports {
        key.quote = is_quote(text.at(name.start)).then_some(text[name.start]);
        key.name.start += usize::from(key.quote.is_some());
        let part_of = given.is_quoted().then(|| given.content.clone());
        out.value(&key, Value { is_quoted: secret.is_quoted(), range: secret.content, part_of });
    }
}
