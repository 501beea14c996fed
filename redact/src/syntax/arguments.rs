//! The arguments of a command: on a shell's line, over continued lines, between NULs, or as the items of a list.

use std::ops::Range;

use super::margin::Margin;
use super::reader::Reader;
use super::value::string_on_line;
use super::word::Separator;
use crate::text::class::{DIGIT, is_blank, is_quote};
use crate::text::{Peek, lines};

#[derive(Clone)]
pub(crate) struct Argument {
    pub(crate) start: usize,
    pub(crate) content: Range<usize>,
    pub(crate) end: usize,
}

impl Argument {
    pub(crate) fn is_quoted(&self) -> bool {
        self.content.start > self.start
    }
}

/// The word or string at `start`.
pub(crate) fn argument(reader: &mut Reader<'_>, start: usize) -> Option<Argument> {
    let quoted = is_quote(reader.text.at(start)).then(|| string_on_line(reader, start)).flatten();
    let (content, end) = quoted.unwrap_or_else(|| {
        let end = reader.word_end(start, Separator::Blank);
        (start..end, end)
    });
    (end > start).then_some(Argument { start, content, end })
}

#[derive(Clone)]
pub(crate) struct Arguments {
    /// Where the first starts, and where the last one that was given ends.
    first: usize,
    at: usize,
}

impl Arguments {
    /// Those that follow the one at `first`, with its quotes.
    pub(crate) fn after(first: Range<usize>) -> Self {
        Self { first: first.start, at: first.end }
    }

    pub(crate) fn next(&mut self, reader: &mut Reader<'_>) -> Option<Argument> {
        let text = reader.text;
        let has_comma = text.at(self.at) == b',';
        let mut start = text.skip(self.at + usize::from(has_comma), |byte| is_blank(byte) || byte == 0);
        let is_continued = matches!(text.at(start), b'\\' | b'`' | b'^') && lines::ends_at(text, start + 1);
        if is_continued || lines::ends_at(text, start) {
            let margin = Margin::before(text.skip_back(self.first, 96, |byte| byte > b' '));
            let is_listed = has_comma && is_quote(text.at(self.first));
            let line = (is_continued || is_listed || margin.is_item(text))
                .then(|| reader.below(&margin, start))??;
            start = (is_continued || is_listed || line.is_item).then_some(line.content.start)?;
            // A flag's dash may have passed for a diff's sign.
            start = text.skip_back(start, (start - line.start).min(2), |byte| byte == b'-');
        }
        // A list of arguments may follow the program's name, and the kernel's audit log numbers each.
        let lead_end = match text.at(start) {
            b'[' if has_comma => start + 1,
            b'a' if text.at(DIGIT.end_within(text, start + 1, 3)) == b'=' => DIGIT.end(text, start + 1) + 1,
            _ => start,
        };
        start = if is_quote(text.at(lead_end)) { lead_end } else { start };
        let ends_command = b"|;&<>)]#".contains(&text.at(start))
            && (text.at(start + 1) <= b' ' || b"|&>,".contains(&text.at(start + 1)));
        let found = argument(reader, start).filter(|_| start > self.at && !ends_command)?;
        self.at = found.end;
        Some(found)
    }
}
