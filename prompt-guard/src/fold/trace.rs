//! Finds where a stack trace begins and ends, also behind a margin such as a time or a pod's name.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::source::{Source, Unit};
use super::vocabulary::{self, Sense};
use super::words::{Reader, Word};

/// A message may have this many lines before its frames begin.
const MESSAGE_LINES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Begins a trace.
    Opener,
    Frame,
    /// A frame of a trace whose error comes last.
    PythonFrame,
    /// A frame whose function is named on the line above.
    GoFrame,
    /// Ties a further trace to the one above.
    Cause,
}

/// What marks a line, what has to follow on it, and what the line then is. JSON spells a tab `\t`.
const CUES: [(&str, &[&str], Role); 21] = [
    ("Traceback (most recent call", &[""], Role::Opener),
    ("stack backtrace:", &[""], Role::Opener),
    ("Stack trace:", &[""], Role::Opener),
    ("goroutine ", &["]:"], Role::Opener),
    ("\tat ", &["(", ":"], Role::Frame),
    ("\\tat ", &["(", ":"], Role::Frame),
    ("  at ", &["(", ":"], Role::Frame),
    ("\tfrom ", &[".rb:"], Role::Frame),
    ("  from ", &[".rb:"], Role::Frame),
    ("#0 ", &["(", " in "], Role::Frame),
    ("  File \"", &[", line "], Role::PythonFrame),
    ("  File \\\"", &[", line "], Role::PythonFrame),
    ("\t/", &[".go:", ".s:"], Role::GoFrame),
    ("\\t/", &[".go:", ".s:"], Role::GoFrame),
    (".go:", &[" +0x"], Role::GoFrame),
    ("Caused by", &[":"], Role::Cause),
    ("Suppressed: ", &[""], Role::Cause),
    ("[cause]: ", &[""], Role::Cause),
    ("--- End of ", &["trace"], Role::Cause),
    ("During handling of the above exception", &[""], Role::Cause),
    ("The above exception was the direct cause", &[""], Role::Cause),
];

/// A margin is no longer than this, so no more of a line is searched.
const SEARCHED_BYTES: usize = 512;

static FINDER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| AhoCorasick::new(CUES.map(|cue| cue.0)).ok());

/// The line's role, and the offset at which its cue begins.
fn role(line: &str) -> Option<(Role, usize)> {
    let line = &line[..line.floor_char_boundary(SEARCHED_BYTES)];
    let found = FINDER.as_ref()?.find_iter(line).find(|found| {
        let (_, sequels, _) = CUES[found.pattern()];
        sequels.iter().any(|sequel| line[found.end()..].contains(sequel))
    })?;
    // A record that holds a whole trace in one string needs nothing of its neighbours.
    let is_inside_string = line[..found.start()].contains("\\n");
    (!is_inside_string).then_some((CUES[found.pattern()].2, found.start()))
}

pub(super) fn may_begin(line: &str) -> bool {
    role(line).is_some_and(|(role, _)| role != Role::Cause)
}

fn tells_of_trouble(source: Source<'_>, line: Unit) -> bool {
    let text = source.all().as_bytes();
    let tells = |word: Word| vocabulary::sense(&text[word.range()]) >= Sense::Trouble;
    Reader::new().fold(text, line.start..line.end, false, |told, word| told || tells(word))
}

/// The whole trace whose first cue is on `line`, and its last line. It begins no earlier than `floor`.
pub(super) fn around(source: Source<'_>, line: Unit, floor: usize) -> Option<(Unit, Unit)> {
    let cue = role(source.text(line))?;
    let above = std::iter::successors(source.before(line), |&line| source.before(line));
    let above: Vec<_> = above.take(MESSAGE_LINES).take_while(|line| line.start >= floor).collect();
    // The exception, and before it perhaps the line that the program logged with it.
    let mut message = above.iter().skip_while(|&&line| !tells_of_trouble(source, line));
    let first = match (message.next(), message.next()) {
        (Some(_), Some(&logged)) if cue.0 != Role::Opener && tells_of_trouble(source, logged) => logged,
        (Some(&exception), _) => exception,
        (None, _) => above.first().copied().filter(|_| cue.0 != Role::Opener).unwrap_or(line),
    };
    let mut tail = Tail { last: line, role: cue.0, column: cue.1, first_column: cue.1 };
    while let Some(longer) = tail.extend(source) {
        tail = longer;
    }
    Some((Unit { end: tail.last.end, ..first }, tail.last))
}

/// The end of a trace so far, with the role and the column of its latest cue.
#[derive(Clone, Copy)]
struct Tail {
    last: Unit,
    role: Role,
    column: usize,
    /// The column of its first cue. Rust indents the name of a function less than its place.
    first_column: usize,
}

impl Tail {
    fn extend(self, source: Source<'_>) -> Option<Self> {
        let below = std::iter::successors(source.after(self.last), |&line| source.after(line));
        for (skipped, line) in below.take(MESSAGE_LINES).enumerate() {
            let (text, cue) = (source.text(line), role(source.text(line)));
            if let Some((role, column)) = cue {
                return self.reaches(role, skipped).then_some(Self { last: line, role, column, ..self });
            }
            if skipped == 0 && [self.column, self.first_column].iter().any(|&column| goes_on_in(text, column))
            {
                return Some(Self { last: line, ..self });
            }
            if skipped == 0 && self.role == Role::PythonFrame {
                return Some(Self { last: line, role: Role::Frame, ..self });
            }
        }
        None
    }

    /// Whether a cue that comes after `skipped` other lines belongs to this trace.
    fn reaches(self, next: Role, skipped: usize) -> bool {
        match (self.role, next) {
            (Role::Cause, _) => true,
            (_, Role::Opener) => false,
            (Role::Opener, _) => true,
            (_, Role::Cause) | (Role::GoFrame, Role::GoFrame) => skipped <= 1,
            _ => skipped == 0,
        }
    }
}

/// Whether the line is indented from this column, or has a numbered frame there.
fn goes_on_in(line: &str, column: usize) -> bool {
    let rest = line.get(column..).unwrap_or_default();
    let is_numbered = rest.strip_prefix('#').is_some_and(|rest| rest.starts_with(char::is_numeric));
    is_numbered || ["\t", "\\t", "  "].iter().any(|indent| rest.starts_with(indent))
}

/// The lines of a trace, in the order in which to keep them: its last error, its first, the others, and then the
/// frames that are nearest to one.
pub(super) fn by_importance(source: Source<'_>, trace: Unit) -> Vec<Unit> {
    let mut lines: Vec<_> = source.lines(trace).collect();
    let is_heading = |line: Unit| match role(source.text(line)) {
        Some((role, _)) => role == Role::Cause,
        None => line.number == trace.number || tells_of_trouble(source, line),
    };
    let headings: Vec<_> = lines.iter().filter(|&&line| is_heading(line)).map(|line| line.number).collect();
    let rank = |line: &Unit| {
        let next = headings.partition_point(|&heading| heading < line.number);
        let nearest =
            headings[next.saturating_sub(1)..].iter().take(2).map(|at| at.abs_diff(line.number)).min();
        let is_outermost = [headings.first(), headings.last()].contains(&Some(&line.number));
        (nearest, !is_outermost, std::cmp::Reverse(line.number))
    };
    lines.sort_by_cached_key(rank);
    lines
}
