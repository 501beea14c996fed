//! Secrets that a name points to. From a word such as "pass" it finds the whole name, and then asks what that is:
//!
//! | The name is | As in | Read by |
//! |---|---|---|
//! | A key | `password: a1` | this file |
//! | The value of a field, or the key of a structure | `name: PASSWORD`, `passwords: [a1]` | [`record`] |
//! | A cell | `id,password` | [`table`] |
//! | Anywhere in a statement | `password: Optional[str] = "Maple2019"` | [`nearby`] |
//! | A function, or an argument of one | `setPassword("a1")`, `("password", "a1")` | [`call`] |

mod call;
mod header;
mod nearby;
mod record;
mod table;
mod words;

use std::ops::Range;

pub(super) use self::words::anchors_of;
use self::words::{CALL, ESCAPE, FIELD, name_end};
use super::{Claims, Detector, Hit};
use crate::scan::Anchor;
use crate::syntax::arguments::Arguments;
use crate::syntax::json::number_end;
use crate::syntax::link::{after_name, is_unlabelled, label_before, name_start};
use crate::syntax::margin::Margin;
use crate::syntax::reader::Reader;
use crate::syntax::strings::Quoted;
use crate::syntax::value::{self, End, Value, Within};
use crate::text::class::{DOTTED, is_quote};
use crate::text::escapes::Spelling;
use crate::text::wordiness::is_odd;
use crate::text::words::words_backwards;
use crate::text::{Peek, find, lines};
use crate::vocab::keys::{PARAMETERS, SLASHED_USERS, Sensitivity, USER_PAIRS};
use crate::vocab::names::MAX_NAME_LEN;
use crate::vocab::prose::starts_text;
use crate::vocab::records::NAMED;
use crate::vocab::{Key, Link};

pub(super) struct Named;

#[derive(Default)]
pub(super) struct State {
    /// The end of the last name, since one can have several anchors.
    name_end: usize,
    records: record::Walks,
    table: table::Columns,
}

/// A name in the text.
struct Name {
    range: Range<usize>,
    quote: Option<u8>,
}

impl Name {
    fn start(&self) -> usize {
        self.range.start - usize::from(self.quote.is_some())
    }

    fn end(&self) -> usize {
        self.range.end + usize::from(self.quote.is_some())
    }

    fn key(&self, sensitivity: Sensitivity, link: Link) -> Key {
        Key { quote: self.quote, ..Key::new(self.range.clone(), sensitivity, link) }
    }
}

impl Detector for Named {
    type State = State;
    const READS_NAMES: bool = true;

    fn anchors() -> impl Iterator<Item = Anchor<u16>> {
        words::anchors()
    }

    #[inline]
    fn glance(text: &[u8], found: &Range<usize>, row: u16) -> bool {
        match row {
            ESCAPE | CALL => true,
            FIELD => record::glance(text, found),
            _ => words::glance(text, found, row),
        }
    }

    fn detect(state: &mut State, hit: Hit, reader: &mut Reader<'_>, out: &mut dyn Claims) {
        let text = reader.text;
        let name = match &hit.string {
            Some(string) if hit.row != ESCAPE && string.content.end > hit.found.end + MAX_NAME_LEN => return,
            Some(string) if hit.row != ESCAPE && holds_value(text, string, hit.found.end) => return,
            Some(string) => Name { range: string.content.clone(), quote: Some(string.quote) },
            None if hit.row == ESCAPE => return,
            None => {
                let end = name_end(text, &hit.found);
                Name {
                    range: name_start(
                        text,
                        if text[hit.found.start] < 0xe0 { hit.found.end } else { hit.found.start },
                    )..end,
                    quote: None,
                }
            }
        };
        // The rule's id in `[REDACTED:api-token]` names nothing.
        if text.at(name.range.end) == b']' && reader.masks.cover(text, &name.range) {
            return;
        } else if hit.row == FIELD {
            return record::from_field(&mut state.records, &name, reader, out);
        } else if hit.row == CALL {
            return nearby::read(text, &name.key(Sensitivity::Likely, Link::Statement), None, out);
        } else if name.range.end == std::mem::replace(&mut state.name_end, name.range.end) {
            return;
        }
        let Some(sensitivity) = classify(reader, &name, hit.string.as_ref()) else {
            return parameter(&name, reader, out);
        };
        let link = after_name(text, &name.range, name.end()).or_else(|| colon_below(&name, reader));
        let label = naming_label(reader, &name);
        match (label, link) {
            (Some((range, quote)), link)
                if name.quote.is_some() || matches!(link, None | Some((Link::Blank | Link::Argument, _))) =>
            {
                let label = Name { range, quote };
                record::from_label(
                    &mut state.records,
                    &label,
                    &name.key(sensitivity, Link::Equals),
                    reader,
                    out,
                );
            }
            (_, None | Some((Link::Blank, _)))
                if table::read(&mut state.table, &name, sensitivity, reader, out) => {}
            (_, link) => {
                match link {
                    Some((link, at)) => {
                        value(&mut state.records, &name.key(sensitivity, link), at, reader, out)
                    }
                    None => call::read(&name, sensitivity, reader, out),
                }
                nearby::read(text, &name.key(sensitivity, Link::Statement), link, out);
            }
        }
    }

    fn reset(state: &mut State) {
        state.name_end = 0;
        state.records.reset();
        state.table.reset();
    }
}

/// Whether a string goes on from a name at `at` to its value. Then it is no name, and has been searched as a text.
fn holds_value(text: &[u8], string: &Quoted, at: usize) -> bool {
    let last = string.content.end - 1;
    text[at.min(last)..last].contains(&b'=')
}

/// The field that has the name as its value, as `name` has in `name: /prod/db/password`.
fn naming_label(reader: &Reader<'_>, name: &Name) -> Option<(Range<usize>, Option<u8>)> {
    let text = reader.text;
    let label_at = |start: usize| {
        label_before(text, start)
            .filter(|(label, _)| reader.names.field(&text[label.clone()]).marks >> NAMED & 1 == 1)
    };
    let is_last_step = name.quote.is_none() && b"/:".contains(&text.before(name.start()));
    let path =
        || text.skip_back(name.start(), MAX_NAME_LEN, |byte| DOTTED.has(byte) || b"/:".contains(&byte));
    label_at(name.start()).or_else(|| is_last_step.then(|| label_at(path()))?)
}

fn classify(reader: &Reader<'_>, name: &Name, string: Option<&Quoted>) -> Option<Sensitivity> {
    let text = reader.text;
    match string {
        Some(string) if string.spelling == Spelling::Backslashes => {
            // Six bytes spell one at the most, and an escape that is cut only adds to the first word.
            let (mut room, mut len) = ([0; 8 * MAX_NAME_LEN], 0);
            let mut at = name.range.start.max(name.range.end.saturating_sub(6 * MAX_NAME_LEN));
            while at < name.range.end {
                let escape = Spelling::Backslashes.escape_at(text, at);
                let bytes = escape.as_ref().map_or(&text[at..=at], |escape| escape.decoded());
                room[len..len + bytes.len()].copy_from_slice(bytes);
                (len, at) = (len + bytes.len(), at + escape.map_or(1, |escape| escape.len));
            }
            reader.names.classify(b"", &room[..len])
        }
        Some(_) => reader.names.classify(b"", &text[name.range.clone()]),
        None => {
            let blank = name.range.start.saturating_sub(1);
            let lead =
                text.skip_back(blank, 24, |byte| byte.is_ascii_alphabetic() || !byte.is_ascii())..blank;
            let is_led = text.before(name.range.start) == b' ' && text.before(lead.start) != b'=';
            let (name, is_assigned) = (&text[name.range.clone()], text.at(name.range.end) == b'=');
            let led = reader.names.classify(if is_led { &text[lead] } else { b"" }, name);
            // The word before it may be a sentence's, as in "use password=…".
            let may_stand_alone =
                is_led && !led.is_some_and(Sensitivity::is_sure) && (is_assigned || name.has(0, "passw"));
            may_stand_alone
                .then(|| reader.names.classify(b"", name))
                .flatten()
                .filter(|alone| alone.is_sure())
                .or(led)
        }
    }
}

/// JSON lets a line break stand between a key and its colon.
fn colon_below(name: &Name, reader: &mut Reader<'_>) -> Option<(Link, usize)> {
    let text = reader.text;
    let may_be_key =
        name.quote == Some(b'"') && lines::ends_at(text, name.end()) && is_unlabelled(text, name.start());
    let start =
        may_be_key.then(|| reader.filled_below(&Margin::before(name.start()), name.end()))??.content.start;
    (text.at(start) == b':').then_some((Link::Colon, start + 1))
}

/// A name that is sensitive only in a URL's query.
fn parameter(name: &Name, reader: &mut Reader<'_>, out: &mut dyn Claims) {
    let (text, Range { start, end }) = (reader.text, name.range.clone());
    let is_parameter = text.at(end) == b'='
        && (matches!(text.before(start), b'?' | b'&') || text.has_before(start, "&amp;"));
    let is_own =
        |(own, ..): &&(&str, _, _)| text.has_before(end, own) && (end - start == own.len() || own.len() > 5);
    if let Some(&(_, sensitivity, rule)) =
        PARAMETERS.iter().find(is_own).filter(|_| is_parameter && !reader.names.is_exempt(&text[start..end]))
    {
        let key = Key { rule, ..name.key(sensitivity, Link::Equals) };
        value::read(reader, &key, end + 1, Within::Text, &mut |key, value| out.value(key, value));
    }
}

/// Claims the value of a key, which starts at `at` or after blanks from there.
fn value(records: &mut record::Walks, key: &Key, at: usize, reader: &mut Reader<'_>, out: &mut dyn Claims) {
    let (text, mut key) = (reader.text, key.clone());
    let name = key.name_in(text);
    if name.eq_ignore_ascii_case(b"bearer") {
        key.rule = Sensitivity::Authorization.rule();
    } else if name.has_before(name.len(), "signature") && matches!(text.before(key.start()), b'?' | b'&') {
        key.rule = crate::vocab::rule::RuleId::SignedUrl;
    }
    let may_be_pair = words_backwards(name).next().is_some_and(|last| USER_PAIRS.has(last));
    let takes_pair = may_be_pair && key.sensitivity == Sensitivity::Doubtful;
    let mut found = |key: &Key, value: Value| {
        if takes_pair
            && key.link != Link::Blank
            && !(key.link == Link::Colon && text.before(value.range.start) == b':')
            && let Some(password) = password_of_pair(text, value.range.clone())
        {
            out.value(
                &Key { sensitivity: Sensitivity::Password, link: Link::Place, ..key.clone() },
                Value { range: password, ..value.clone() },
            );
        }
        // People write `admin / hunter2`.
        if may_be_pair && text.has(value.range.end, " / ") {
            let start = value.range.end + " / ".len();
            let password = Key { sensitivity: Sensitivity::Password, ..key.linked(Link::Nearby) };
            out.value(&password, Value::bare(start..find::space(text, start..start + MAX_NAME_LEN)));
        }
        out.value(key, value);
    };
    let within =
        if key.link == Link::Argument && key.quote.is_some() { Within::Brackets } else { Within::Text };
    // A command may go on with a flag's value on its next line.
    let is_continued = key.link == Link::Argument && text.at(at) == b'\\' && lines::ends_at(text, at + 1);
    let operand = is_continued.then(|| Arguments::after(key.start()..at).next(reader)).flatten();
    match value::read(reader, &key, operand.map_or(at, |operand| operand.start), within, &mut found) {
        End::At(_) => {}
        End::Below(at) if key.link == Link::Argument => {
            // The next item of a list, or the next line of a command.
            let margin = Margin::before(text.skip_back(key.start(), 2, |byte| byte == b'-'));
            // `kubectl describe` gives each argument an indented line.
            let is_stacked = text.has_before(key.start(), "  --");
            let is_listed = key.quote.is_some() || margin.is_item(text) || is_stacked;
            let start = is_listed.then(|| reader.below(&margin, at)).flatten().and_then(|line| {
                // A number's sign may have passed for a diff's.
                let signed = text.skip_back(line.content.start, 1, |byte| byte == b'-');
                let is_number = key.quote.is_some() && number_end(text, signed).is_some();
                let is_word = is_stacked
                    && line.indent == 0
                    && signed == line.content.start
                    && find::space(text, line.content.clone()) == line.content.end;
                (line.is_item || is_word || is_quote(text.at(line.content.start)))
                    .then_some(line.content.start)
                    .or(is_number.then_some(signed))
            });
            if let Some(start) = start {
                value::read(reader, &key, start, Within::Text, &mut found);
            }
        }
        End::Below(end) if key.link == Link::Statement && text.before(at) == b':' => {
            nearby::word_below(&key, end, reader, out);
        }
        End::Opens(_) if key.link == Link::Argument && key.quote.is_some() => {}
        End::Opens(_) | End::Below(_) if key.link.is_weak() => {}
        End::Opens(content) if takes_pair && text.before(content) == b'(' => {
            call::user_and_password(&key, content, reader, out)
        }
        End::Below(_)
            if key.link == Link::Equals
                || key.link == Link::Colon
                    && !starts_text(text, key.start())
                    && !(key.quote.is_some()
                        && b"{,".contains(&text.before(text.skip_blanks_back(key.start())))) => {}
        End::Opens(_) => record::from_key(records, &key, at, reader, out),
        End::Below(end) => {
            if key.link == Link::Colon && key.quote.is_none() {
                nearby::word_below(&key, end, reader, out);
            }
            record::from_key(records, &key, at, reader, out)
        }
    }
}

/// The password of `user:password`.
fn password_of_pair(text: &[u8], value: Range<usize>) -> Option<Range<usize>> {
    let colon = text.skip_at_most(value.start, value.len().min(64), |byte| DOTTED.has(byte) || byte == b'@');
    let is_joint = || text[colon] == b':' || text[colon] == b'/' && text.has_any(value.start, SLASHED_USERS);
    let password = text.get(colon + 1..value.end).filter(|_| colon > value.start && is_joint())?;
    (password.len() >= 4
        && password[0] != b'/'
        && password[0] != b':'
        && (is_odd(password)
            || text[value.start..colon].len() < 12 && password.iter().all(u8::is_ascii_alphabetic)))
    .then_some(colon + 1..value.end)
}
