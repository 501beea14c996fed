//! Counts a source's lines by shape, in a table of bounded size.

use std::ops::Range;

use foldhash::HashMap;

use super::kinds::{Grouping, Slots, Specimen};
use super::rank::Ranking;
use super::source::{Source, Unit};
use super::trace;
use super::vocabulary::Sense;
use super::words::{Reader, mix};

/// The table is full at this load: a shape counts as its words and [`SHAPE_LOAD`] more. So it holds at most 16,384.
const MAX_LOAD: usize = 512 << 10;
const SHAPE_LOAD: usize = 32;
/// No more of an array's item is read, so that arrays inside arrays cannot multiply the work.
const MAX_ITEM_BYTES: usize = 64 << 10;
/// Keeps a trace apart from a single line with the same words.
const TRACE: u64 = 1;

pub(super) struct Shapes {
    reader: Reader,
    by_shape: HashMap<u64, usize>,
    pub(super) specimens: Vec<Specimen>,
    pub(super) slots: Slots,
    load: usize,
    last_trace_end: usize,
    /// How many lines or items there are.
    pub(super) len: usize,
}

impl Shapes {
    pub(super) fn count(source: Source<'_>) -> Self {
        let (by_shape, specimens, slots) = Default::default();
        let mut shapes =
            Self { reader: Reader::new(), by_shape, specimens, slots, load: 0, last_trace_end: 0, len: 0 };
        match source {
            Source::Lines(_) => shapes.count_lines(source),
            Source::Items(..) => {
                for item in std::iter::successors(source.first(), |&item| source.after(item)) {
                    shapes.specimen(shapes.shape_of(source, item), source, item).add(item);
                    shapes.len += 1;
                }
            }
        }
        shapes
    }

    fn count_lines(&mut self, source: Source<'_>) {
        let text = source.all().as_bytes();
        self.reader.lines(
            text,
            #[inline(always)]
            |shape, Range { start, end }| {
                let line = Unit { start, end, number: self.len };
                let specimen = self.specimen(shape, source, line);
                let ending = usize::from(text.get(end) == Some(&b'\r'));
                if specimen.may_begin_trace || text.get(end + ending) != Some(&b'\n') {
                    return self.count_unusual_line(shape, source, line);
                }
                specimen.add(line);
                self.len += 1;
                end + ending + 1
            },
        );
    }

    /// Counts a frame of a progress bar, a trace or the last line, and returns where to go on.
    #[inline(never)]
    fn count_unusual_line(&mut self, shape: u64, source: Source<'_>, mut line: Unit) -> usize {
        let (text, floor) = (source.all().as_bytes(), self.last_trace_end);
        let specimen = self.specimen(shape, source, line);
        let next = after_returns(text, line.end);
        let is_drawn_over = text.get(next).is_some_and(|&next| next != b'\n');
        if is_drawn_over {
            if specimen.sense == Sense::Error {
                specimen.add(line);
            }
            return next;
        }
        match specimen.may_begin_trace.then(|| trace::around(source, line, floor)).flatten() {
            Some((trace, last)) => {
                // Lines without words add nothing to a shape, so one frame alone must not share it with several lines.
                let shape = mix(self.shape_of(source, trace), TRACE + u64::from(last.number > trace.number));
                self.specimen(shape, source, trace).add(trace);
                (line, self.last_trace_end) = (last, last.end + 1);
            }
            None => specimen.add(line),
        }
        self.len = line.number + 1;
        after_returns(text, line.end) + 1
    }

    fn shape_of(&self, source: Source<'_>, unit: Unit) -> u64 {
        self.reader.shape(source.all().as_bytes(), read_part(source, unit))
    }

    #[inline(always)]
    fn specimen(&mut self, shape: u64, source: Source<'_>, unit: Unit) -> &mut Specimen {
        let index = self.by_shape.get(&shape).copied().unwrap_or_else(|| self.insert(shape, source, unit));
        &mut self.specimens[index]
    }

    #[cold]
    fn insert(&mut self, shape: u64, source: Source<'_>, unit: Unit) -> usize {
        let specimen = self.read(shape, source, unit);
        if self.load + load(&specimen) > MAX_LOAD {
            self.make_room();
        }
        self.push(specimen)
    }

    fn read(&self, shape: u64, source: Source<'_>, unit: Unit) -> Specimen {
        Specimen::read(self.reader, shape, source, unit, read_part(source, unit))
    }

    fn push(&mut self, specimen: Specimen) -> usize {
        self.load += load(&specimen);
        self.by_shape.insert(specimen.shape, self.specimens.len());
        self.specimens.push(specimen);
        self.specimens.len() - 1
    }

    /// Keeps one shape of each kind, and the best kinds that fill half the table. The half that is freed pays for it.
    fn make_room(&mut self) {
        let all = std::mem::take(&mut self.specimens);
        let grouping = Grouping::of(&all, &mut self.slots);
        self.by_shape.clear();
        self.load = 0;
        for index in Ranking::of(&grouping.kinds, &all).by_worth_keeping(&grouping.kinds) {
            let kind = &grouping.kinds[index];
            let specimen =
                Specimen { count: kind.count, shortest: kind.shortest, ..all[kind.specimen].clone() };
            if self.load + load(&specimen) <= MAX_LOAD / 2 {
                self.push(specimen);
            }
        }
    }

    /// The index of the kind of this line, if it is remembered.
    pub(super) fn kind_of(&self, grouping: &Grouping, source: Source<'_>, line: Unit) -> Option<usize> {
        let shape = self.shape_of(source, line);
        match self.by_shape.get(&shape) {
            Some(&index) => grouping.by_specimen[index],
            None => grouping.kind_of(&self.read(shape, source, line), &self.slots),
        }
    }
}

fn load(specimen: &Specimen) -> usize {
    SHAPE_LOAD + specimen.words.len()
}

fn read_part(source: Source<'_>, unit: Unit) -> Range<usize> {
    match source {
        Source::Lines(_) => unit.start..unit.end,
        Source::Items(..) => unit.start..unit.end.min(unit.start + MAX_ITEM_BYTES),
    }
}

fn after_returns(text: &[u8], at: usize) -> usize {
    at + text[at..].iter().take_while(|&&byte| byte == b'\r').count()
}
