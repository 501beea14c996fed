//! One walk over a record, which claims each value as soon as its verdict is known.

use std::ops::Range;

use super::role::Position;
use super::state::{Frame, Role, Waiting, Walks};
use crate::detect::Claims;
use crate::syntax::fields::{Field, Step, Walk, named};
use crate::syntax::reader::Reader;
use crate::syntax::value::Value;
use crate::text::Peek;
use crate::text::class::{ALNUM, BASE64, DIGIT, DOTTED, HEX, LETTER};
use crate::text::wordiness::reads_as_name;
use crate::vocab::keys::Sensitivity::{Credential, Doubtful, Password};
use crate::vocab::names::MAX_NAME_LEN;
use crate::vocab::prose::STATEMENT_WORDS;
use crate::vocab::records::{self, NAMED, RECORDS, SECRET, SECRET_LIST};
use crate::vocab::rule::RuleId;
use crate::vocab::{Key, Link};

/// Levels that are nested deeper are read as the deepest is.
const MAX_DEPTH: usize = 32;
/// The most fields that a record is read for: with quoted names, and with bare ones, which any line of a log may have.
const MAX_SIBLINGS: [usize; 2] = [16, 256];
/// A value stops waiting after so many more fields, at any depth.
const MAX_WAIT: usize = 4096;
/// So many walks may cover one place. More would make time quadratic, so then the value is masked unread.
const MAX_WALKS: usize = 4;

fn is_number(value: &[u8]) -> bool {
    DIGIT.has(value.at(0))
        && value.iter().take(8).all(|byte| byte.is_ascii_hexdigit() || b"x.".contains(byte))
}

/// Bytes as OpenSSL prints them: `fa:de`.
fn is_hex_dump(value: &[u8]) -> bool {
    value.len() < 64
        && value.at(2) == b':'
        && value.split(|&byte| byte == b':').all(|pair| pair.len() <= 2 && HEX.covers(pair))
}

pub(super) fn walk(
    walks: &mut Walks,
    start: usize,
    first: Option<(Field, Key)>,
    reader: &mut Reader<'_>,
    out: &mut dyn Claims,
) {
    if walks.has_visited(start) {
        return;
    } else if walks.ends.len() >= MAX_WALKS {
        return out
            .secret(start..reader.text.skip_at_most(start, 64, |byte| byte != b'\n'), RuleId::Overflow);
    }
    walks.frames.clear();
    walks.waiting.clear();
    let mut walker = Walker {
        walk: Walk::new(reader.text, start),
        walks,
        reader,
        out,
        too_deep: 0,
        waited: 0,
        end: start,
    };
    walker.open(Role::Plain);
    let first = first
        .map(|(field, key)| (field, Some(key)))
        .or_else(|| Some((named(walker.reader.text, start, true)?, None)));
    if let Some((field, key)) = first {
        walker.run(&field, key);
    }
    let end = walker.end;
    walks.ends.push((end, walks.visited.len()));
    reader.tie(end);
}

struct Walker<'a, 'r> {
    walk: Walk,
    walks: &'a mut Walks,
    reader: &'a mut Reader<'r>,
    out: &'a mut dyn Claims,
    too_deep: usize,
    /// How many fields have passed since a value began to wait.
    waited: usize,
    /// The end of the last field that was dealt with.
    end: usize,
}

impl Walker<'_, '_> {
    fn run(&mut self, first: &Field, key: Option<Key>) {
        let text = self.reader.text;
        let family = |field: &Field| {
            &text[field.name.start..text.skip_back(field.name.end, field.name.len(), |byte| byte != b'.')]
        };
        self.walk.take(text, first);
        self.field(first, key);
        while !self.is_idle()
            && let Some(step) = self.walk.next(self.reader)
        {
            match step {
                Step::Open => {
                    self.spend(self.walk.at);
                    self.open(self.role_of_item());
                }
                Step::Close => self.close(),
                Step::Field(field) => {
                    // Flattened fields are siblings only if their names begin alike.
                    let is_foreign =
                        first.quote.is_none() && !family(first).is_empty() && family(&field) != family(first);
                    let is_next_record = first.quote.is_none()
                        && text[field.name.clone()] == text[first.name.clone()]
                        && !self.walk.is_signed()
                        && self.walks.waiting.is_empty();
                    if let [root] = &self.walks.frames[..]
                        && (is_foreign
                            || is_next_record
                            || root.fields >= MAX_SIBLINGS[usize::from(first.quote.is_some())])
                    {
                        break;
                    }
                    self.field(&field, None);
                }
            }
        }
        if self.reader.is_out_of_room() {
            // Whatever else is under `data` cannot be a Secret's, and none is this large.
            for Waiting { value, records, .. } in self.walks.waiting.drain(..) {
                let bytes = &text[value.range.clone()];
                let may_be_secret = records & 1 << NAMED != 0
                    || bytes.len() >= 8
                        && BASE64.covers(bytes)
                        && !reads_as_name(bytes)
                        && !DIGIT.covers(bytes);
                self.out.value(
                    &Key::of_place(0..0, RuleId::Overflow, Link::Place),
                    Value { range: if may_be_secret { value.range } else { 0..0 }, ..value },
                );
            }
        }
    }

    fn is_idle(&self) -> bool {
        let is_waiting = !self.walks.waiting.is_empty() && self.waited < MAX_WAIT;
        !is_waiting
            && self.walks.frames.iter().all(|frame| frame.marks == 0 && matches!(frame.role, Role::Plain))
    }

    fn open(&mut self, role: Role) {
        let (frames, waiting) = (&mut self.walks.frames, [self.walks.waiting.len(); 2]);
        if frames.len() == MAX_DEPTH {
            self.too_deep += 1;
        } else {
            let marks = u8::from(matches!(role, Role::Listed)) << SECRET;
            let is_braced = self.reader.text.before(self.walk.at) == b'{' && !frames.is_empty();
            frames.push(Frame {
                role,
                is_braced,
                marks,
                ruled_out: 0,
                named: None,
                waiting,
                spent_from: None,
                fields: 0,
            });
        }
    }

    fn close(&mut self) {
        if self.too_deep > 0 {
            self.too_deep -= 1;
            return;
        }
        let Walks { frames, waiting, .. } = &mut *self.walks;
        let (first, depth) =
            (frames.pop().map_or(0, |frame| frame.waiting[0]).min(waiting.len()), frames.len());
        // An item of a SecretList has no kind of its own, and the list's may come after it.
        waiting
            .extract_if(first.., |value| {
                let is_own = value.depth == depth;
                if is_own && value.records & (1 << SECRET | 1 << SECRET_LIST) != 0 {
                    (value.depth, value.records) = (depth.saturating_sub(1), 1 << SECRET_LIST);
                    return false;
                }
                is_own
            })
            .for_each(drop);
        if frames.is_empty() {
            self.open(Role::Plain);
            self.walks.frames[0].waiting[0] = 0;
        }
    }

    /// A field or an item starts at `start`, and needs none of the siblings before it.
    fn spend(&mut self, start: usize) {
        if let Some(frame) = self.walks.frames.last_mut() {
            self.reader.spend(*frame.spent_from.get_or_insert(start)..start);
        }
    }

    fn role_of_item(&self) -> Role {
        self.walks.frames.last().map_or(Role::Plain, |frame| frame.role.clone())
    }

    /// `key` is given for the field that the walk starts at, if its name is known to be sensitive.
    fn field(&mut self, field: &Field, key: Option<Key>) {
        let (text, names, depth) = (self.reader.text, self.reader.names, self.walks.frames.len() - 1);
        let name = &text[field.name.clone()];
        let is_text = name.is_empty() && field.link == Link::Element && depth == 0;
        if name.is_empty()
            && text.at(LETTER.end(text, field.start)) == b' '
            && STATEMENT_WORDS.has(&text[field.start..LETTER.end(text, field.start)])
        {
            let under_key = self.walks.frames.iter_mut().filter(|frame| {
                matches!(frame.role, Role::Under(_)) && (frame.is_braced || text.before(field.start) == b'[')
            });
            under_key.for_each(|frame| frame.role = Role::Plain);
        }
        let kind = names.field(if is_text { b"value" } else { name });
        let (len, frame) = (self.walks.waiting.len(), &mut self.walks.frames[depth]);
        (frame.fields, frame.waiting[1], self.waited) = (frame.fields + 1, len, self.waited + 1);
        self.spend(field.start);
        self.mark(depth, kind.always_marks);
        let position = Position { walk: &self.walk, walks: self.walks, reader: self.reader };
        let role = key.map_or_else(|| position.role(field, kind.payload, kind.marks), Role::Under);
        let key = match &role {
            Role::Under(key) if is_text => key.linked(Link::Element),
            Role::Under(key) if name.is_empty() => key.clone(),
            Role::Under(key) => Key {
                name: if key.sensitivity == Doubtful { key.name.clone() } else { field.name.clone() },
                link: field.link,
                quote: field.quote,
                ..key.clone()
            },
            _ => Key { quote: field.quote, ..Key::new(field.name.clone(), Credential, field.link) },
        };
        let fills_line = matches!(role, Role::All(RuleId::KubernetesSecret) | Role::Waiting(..))
            || matches!(&role, Role::Under(key) if key.sensitivity == Password && (name.is_empty() || kind.payload != 0));
        let (waiting, out, mut first) = (&mut self.walks.waiting, &mut *self.out, None);
        let outer = match self.walks.frames[depth].role {
            Role::Waiting(depth, records) if kind.payload != 0 && !name.is_empty() => Some((depth, records)),
            _ => None,
        };
        let opens = self.walk.value(self.reader, &key, field, fills_line, &mut |key, value| {
            first.get_or_insert(value.range.clone());
            match role {
                // A number in a list may be one byte of the secret.
                Role::Under(_)
                    if name.is_empty()
                        && key.sensitivity.is_sure()
                        && key.link != Link::Nearby
                        && is_number(&text[value.range.clone()]) =>
                {
                    out.value(&key.linked(Link::Place), value)
                }
                Role::Under(_)
                    if name.is_empty()
                        && key.sensitivity != Doubtful
                        && is_hex_dump(&text[value.range.clone()]) =>
                {
                    out.value(&key.linked(Link::Place), value)
                }
                Role::Under(_) => out.value(key, value),
                // A program builds a key from expressions.
                Role::All(rule @ RuleId::PrivateKey) if !value.is_quoted && !name.is_empty() => {
                    out.value(&Key { rule, sensitivity: Doubtful, ..key.clone() }, value)
                }
                Role::All(rule) => {
                    out.value(&Key { rule, sensitivity: Password, link: Link::Place, ..key.clone() }, value)
                }
                Role::Waiting(depth, records) => {
                    let owners = [Some((depth, records)), outer.filter(|outer| outer.0 != depth)]
                        .into_iter()
                        .flatten();
                    waiting.extend(owners.map(|(depth, records)| Waiting {
                        value: value.clone(),
                        key: key.clone(),
                        depth,
                        records,
                    }));
                }
                _ => {}
            }
        });
        self.end = self.walk.at.min(text.len());
        if self.walks.waiting.len() > len {
            self.waited = 0;
        }
        if opens || kind.marks | kind.payload != 0 {
            self.walks.visited.push(field.start);
        }
        if opens {
            self.opened(field, role);
        } else {
            // A name with dots in it reads as an expression, which is no value.
            let start = text.skip_blanks(field.value);
            let value = first.unwrap_or_else(|| {
                start..DOTTED.end_within(text, start, MAX_NAME_LEN).min(self.end).max(start)
            });
            self.passed(field, &role, kind, if value.is_empty() { 0..0 } else { value });
        }
    }

    /// The field's value is a structure.
    fn opened(&mut self, field: &Field, role: Role) {
        let (text, depth) = (self.reader.text, self.walks.frames.len() - 1);
        let own = self
            .reader
            .names
            .classify(b"", &text[field.name.clone()])
            .filter(|_| text.at(field.name.start) != b'/');
        let own = own.map(|sensitivity| Key {
            quote: field.quote,
            ..Key::new(field.name.clone(), sensitivity, field.link)
        });
        // A Secret's data is flat, so this is some other API's.
        if let Role::Waiting(owner, records) = self.walks.frames[depth].role
            && records >> SECRET & 1 == 1
            && self.too_deep == 0
            && self.walk.has_children(self.reader)
        {
            self.walks.waiting.truncate(self.walks.frames[owner].waiting[1]);
            self.walks.frames[depth].role = Role::Plain;
            return self.open(own.map_or(Role::Plain, Role::Under));
        }
        self.open(match (role, own) {
            (role @ Role::All(_), _) | (role, None) => role,
            (Role::Under(key), Some(own))
                if key.sensitivity.is_sure() && !own.sensitivity.is_sure() || key.name == own.name =>
            {
                Role::Under(key)
            }
            (_, Some(own)) => Role::Under(own),
        });
    }

    /// The field's value was `value`, which may say what its record is.
    fn passed(&mut self, field: &Field, role: &Role, kind: records::Field, value: Range<usize>) {
        let (text, depth) = (self.reader.text, self.walks.frames.len() - 1);
        let (name, content) = (&text[field.name.clone()], &text[value.clone()]);
        let naming = match role {
            Role::Naming(owner) => Some(*owner),
            _ => (kind.marks >> NAMED & 1 == 1).then_some(depth),
        };
        if let Some(owner) = naming {
            let is_name = content.len() < 256
                && !self.reader.masks.is_in(content)
                && content.iter().all(|byte| !b"=?".contains(byte));
            let key = self
                .reader
                .names
                .classify(b"", content)
                .filter(|_| is_name)
                .map(|sensitivity| Key::new(value, sensitivity, Link::Equals));
            let frame = &mut self.walks.frames[owner];
            match key {
                Some(key)
                    if frame
                        .named
                        .as_ref()
                        .is_none_or(|named| !named.sensitivity.is_sure() || key.sensitivity.is_sure()) =>
                {
                    frame.named = Some(key);
                    self.mark(owner, 1 << NAMED);
                }
                // Outside JSON, records follow each other with nothing between them.
                None if field.quote.is_none()
                    && !self.walk.is_signed()
                    && name.eq_ignore_ascii_case(b"name")
                    && owner == 0
                    && frame.marks == 1 << NAMED =>
                {
                    frame.marks = 0
                }
                _ => {}
            }
        }
        // `cat -A` ends each line with a dollar.
        let marks = kind.marked_by(name, content.strip_suffix(b"$").unwrap_or(content));
        let frame = &mut self.walks.frames[depth];
        if name == b"kind" && marks == 0 && ALNUM.has(content.at(0)) && !self.walk.is_signed() {
            let kinds = 1 << SECRET | 1 << SECRET_LIST;
            (frame.marks, frame.ruled_out) = (frame.marks & !kinds, kinds);
            self.walks
                .waiting
                .extract_if(frame.waiting[0].., |value| value.depth == depth && value.records & kinds != 0)
                .for_each(drop);
        } else if name == b"value" && field.quote.is_none() && !self.walk.is_signed() {
            // The pair is complete, so a stream need not wait for another line.
            frame.marks &= !(1 << NAMED);
        }
        self.mark(depth, marks);
    }

    /// The record at `depth` is one of `marks`, which decides the values that waited for that.
    fn mark(&mut self, depth: usize, marks: u8) {
        let frame = &mut self.walks.frames[depth];
        let marks = marks & !frame.ruled_out;
        if marks == 0 {
            return;
        }
        (frame.marks, frame.spent_from) = (frame.marks | marks, None);
        let first = frame.waiting[0].min(self.walks.waiting.len());
        for Waiting { value, key, records, .. } in
            self.walks.waiting.extract_if(first.., |value| value.depth == depth && value.records & marks != 0)
        {
            let key = match frame.named.as_ref().filter(|_| records & marks == 1 << NAMED) {
                Some(named) => Key { sensitivity: named.sensitivity, rule: named.rule, ..key },
                None => Key {
                    rule: RECORDS[(records & marks).trailing_zeros() as usize].rule,
                    sensitivity: Password,
                    link: Link::Place,
                    ..key
                },
            };
            self.out.value(&key, value);
        }
    }
}
