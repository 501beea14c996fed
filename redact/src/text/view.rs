//! A text that is made of unescaped pieces of another, and the way back to where each byte was spelled.

use std::cell::Cell;
use std::ops::Range;

use super::escapes::Spelling;

/// The way back starts afresh after so many bytes, so that no position is far from a known one.
const STRIDE: usize = 256;

/// A stretch of the outer text, and where what it stands for starts in the inner one.
struct Piece {
    inner: usize,
    outer: Range<usize>,
    spelling: Spelling,
}

/// The inner text is kept apart from its map, so that it can be searched while the map is not borrowed.
#[derive(Default)]
pub(crate) struct View {
    pub(crate) text: Vec<u8>,
    pieces: Vec<Piece>,
    /// The last place that was asked for, inside and outside. Most questions come in order.
    cursor: Cell<(usize, usize)>,
}

impl View {
    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.pieces.clear();
        self.cursor.take();
    }

    /// Appends what `range` of the outer text stands for.
    pub(crate) fn push(&mut self, outer: &[u8], range: Range<usize>, spelling: Spelling) {
        let (outer, mut at) = (&outer[..range.end], range.start);
        self.start_piece(at, spelling);
        loop {
            let next = spelling.next_escape(outer, at);
            let plain = at..next.map_or(range.end, |(start, _)| start);
            if plain.len() > STRIDE {
                self.end_piece(at);
                self.start_piece(at, Spelling::Plain);
            }
            self.text.extend_from_slice(&outer[plain.clone()]);
            let piece_len = self.end_piece(plain.end);
            let Some((start, escape)) = next else { return };
            if piece_len > STRIDE {
                self.start_piece(start, spelling);
            }
            self.text.extend_from_slice(escape.decoded());
            at = start + escape.len;
        }
    }

    fn start_piece(&mut self, at: usize, spelling: Spelling) {
        self.pieces.push(Piece { inner: self.text.len(), outer: at..at, spelling });
    }

    /// Returns the length of the last piece.
    fn end_piece(&mut self, at: usize) -> usize {
        self.pieces.last_mut().map_or(0, |piece| {
            piece.outer.end = at;
            piece.outer.len()
        })
    }

    /// Ends the inner text's line, so that the next piece starts one.
    pub(crate) fn end_line(&mut self) {
        if self.text.last() != Some(&b'\n') {
            self.text.push(b'\n');
        }
    }

    /// Where the inner byte at `at` is spelled. Past a piece's end, that is the end of the piece.
    pub(crate) fn byte(&self, outer: &[u8], at: usize) -> Range<usize> {
        let piece = &self.pieces[self.index_at(at)];
        let (outer, mut place) = (&outer[..piece.outer.end], (piece.inner, piece.outer.start));
        if (piece.inner + 1..=at).contains(&self.cursor.get().0) {
            place = self.cursor.get();
        }
        loop {
            let plain = (place.1 + at - place.0).min(outer.len());
            let first = if piece.spelling == Spelling::Plain { plain } else { place.1 };
            let next =
                (first..=plain).find_map(|start| Some((start, piece.spelling.escape_at(outer, start)?)));
            let Some((start, escape)) = next else {
                self.cursor.set((at, plain));
                return plain..(plain + 1).min(outer.len());
            };
            place = (place.0 + start - place.1, start);
            if at < place.0 + escape.decoded().len() {
                self.cursor.set(place);
                return start..start + escape.len;
            }
            place = (place.0 + escape.decoded().len(), start + escape.len);
        }
    }

    /// Calls `found` with each unbroken stretch of the outer text that spells a part of `inner`.
    pub(crate) fn stretches(&self, outer: &[u8], inner: Range<usize>, mut found: impl FnMut(Range<usize>)) {
        let mut start = self.byte(outer, inner.start).start;
        for pair in self.pieces[self.index_at(inner.start)..=self.index_at(inner.end - 1)].windows(2) {
            if pair[0].outer.end != pair[1].outer.start {
                found(start..pair[0].outer.end);
                start = pair[1].outer.start;
            }
        }
        found(start..self.byte(outer, inner.end - 1).end);
    }

    fn index_at(&self, at: usize) -> usize {
        self.pieces.partition_point(|piece| piece.inner <= at).saturating_sub(1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    const LONG: &str = match str::from_utf8(&[b'x'; 300]) {
        Ok(long) => long,
        Err(_) => "",
    };
    const SPELLINGS: [(&str, &str); 7] = [
        ("a", "a"),
        (LONG, LONG),
        ("bcd", "bcd"),
        ("\\n", "\n"),
        ("\\u00e9", "é"),
        ("\\ud83d\\udd10", "🔐"),
        ("\\\\", "\\"),
    ];

    proptest! {
        #![proptest_config(crate::tests::seeded(64))]
        #[test]
        fn each_byte_leads_back_to_its_spelling(parts in vec(select(&SPELLINGS[..]), 1..120), order in vec(0..999usize, 30)) {
            let (mut outer, mut expected) = (String::from("ignored "), Vec::new());
            for (spelled, meant) in &parts {
                let place = |at: usize| if spelled == meant { at..at + 1 } else { 0..spelled.len() };
                expected.extend((0..meant.len()).map(place).map(|place| outer.len() + place.start..outer.len() + place.end));
                outer.push_str(spelled);
            }
            let mut view = View::default();
            view.push(outer.as_bytes(), 8..outer.len(), Spelling::Backslashes);
            prop_assert_eq!(view.text.clone(), parts.iter().map(|part| part.1).collect::<String>().into_bytes());
            for at in (0..expected.len()).chain(order.iter().map(|at| at % expected.len())) {
                prop_assert_eq!(view.byte(outer.as_bytes(), at), expected[at].clone());
            }
        }
    }
}
