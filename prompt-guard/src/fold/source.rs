//! What is folded: the lines of a text, or the items of an array.

/// One line or item, or a stack trace of several lines.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Unit {
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// Of its first line, counting from 0.
    pub(crate) number: usize,
}

impl Unit {
    pub(super) fn len(self) -> usize {
        self.end - self.start
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Lines(&'a str),
    /// The text of all items, and the offsets between them, with its start and its end.
    Items(&'a str, &'a [u32]),
}

impl<'a> Source<'a> {
    pub(super) fn all(self) -> &'a str {
        let (Self::Lines(text) | Self::Items(text, _)) = self;
        text
    }

    pub(super) fn text(self, unit: Unit) -> &'a str {
        &self.all()[unit.start..unit.end]
    }

    pub(super) fn first(self) -> Option<Unit> {
        self.at(0, 0)
    }

    /// The last of `count` lines or items.
    pub(super) fn last(self, count: usize) -> Option<Unit> {
        let text = self.all();
        self.ending_at(text.strip_suffix('\n').unwrap_or(text).len(), count.checked_sub(1)?)
    }

    pub(super) fn after(self, line: Unit) -> Option<Unit> {
        match self {
            Self::Lines(text) => self.at(line.end + text[line.end..].find('\n')? + 1, line.number + 1),
            Self::Items(..) => self.at(line.end, line.number + 1),
        }
    }

    pub(super) fn before(self, line: Unit) -> Option<Unit> {
        match self {
            Self::Lines(text) => self.ending_at(text[..line.start].rfind('\n')?, line.number - 1),
            Self::Items(..) => self.ending_at(line.start, line.number.checked_sub(1)?),
        }
    }

    /// The single lines of a unit.
    pub(super) fn lines(self, unit: Unit) -> impl Iterator<Item = Unit> {
        let first = match self {
            Self::Lines(_) if self.text(unit).contains('\n') => self.at(unit.start, unit.number),
            _ => Some(unit),
        };
        std::iter::successors(first, move |&line| (line.end < unit.end).then(|| self.after(line)).flatten())
    }

    pub(super) fn at(self, start: usize, number: usize) -> Option<Unit> {
        match self {
            Self::Lines(text) => {
                let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
                Some(last_frame(text, start, start + rest.find('\n').unwrap_or(rest.len()), number))
            }
            Self::Items(_, bounds) => {
                let end = *bounds.get(number + 1)? as usize;
                Some(Unit { start: bounds[number] as usize, end, number })
            }
        }
    }

    fn ending_at(self, end: usize, number: usize) -> Option<Unit> {
        match self {
            Self::Lines(text) => {
                Some(last_frame(text, text[..end].rfind('\n').map_or(0, |at| at + 1), end, number))
            }
            Self::Items(..) => self.at(0, number),
        }
    }
}

/// What a terminal shows of a line that carriage returns have drawn over, as a progress bar does.
fn last_frame(text: &str, start: usize, end: usize, number: usize) -> Unit {
    let line = text[start..end].trim_end_matches('\r');
    Unit { start: start + line.rfind('\r').map_or(0, |at| at + 1), end: start + line.len(), number }
}
