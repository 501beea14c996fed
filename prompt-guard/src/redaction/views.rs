//! Redacts text that has invisible gaps in it.
//!
//! Neither order is safe. Removing the gaps first joins `INFO` to the token after a colour reset, and the redactor no
//! longer sees a token. Redacting first misses a token that a gap has split, or masks half of it. So the redactor is
//! shown several views of the text, and a byte is kept only if it is kept in all of them.
//!
//! ```text
//! as it came   INFO␛[0m«ghp_abc» password=«hun»␛[1mter2
//! as shown     INFOghp_abc password=«hunter2»
//! result       INFO[REDACTED] password=[REDACTED]
//! ```

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};

use super::edits::{Edit, MASK};
use crate::invisible::{self, Gap, Nul};

/// One way to read the gaps.
#[derive(Clone, Copy)]
enum View {
    /// As the prompt will have it.
    Shown,
    /// As the redactor would see it without a guard.
    AsItCame,
    /// A NUL inside a list may have split a secret too.
    Joined,
    /// Characters of no width are gone, and terminal escapes and controls are still there.
    WithControls,
    /// Each word is joined up, but is broken at the `head`th gap between letters, and at the `tail`th from its end.
    Trimmed { head: usize, tail: usize },
}

/// Where masks differ, the earlier view's is written.
const VIEWS: [View; 9] = [
    View::Shown,
    View::AsItCame,
    View::Joined,
    View::WithControls,
    View::Trimmed { head: 1, tail: 0 },
    View::Trimmed { head: 2, tail: 0 },
    View::Trimmed { head: 0, tail: 1 },
    View::Trimmed { head: 1, tail: 1 },
    View::Trimmed { head: 2, tail: 1 },
];

/// Text, with the gaps that are to go from it.
pub(crate) struct Gapped<'a> {
    text: &'a str,
    gaps: Vec<Gap>,
}

impl<'a> Gapped<'a> {
    pub(crate) fn new(text: &'a str, gaps: Vec<Gap>) -> Self {
        Self { text, gaps }
    }

    pub(crate) fn of(text: &'a str) -> Self {
        Self::new(text, invisible::gaps(text))
    }

    pub(super) fn hidden_bytes(&self) -> usize {
        self.gaps.iter().map(|gap| gap.range().len()).sum()
    }

    pub(super) fn shown(&self) -> Cow<'a, str> {
        invisible::without(self.text, &self.gaps)
    }

    /// `shown` with all that `find` masks in any view, if that is more than the view that is shown gives.
    pub(super) fn mask(&self, shown: &str, find: impl Fn(&str) -> Vec<Edit>) -> Option<String> {
        if self.gaps.is_empty() {
            return None;
        }
        let (mut edits, mut tried) = (Vec::<Edit>::new(), Vec::new());
        let (hasher, mut finds_more) = (RandomState::new(), false);
        for view in VIEWS.into_iter().filter(|&view| self.needs(view)) {
            let fillings = self.fillings(view);
            let fingerprint = hasher.hash_one(&fillings);
            if tried.contains(&fingerprint) {
                continue;
            }
            let mut in_shown = self.offsets_in_shown(&fillings);
            let found = find(&self.filled(&fillings)).into_iter();
            let found = found
                .map(|edit| Edit { range: in_shown(edit.range.start)..in_shown(edit.range.end), ..edit });
            let is_new = |edit: &Edit| edits.binary_search_by_key(&edit.bounds(), Edit::bounds).is_err();
            let new: Vec<_> = found.filter(|edit| !edit.range.is_empty() && is_new(edit)).collect();
            finds_more |= !tried.is_empty() && !new.is_empty();
            edits.extend(new);
            edits.sort_by_key(Edit::bounds);
            tried.push(fingerprint);
        }
        finds_more.then(|| apply(shown, &edits))
    }

    fn needs(&self, view: View) -> bool {
        match view {
            View::Trimmed { .. } => {
                self.words().any(|gaps| gaps.len() > 1 && gaps.iter().any(|gap| self.joins(gap)))
            }
            _ => true,
        }
    }

    /// What stands in each gap.
    fn fillings(&self, view: View) -> Vec<Filling> {
        let filling = |gap: &Gap| match (view, gap.nul) {
            (View::AsItCame, _) => Filling::Itself,
            (View::WithControls, _) if self.text[gap.range()].contains(char::is_control) => Filling::Itself,
            (View::Shown, Some(Nul::InList)) | (_, Some(Nul::InEnvironment)) => Filling::LineFeed,
            _ => Filling::Nothing,
        };
        let View::Trimmed { head, tail } = view else { return self.gaps.iter().map(filling).collect() };
        let mut fillings = Vec::with_capacity(self.gaps.len());
        for gaps in self.words() {
            let (joints, mut nth) = (gaps.iter().filter(|gap| self.joins(gap)).count(), 0);
            fillings.extend(gaps.iter().map(|gap| {
                nth += usize::from(self.joins(gap));
                let is_break = self.joins(gap) && (nth == head || nth + tail == joints + 1);
                if is_break { Filling::LineFeed } else { filling(gap) }
            }));
        }
        fillings
    }

    /// Whether removing the gap makes one word of two.
    fn joins(&self, gap: &Gap) -> bool {
        let is_letter = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
        self.text[..gap.start].ends_with(is_letter) && self.text[gap.end()..].starts_with(is_letter)
    }

    /// The gaps, in runs with no white space between them.
    fn words(&self) -> impl Iterator<Item = &[Gap]> {
        self.gaps.chunk_by(|a, b| !self.text[a.end()..b.start].contains(char::is_whitespace))
    }

    fn filled(&self, fillings: &[Filling]) -> String {
        let (mut view, mut copied) = (String::with_capacity(self.text.len()), 0);
        for (gap, &filling) in self.gaps.iter().zip(fillings) {
            view.extend([&self.text[copied..gap.start], self.spell(gap, filling)]);
            copied = gap.end();
        }
        view + &self.text[copied..]
    }

    fn spell(&self, gap: &Gap, filling: Filling) -> &'a str {
        match filling {
            Filling::Nothing => "",
            Filling::LineFeed => "\n",
            Filling::Itself => &self.text[gap.range()],
        }
    }

    /// Turns rising offsets of a view into those of the text that is shown.
    fn offsets_in_shown(&self, fillings: &[Filling]) -> impl FnMut(usize) -> usize {
        let mut gaps = self.gaps.iter().zip(fillings).peekable();
        // Where the last gap that was passed ends, in each of the three texts.
        let (mut in_text, mut in_view, mut in_shown) = (0, 0, 0);
        move |offset| {
            while let Some((gap, &filling)) = gaps.next_if(|(gap, _)| in_view + gap.start - in_text < offset)
            {
                let between = gap.start - in_text;
                in_text = gap.end();
                in_view += between + self.spell(gap, filling).len();
                in_shown += between + usize::from(gap.nul.is_some());
            }
            in_shown + offset.saturating_sub(in_view)
        }
    }
}

#[derive(Clone, Copy, Hash)]
#[repr(u8)]
enum Filling {
    Nothing,
    LineFeed,
    Itself,
}

/// Writes one mask for each run of overlapping `edits`, which are in order: that of the longest edit.
fn apply(text: &str, edits: &[Edit]) -> String {
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    let mut edits = edits.iter().peekable();
    while let Some(first) = edits.next() {
        let (mut end, mut longest) = (first.range.end, first);
        while let Some(next) = edits.next_if(|next| next.range.start < end) {
            end = end.max(next.range.end);
            longest = if next.range.len() > longest.range.len() { next } else { longest };
        }
        masked.extend([&text[copied..first.range.start], longest.mask.as_deref().unwrap_or(MASK)]);
        copied = end;
    }
    masked + &text[copied..]
}
