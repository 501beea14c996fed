//! Layer 6: detectors. Each starts from a place that the scanner found, and reads just enough to make its claims.
//!
//! **The idea.** A detector sees plain text. It knows nothing of colours, escapes or margins, and it masks nothing.
//! It claims a secret, a value under a key, or encoded text, and the engine exempts, decodes and masks.
//!
//! **The invariant.** A detector's state may remember where something ends, or that the same anchor has been
//! followed. It never stands in for the verdict on another anchor.
//!
//! For example, `password=${A}` is an anchor of [`named`], which claims `${A}` as a value under `password`. The engine
//! then finds that the exemption "a template" applies, and masks nothing.
//!
//! [`known`], [`custom`] and [`pii`] find their own places, and make the same claims.

mod command;
pub(crate) mod custom;
mod escaped;
mod idiom;
pub(crate) mod known;
mod named;
pub(crate) mod pii;
mod private_key;
mod random;
mod statement;
mod token;
mod url;

use std::ops::Range;

use crate::scan::Anchor;
use crate::syntax::reader::Reader;
use crate::syntax::strings::Quoted;
use crate::syntax::value::Value;
use crate::text::escapes::Spelling;
use crate::vocab::Key;
use crate::vocab::rule::RuleId;

/// Where an anchor stands.
pub(crate) struct Hit {
    pub(crate) found: Range<usize>,
    /// Which of the detector's rows it is from.
    pub(crate) row: u16,
    /// The string that holds it. That is searched as a text of its own, so only a detector of names gets one.
    pub(crate) string: Option<Quoted>,
}

/// What a detector can say.
pub(crate) trait Claims {
    fn secret(&mut self, range: Range<usize>, rule: RuleId);
    /// A secret, unless an exemption applies.
    fn value(&mut self, key: &Key, value: Value);
    /// The line or the word at `range` may hold secrets once it is unescaped.
    fn escaped(&mut self, range: Range<usize>, spelling: Spelling);
    /// Whether a recent claim has masked all of `range`, so that nothing more can come of it.
    fn has_masked(&self, range: &Range<usize>) -> bool;
    /// These lines of base64 may hold a secret once they are decoded.
    fn base64(&mut self, lines: &[Range<usize>]);
}

trait Detector {
    /// A private cache, for one text.
    type State: Default;
    /// Whether a whole string can be its anchor, as a key or a program's name can.
    const READS_NAMES: bool = false;

    /// Its anchors, each tagged with a row.
    fn anchors() -> impl Iterator<Item = Anchor<u16>>;

    /// A cheap test of the bytes next to the anchor, which most anchors in a log fail.
    fn glance(text: &[u8], found: &Range<usize>, row: u16) -> bool;

    fn detect(state: &mut Self::State, hit: Hit, reader: &mut Reader<'_>, out: &mut dyn Claims);

    /// Forgets the last text, and may keep its memory.
    fn reset(state: &mut Self::State) {
        *state = Self::State::default();
    }
}

/// What an anchor sets off.
#[derive(Clone, Copy)]
pub(crate) struct Tag {
    pub(crate) kind: Kind,
    pub(crate) row: u16,
}

macro_rules! detectors {
    ($($field:ident::$name:ident),*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Kind { $($name),* }

        #[derive(Default)]
        pub(crate) struct States { $($field: <$field::$name as Detector>::State),* }

        pub(crate) fn anchors() -> Vec<Anchor<Tag>> {
            let mut all = Vec::with_capacity(1024);
            $(all.extend($field::$name::anchors().map(|anchor| tagged(anchor, Kind::$name)));)*
            all
        }

        impl Kind {
            #[inline]
            pub(crate) fn glance(self, text: &[u8], found: &Range<usize>, row: u16) -> bool {
                match self { $(Self::$name => $field::$name::glance(text, found, row)),* }
            }

            pub(crate) fn reads_names(self) -> bool {
                match self { $(Self::$name => $field::$name::READS_NAMES),* }
            }

            pub(crate) fn detect(self, states: &mut States, hit: Hit, reader: &mut Reader<'_>, out: &mut dyn Claims) {
                match self { $(Self::$name => $field::$name::detect(&mut states.$field, hit, reader, out)),* }
            }
        }

        impl States {
            #[inline]
            pub(crate) fn reset(&mut self) {
                $($field::$name::reset(&mut self.$field);)*
            }
        }
    };
}

detectors!(
    named::Named,
    token::Token,
    random::Random,
    url::Url,
    command::Command,
    idiom::Idiom,
    statement::Statement,
    private_key::PrivateKey,
    escaped::Escaped
);

fn tagged(anchor: Anchor<u16>, kind: Kind) -> Anchor<Tag> {
    anchor.retagged(|row| Tag { kind, row })
}

/// The anchors for a key that the user added.
pub(crate) fn anchors_of_key(name: &str) -> impl Iterator<Item = Anchor<Tag>> {
    named::anchors_of(name).map(|anchor| tagged(anchor, Kind::Named))
}

pub(crate) use self::escaped::COLOUR;
