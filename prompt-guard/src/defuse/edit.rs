//! The changes that make text inert.

use std::ops::Range;

pub(super) struct Edit {
    pub(super) range: Range<usize>,
    pub(super) change: Change,
}

pub(super) enum Change {
    /// Another spelling of the same character.
    Respell(&'static str),
    /// An address as code, which can be read and copied and is no link. It holds no backtick, `|` or white space.
    Code(String),
}

impl Edit {
    pub(super) fn respell(range: Range<usize>, spelling: &'static str) -> Self {
        Self { range, change: Change::Respell(spelling) }
    }
}

/// Of two edits that overlap, the later waits for the next round.
pub(super) fn apply(markdown: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| edit.range.start);
    let (mut out, mut copied) = (String::with_capacity(markdown.len() + 8 * edits.len()), 0);
    for Edit { range, change } in edits {
        if range.start < copied {
            continue;
        }
        out.push_str(&markdown[copied..range.start]);
        copied = range.end;
        // A backslash that escaped nothing must not come to escape what is written here.
        if ends_in_escape(&out) {
            out.push('\\');
        }
        match change {
            Change::Respell(spelling) => out.push_str(spelling),
            Change::Code(address) => {
                let space_if = |touches: bool| if touches { " " } else { "" };
                let (before, after) =
                    (space_if(out.ends_with('`')), space_if(markdown[copied..].starts_with('`')));
                out.extend([before, "`", &address, "`", after]);
            }
        }
    }
    out + &markdown[copied..]
}

/// Whether the next character would be escaped.
pub(super) fn ends_in_escape(text: &str) -> bool {
    (text.len() - text.trim_end_matches('\\').len()) % 2 == 1
}
