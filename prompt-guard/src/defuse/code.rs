//! Asks the parser where code is. Code is trusted only where CommonMark and GitHub's dialect agree on it.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

const DIALECTS: [Options; 2] = [Options::empty(), Options::ENABLE_TABLES.union(Options::ENABLE_FOOTNOTES)];
/// Some renderers give up on a longer run of backticks.
const MAX_BACKTICKS: usize = 32;

/// The code in a block, in order.
#[derive(Default)]
pub(super) struct Code {
    pub(super) blocks: Vec<Range<usize>>,
    pub(super) spans: Vec<Range<usize>>,
}

impl Code {
    pub(super) fn of(markdown: &str) -> Self {
        let markdown = without_html(markdown);
        let [mut agreed, other] = DIALECTS.map(|dialect| {
            let mut code = Self::default();
            for (event, range) in Parser::new_ext(&markdown, dialect).into_offset_iter() {
                match event {
                    Event::Start(Tag::CodeBlock(_)) => code.blocks.push(range),
                    Event::Code(_) => code.spans.push(range),
                    _ => {}
                }
            }
            code
        });
        let is_among = |range: &Range<usize>, others: &[Range<usize>]| {
            others.binary_search_by_key(&(range.start, range.end), |other| (other.start, other.end)).is_ok()
        };
        let above = |block: &Range<usize>| markdown[..block.start].rsplit('\n').nth(1).unwrap_or_default();
        // markdown-it lets a quotation go on at a `>` however far it is indented.
        let may_be_quoted = |block: &Range<usize>| {
            markdown[block.clone()].trim_start().starts_with('>') && !above(block).trim_ascii().is_empty()
        };
        // An indented line is code after a heading's underline, and text after a line that only looks like one.
        let may_go_on = |block: &Range<usize>| {
            fence(&markdown[block.clone()]).is_none() && above(block).trim_ascii_end().ends_with(['-', '='])
        };
        agreed
            .blocks
            .retain(|block| is_among(block, &other.blocks) && !may_be_quoted(block) && !may_go_on(block));
        agreed.spans.retain(|span| is_among(span, &other.spans));
        agreed
    }

    /// Drops the spans that a renderer might end elsewhere, as it divides lines and cells a little differently.
    pub(super) fn drop_doubtful_spans(&mut self, markdown: &str) {
        let may_have_table = markdown.lines().any(|line| {
            line.contains('-') && line.contains([':', '|']) && line.chars().all(|c| "-:|> \t".contains(c))
        });
        let may_have_footnote = markdown.contains("[^");
        let goes_on_in_prose = |line: &str| line.trim_start_matches([' ', '>']).starts_with(begins_no_block);
        self.spans.retain(|span| {
            let text = &markdown[span.clone()];
            let crosses_cells = may_have_table && text.replace(r"\\|", "|").replace(r"\|", "").contains('|');
            let crosses_blocks = text.lines().skip(1).any(|line| may_have_table || !goes_on_in_prose(line));
            let may_end_label = may_have_footnote && text.contains("]:");
            !crosses_cells
                && !may_end_label
                && !crosses_blocks
                && text.len() - text.trim_start_matches('`').len() <= MAX_BACKTICKS
        });
    }

    /// The stretches of a text of `len` bytes that are not code.
    pub(super) fn rest(&self, len: usize) -> Vec<Range<usize>> {
        let mut code: Vec<_> =
            self.blocks.iter().chain(&self.spans).cloned().chain(std::iter::once(len..len)).collect();
        code.sort_by_key(|range| range.start);
        let mut start = 0;
        let before = |code: Range<usize>| std::mem::replace(&mut start, code.end)..code.start;
        code.into_iter().map(before).filter(|range| !range.is_empty()).collect()
    }
}

fn begins_no_block(c: char) -> bool {
    c.is_alphabetic() || "'\"(&/".contains(c)
}

/// No HTML will be left, so the parser is shown none. Offsets stay as they are.
fn without_html(markdown: &str) -> String {
    markdown.replace('<', "%")
}

/// What the text after a block is read as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    /// A new document.
    Closed,
    /// Code, until a line with at least so many of this character.
    InFence(char, usize),
    /// It depends: an indented line would go on with a list.
    Open,
    /// Code in one dialect, and text in the other.
    Disputed,
}

impl Ending {
    /// Adds an indented line, and sees what the parser makes of it.
    pub(super) fn of(markdown: &str) -> Self {
        let is_prose =
            |line: &str| line.is_empty() || line.starts_with(|c: char| c.is_alphabetic() || c == '#');
        if markdown.lines().all(is_prose) && markdown.lines().next_back() == Some("") {
            return Self::Closed;
        }
        // Deeper than the content of any item of an outermost list.
        let probed = format!("{}{:24}probe\n", without_html(markdown), "");
        let [first, second] = DIALECTS.map(|dialect| {
            let (mut depth, mut ending) = (0, Self::Open);
            for (event, range) in Parser::new_ext(&probed, dialect).into_offset_iter() {
                match &event {
                    Event::Start(tag) if depth == 0 => ending = Self::in_block(tag, &probed[range]),
                    _ => {}
                }
                depth +=
                    i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
            }
            ending
        });
        match (first, second) {
            _ if first == second => first,
            (Self::InFence(..), _) | (_, Self::InFence(..)) => Self::Disputed,
            _ => Self::Open,
        }
    }

    fn in_block(tag: &Tag<'_>, text: &str) -> Self {
        match tag {
            Tag::CodeBlock(CodeBlockKind::Indented) => Self::Closed,
            Tag::CodeBlock(_) => {
                fence(text.trim_start()).map_or(Self::Open, |(mark, len, _)| Self::InFence(mark, len))
            }
            _ => Self::Open,
        }
    }
}

/// The character and length of the fence that `line` begins with, and the rest of the line.
pub(super) fn fence(line: &str) -> Option<(char, usize, &str)> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    Some((mark, line.len() - rest.len(), rest)).filter(|&(_, len, _)| len >= 3)
}
