//! The one way from a line to the next, and the notes that it keeps of each crossing.

use std::ops::Range;

use super::margin::{Line, Margin};
use super::word::LongWord;
use crate::text::lines;
use crate::text::masks::Masks;
use crate::vocab::names::Names;

/// So many blank lines in a row end anything, so that they cannot hold a stream back for ever.
const MAX_BLANK_LINES: usize = 8;
/// So much of a text that was cut short is searched again with what follows, on each side of the cut.
pub(crate) const OVERLAP: usize = 64 * 1024;

/// Lines that were read together: a block, or a part of one.
#[derive(Clone, Copy)]
pub(crate) struct Read {
    /// The anchor.
    pub(crate) start: usize,
    /// Up to here, what was decided depends on the anchor, so the text must not be cut.
    pub(crate) tied: usize,
    /// Up to here it was looked at, so a mask there could change the verdict.
    pub(crate) seen: usize,
}

#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) reads: Vec<Read>,
    /// The first anchor whose verdict waits for more text.
    pub(crate) undecided: Option<usize>,
    /// In a text that was cut short, the stretches that this anchor can do without, in order.
    pub(crate) spent: Vec<Range<usize>>,
    /// From each anchor that later lines depend on, though it does not wait for them, to the last such line.
    pub(crate) lasting: Vec<Range<usize>>,
}

impl Notes {
    pub(crate) fn clear(&mut self) {
        self.reads.clear();
        self.spent.clear();
        self.lasting.clear();
        self.undecided = None;
    }

    pub(crate) fn wait_at(&mut self, anchor: usize, spent: impl IntoIterator<Item = Range<usize>>) {
        if self.undecided.is_none_or(|first| anchor < first) {
            self.undecided = Some(anchor);
            self.spent.clear();
            self.spent.extend(spent);
        }
    }
}

/// What kind of text is being read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setting {
    /// It is the content of a string.
    pub(crate) is_string: bool,
    /// More of it follows, but a stream can hold no more.
    pub(crate) is_cut_short: bool,
}

pub(crate) struct Reader<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) names: &'a Names,
    pub(crate) masks: &'a Masks,
    pub(crate) setting: Setting,
    pub(crate) notes: &'a mut Notes,
    pub(super) long_word: LongWord,
    read: Read,
    is_waiting: bool,
    spent: Vec<Range<usize>>,
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(
        text: &'a [u8],
        names: &'a Names,
        masks: &'a Masks,
        setting: Setting,
        notes: &'a mut Notes,
    ) -> Self {
        let read = Read { start: 0, tied: 0, seen: 0 };
        Self {
            text,
            names,
            masks,
            setting,
            notes,
            long_word: LongWord::default(),
            read,
            is_waiting: false,
            spent: Vec::new(),
        }
    }

    /// Starts the notes for the anchor at `start`.
    #[inline]
    pub(crate) fn begin(&mut self, start: usize) {
        self.read = Read { start, tied: start, seen: start };
    }

    /// Ends them. `claimed` is the end of the last thing that the anchor had masked.
    #[inline]
    pub(crate) fn end(&mut self, claimed: usize) {
        if self.read.seen > self.read.start {
            self.notes.reads.push(Read { tied: self.read.tied.max(claimed), ..self.read });
        }
        if std::mem::take(&mut self.is_waiting) {
            self.notes.wait_at(self.read.start, self.spent.drain(..));
        }
        self.spent.clear();
    }

    /// Drops them, and returns how far it has looked and whether it waits.
    pub(crate) fn forget(&mut self) -> (usize, bool) {
        (self.read.seen, std::mem::take(&mut self.is_waiting))
    }

    /// The line after the one that holds `at`. `None` if there is none, or none yet.
    pub(crate) fn below(&mut self, margin: &Margin, at: usize) -> Option<Line> {
        let start = lines::next(self.text, at);
        if start == self.text.len() {
            self.wait();
            return None;
        }
        let end = lines::next(self.text, start);
        // Half a line cannot end a block.
        if self.setting.is_cut_short && self.text[end - 1] != b'\n' {
            self.wait();
        }
        self.read.seen = self.read.seen.max(end);
        Some(margin.line(self.text, start, end))
    }

    /// The next line that has any content.
    pub(crate) fn filled_below(&mut self, margin: &Margin, mut at: usize) -> Option<Line> {
        for _ in 0..=MAX_BLANK_LINES {
            let line = self.below(margin, at)?;
            if !line.content.is_empty() {
                return Some(line);
            }
            at = line.start;
        }
        None
    }

    /// The next byte from `at` on that is no blank, on this line or after the margin of a later one.
    #[inline]
    pub(crate) fn skip_layout(&mut self, margin: &Margin, at: usize) -> Option<usize> {
        if lines::ends_at(self.text, at) {
            self.filled_below(margin, at).map(|line| line.content.start)
        } else {
            Some(crate::text::Peek::skip_blanks(self.text, at))
        }
    }

    /// Says that the verdict waits for text that has not come.
    pub(crate) fn wait(&mut self) {
        self.is_waiting = true;
    }

    /// Whether the verdict waits for text that a stream has no room for.
    pub(crate) fn is_out_of_room(&self) -> bool {
        self.is_waiting && self.setting.is_cut_short
    }

    /// Says that later anchors up to `end` rely on this one having been followed.
    pub(crate) fn tie(&mut self, end: usize) {
        self.read.tied = self.read.tied.max(end);
    }

    /// Says that the rest of the block would be read the same without `stretch`, such as the rows of a table so far.
    /// That is how a header outlasts a stream's window. It replaces the stretches that it takes in.
    #[inline]
    pub(crate) fn spend(&mut self, stretch: Range<usize>) {
        if self.setting.is_cut_short && stretch.end + 2 * OVERLAP <= self.text.len() {
            self.spent.truncate(self.spent.partition_point(|earlier| earlier.end <= stretch.start));
            self.spent.push(stretch);
        }
    }
}
