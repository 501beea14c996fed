//! Escapes outside any string. They may hide a name or the start of a word, so their line or word is unescaped.

use std::ops::Range;

use super::{Claims, Detector, Hit};
use crate::scan::{Anchor, Place};
use crate::syntax::reader::Reader;
use crate::text::Peek;
use crate::text::class::Class;
use crate::text::escapes::Spelling;

/// The row of a raw colour code. The engine takes those out of the whole text.
pub(crate) const COLOUR: u16 = 1;

static PERCENT_ENCODED: Class = Class::new("0-9a-zA-Z%_.~+*!/:=@-");

pub(super) struct Escaped;

fn spelling(byte: u8) -> Spelling {
    match byte {
        b'%' => Spelling::Percent,
        0x1b => Spelling::Colours,
        _ => Spelling::Loose,
    }
}

impl Detector for Escaped {
    /// The end of the last percent-encoded word.
    type State = usize;

    fn anchors() -> impl Iterator<Item = Anchor<u16>> {
        let marks = ["\\", "%"].map(|mark| Anchor::new(mark, Place::Mark, 0));
        let stems = ["&quot", "&apos", "&amp", "&lt;", "&gt;", "&nbsp", "&#", "#01", "#033", "^[["];
        let colours = ["\x1b[", "\x1b(B"].map(|code| Anchor::new(code, Place::Mark, COLOUR));
        marks.into_iter().chain(stems.map(|stem| Anchor::new(stem, Place::Stem, 0))).chain(colours)
    }

    #[inline]
    fn glance(text: &[u8], found: &Range<usize>, _: u16) -> bool {
        spelling(text[found.start]).escape_at(text, found.start).is_some()
    }

    fn detect(word_end: &mut usize, Hit { found, .. }: Hit, reader: &mut Reader<'_>, out: &mut dyn Claims) {
        let (text, at) = (reader.text, found.start);
        if text.at(at) != b'%' {
            out.escaped(found, Spelling::Loose);
        } else if at >= *word_end {
            let word = PERCENT_ENCODED.start_within(text, at, at - *word_end)..PERCENT_ENCODED.end(text, at);
            *word_end = word.end;
            out.escaped(word, Spelling::Percent);
        }
    }
}
