//! Reads a name by the rows of [`keys`](super::keys), and by those that the user added.

use super::keys::{DESCRIPTORS, QUALIFIERS, ROWS, Sensitivity};
use super::records::{self, Field};
use crate::text::words::{WordMap, ends_with_words, is_same_word, last_word};
use crate::text::{Peek, find};

/// Only the end of a longer name is read.
pub(crate) const MAX_NAME_LEN: usize = 96;
/// How many words may follow the sensitive one.
const MAX_WORDS_AFTER: usize = 4;

/// Whether a word has a row, and what that says.
type Meaning = Option<Option<Sensitivity>>;

#[derive(Default)]
struct Word {
    means: Meaning,
    /// It means something else after certain words.
    has_leads: bool,
}

/// Names in any spelling, sorted by their last two letters.
#[derive(Default)]
pub(crate) struct Listed(Vec<([u8; 2], Box<[u8]>)>);

impl Listed {
    pub(crate) fn new(names: &[String]) -> Self {
        let mut names: Vec<_> =
            names.iter().map(|name| (ending(name.as_bytes()), name.as_bytes().into())).collect();
        names.sort();
        Self(names)
    }

    #[inline]
    fn ends(&self, name: &[u8]) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let ending = ending(name);
        let alike = self.0[self.0.partition_point(|(other, _)| *other < ending)..].iter();
        alike.take_while(|(other, _)| *other == ending).any(|(_, listed)| ends_with_words(name, listed))
    }
}

fn ending(name: &[u8]) -> [u8; 2] {
    let mut letters = name.iter().rev().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    [(); 2].map(|()| letters.next().map_or(0, u8::to_ascii_lowercase))
}

pub(crate) struct Names {
    meanings: WordMap<Word>,
    /// The words that may end a longer one, by their last two bytes. Each says whether it may do so after anything.
    endings: WordMap<Vec<(&'static [u8], bool)>>,
    fields: WordMap<Field>,
    added: Listed,
    exempt: Listed,
}

impl Names {
    pub(crate) fn new(added: Listed, exempt: Listed) -> Self {
        let (mut meanings, mut ends) = (WordMap::<Word>::default(), Vec::new());
        for row in ROWS {
            for word in row.words.split_ascii_whitespace().map(str::as_bytes) {
                let leads = row.after.split_ascii_whitespace().chain(row.after.is_empty().then_some(""));
                leads.for_each(|before| meanings.entry(before.as_bytes(), word).means = Some(row.means));
                meanings.entry(b"", word).has_leads |= !row.after.is_empty();
                ends.extend((row.is_glued || !row.after.is_empty()).then_some((word, row.is_glued)));
            }
        }
        ends.sort_unstable_by_key(|&(word, is_glued)| (word, !is_glued));
        ends.dedup_by_key(|(word, _)| *word);
        let mut endings = WordMap::<Vec<_>>::default();
        ends.into_iter().for_each(|end| endings.entry(b"", last_two(end.0)).push(end));
        Self { meanings, endings, fields: records::fields(), added, exempt }
    }

    /// What a name is to the [`records`], by its last dotted part.
    #[inline]
    pub(crate) fn field(&self, name: &[u8]) -> Field {
        let last =
            || find::last(name, 0..name.len(), [b'.']).and_then(|dot| self.fields.get(b"", &name[dot + 1..]));
        self.fields.get(b"", name).or_else(last).copied().unwrap_or_default()
    }

    pub(crate) fn is_exempt(&self, name: &[u8]) -> bool {
        self.exempt.ends(name)
    }

    /// `lead` is the word before the name, which counts if the name is one word: `API key`.
    pub(crate) fn classify(&self, lead: &[u8], name: &[u8]) -> Option<Sensitivity> {
        let name = &name[name.len().saturating_sub(MAX_NAME_LEN)..];
        if self.exempt.ends(name) {
            None
        } else if self.added.ends(name) {
            Some(Sensitivity::Password)
        } else if name.is_ascii() {
            self.by_rows(lead, name)
        } else {
            self.by_rows(lower_case(lead, &mut [0; _]), lower_case(name, &mut [0; _]))
        }
    }

    /// Reads from the last word back, because that is the one which says what the value is.
    fn by_rows(&self, lead: &[u8], mut name: &[u8]) -> Option<Sensitivity> {
        let mut is_after_unknown = false;
        for _ in 0..=MAX_WORDS_AFTER {
            let last = last_word(name)?;
            let word = &name[last.clone()];
            name = &name[..last.start];
            match self.meaning(|| last_word(name).map_or(lead, |before| &name[before]), word) {
                // `token_bucket` may be anything, and `pin_layout` is nothing.
                Some(Some(found)) if is_after_unknown => {
                    let weakened =
                        if word.has(0, "passw") { Sensitivity::Likely } else { Sensitivity::Doubtful };
                    return (found.is_sure() || word.has(0, "key")).then_some(weakened);
                }
                Some(found) => return found,
                None if DESCRIPTORS.has(word) => return None,
                None => is_after_unknown |= !QUALIFIERS.has(word),
            }
        }
        None
    }

    fn meaning<'a>(&self, before: impl FnOnce() -> &'a [u8], word: &[u8]) -> Meaning {
        let row = |before: &[u8], word: &[u8]| self.meanings.get(before, word)?.means;
        let own = self.meanings.get(b"", word);
        own.and_then(|own| own.has_leads.then(|| row(before(), word)).flatten().or(own.means)).or_else(|| {
            self.endings.get(b"", last_two(word))?.iter().find_map(|&(end, is_glued)| {
                let (before, found) =
                    word.split_at(word.len().checked_sub(end.len()).filter(|&len| len > 0)?);
                is_same_word(end, found).then_some(())?;
                row(before, end).or_else(|| row(b"", end).filter(|_| is_glued))
            })
        })
    }
}

fn last_two(word: &[u8]) -> &[u8] {
    &word[word.len().saturating_sub(2)..]
}

fn lower_case<'a>(name: &[u8], room: &'a mut [u8; 2 * MAX_NAME_LEN]) -> &'a [u8] {
    let mut len = 0;
    for character in name.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).flat_map(char::to_lowercase) {
        len += room.get_mut(len..len + 4).map_or(0, |room| character.encode_utf8(room).len());
    }
    &room[..len]
}
