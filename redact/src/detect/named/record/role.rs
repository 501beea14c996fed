//! What its place in a record says about a field's value.

use super::state::{Role, Walks};
use crate::syntax::fields::{Field, Walk};
use crate::syntax::reader::Reader;
use crate::syntax::strings::{Quoted, string_at};
use crate::text::Peek;
use crate::text::class::{DIGIT, is_quote};
use crate::text::words::{last_word, words_backwards};
use crate::vocab::keys::Sensitivity::{Authorization, Doubtful, Likely, Password};
use crate::vocab::keys::{DESCRIPTORS, QUALIFIERS, USER_PAIRS};
use crate::vocab::prose::starts_text;
use crate::vocab::records::{NAMED, RECORDS, SECRET, SECRET_LIST};
use crate::vocab::{Key, Link};

/// Where a walk stands.
pub(super) struct Position<'a, 'r> {
    pub(super) walk: &'a Walk,
    pub(super) walks: &'a Walks,
    pub(super) reader: &'a Reader<'r>,
}

impl Position<'_, '_> {
    pub(super) fn role(&self, field: &Field, payload: u8, marks: u8) -> Role {
        let (depth, text) = (self.walks.frames.len() - 1, self.reader.text);
        let (frame, name) = (&self.walks.frames[depth], &text[field.name.clone()]);
        let (marked, possible) = (payload & frame.marks, payload & !frame.ruled_out & !(1 << SECRET_LIST));
        let is_value = payload >> NAMED & 1 == 1 || name.is_empty();
        match (&frame.role, &frame.named) {
            (Role::All(rule), _) => Role::All(*rule),
            _ if marked >> SECRET_LIST & 1 == 1 => Role::Listed,
            _ if marked & !(1 << NAMED) != 0 => {
                Role::All(RECORDS[(marked & !(1 << NAMED)).trailing_zeros() as usize].rule)
            }
            (Role::Under(key), _) if is_value && key.sensitivity != Doubtful => self.item(key, field),
            (_, Some(key)) if marked != 0 => Role::Under(key.clone()),
            (Role::Under(key), _) if is_value && !name.is_empty() && key.name_in(text) == b"secrets" => {
                self.entry(key, name)
            }
            (Role::Under(key), _) if is_value => Role::Under(key.clone()),
            (Role::Under(key), _) if marks == 0 || key.sensitivity.is_sure() && marks >> NAMED & 1 == 0 => {
                self.entry(key, name)
            }
            (Role::Waiting(_, records), _) if records >> SECRET & 1 == 1 => frame.role.clone(),
            (role, _) if name.is_empty() && payload == 0 => role.clone(),
            _ if possible != 0 && (name.len() > 2 || field.quote.is_some() || frame.marks != 0) => {
                Role::Waiting(depth, possible)
            }
            _ if marks >> NAMED & 1 == 1 => Role::Naming(depth),
            _ => Role::Plain,
        }
    }

    /// What an item of a list under `key` is, or the field that holds its value.
    fn item(&self, key: &Key, field: &Field) -> Role {
        let (text, start) = (self.reader.text, field.start);
        if !field.name.is_empty() || field.link == Link::Element {
            return Role::Under(key.clone());
        }
        match is_quote(text[start]).then(|| string_at(text, start)).flatten() {
            Some(string) if self.is_listed_string(key, &string) => Role::Under(key.clone()),
            Some(_) => Role::Plain,
            None => self.bare_item(key, start),
        }
    }

    fn is_listed_string(&self, key: &Key, string: &Quoted) -> bool {
        let (text, start) = (self.reader.text, string.start());
        let (lead, next) =
            (text.before(text.skip_blanks_back(start)), text.at(text.skip_blanks(string.end())));
        let takes_pair =
            || words_backwards(key.name_in(text)).next().is_some_and(|last| USER_PAIRS.has(last));
        let is_user = text.before(start) == b'(' && next == b',' && takes_pair();
        let is_operand = !b"([{,\n\"'".contains(&lead) && !starts_text(text, start)
            || b"?:=".contains(&lead) && !self.walk.starts_line(start);
        // What a program assigns to `tokens` is a list of words.
        let is_assigned =
            key.link == Link::SpacedEquals && key.sensitivity != Password && !key.name.is_empty();
        !(is_user || is_operand || is_assigned && !DIGIT.meets(&text[string.content.clone()]))
    }

    fn bare_item(&self, key: &Key, start: usize) -> Role {
        let (text, is_listed) = (self.reader.text, self.walk.is_listing(start));
        let end = text.skip_at_most(start, 256, |byte| byte > b' ' && !b",)]}".contains(&byte));
        let (lead, next) = (text.before(text.skip_blanks_back(start)), text.at(text.skip_blanks(end)));
        let is_braced = self.walks.frames.last().is_some_and(|frame| frame.is_braced);
        let is_shorthand = is_listed
            && !DIGIT.has(text[start])
            && (lead == b'{' || is_braced && !DIGIT.meets(&text[start..end]));
        let is_spaced = key.link != Link::Equals && text.at(key.name.end + 1) == b' ';
        let is_later_word = lead.is_ascii_alphabetic() && !self.walk.starts_line(start) && is_spaced;
        let is_sentence =
            !is_listed && next >= b'0' && !b"]}".contains(&next) && key.sensitivity != Authorization;
        let is_surely_item =
            is_listed && (key.link != Link::SpacedEquals || DIGIT.has(text[start]) && next != b')');
        if is_shorthand || is_later_word || is_sentence {
            Role::Plain
        } else if is_surely_item || key.link != Link::SpacedEquals && key.sensitivity == Password {
            Role::Under(key.clone())
        } else {
            // A line that is no item, or what a program assigns, has to be one word that no program has.
            Role::Under(key.linked(Link::Nearby))
        }
    }

    /// What an entry of a map under `key` is. A plural holds one secret under each name, as in `"passwords": {"ada": …}`.
    fn entry(&self, key: &Key, name: &[u8]) -> Role {
        let (map, last) = (key.name_in(self.reader.text), last_word(name).map_or(name, |word| &name[word]));
        let is_plural =
            ["passwords", "secrets", "tokens", "keys"].iter().any(|end| map.has_before(map.len(), end));
        let sensitivity = match key.sensitivity {
            _ if DESCRIPTORS.has(last) || self.reader.names.is_exempt(name) => return Role::Plain,
            Doubtful if map.has_before(map.len(), "secrets") => Likely,
            sensitivity if is_plural || QUALIFIERS.has(name) => sensitivity,
            Password => Likely,
            Doubtful => return Role::Plain,
            _ => Doubtful,
        };
        Role::Under(Key { sensitivity, ..key.clone() })
    }
}
