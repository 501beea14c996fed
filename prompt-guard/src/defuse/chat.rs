//! Mentions that a chat would find in what Markdown takes for code.
//!
//! Slack and Discord know no code but that between backticks, and three of those end a block wherever they stand. So
//! `@everyone` is live in an indented block, in a block between tildes, and in one that is never closed.

use std::borrow::Cow;

const FENCE: &str = "```";
/// What follows the `<` of a mention in Slack or Discord, and the look-alike of its first character.
const BRACKETED: [(&str, &str); 6] = [
    ("@", "＠"),
    ("!channel", "！"),
    ("!here", "！"),
    ("!everyone", "！"),
    ("!group", "！"),
    ("!subteam", "！"),
];
/// Discord finds these inside a word too.
pub(super) const BROADCASTS: [&str; 2] = ["everyone", "here"];

/// A chat's server may look for these in the raw text, so they change in any code.
pub(super) fn without_bracketed_mentions(line: Cow<'_, str>) -> Cow<'_, str> {
    if !line.contains("<@") && !line.contains("<!") {
        return line;
    }
    let respell = |rest: &str| {
        let id = rest.trim_start_matches(['@', '!', '&']);
        let is_id = id.starts_with(|c: char| c.is_ascii_alphanumeric());
        match BRACKETED.iter().find(|(start, _)| is_id && rest.starts_with(start)) {
            Some((_, look_alike)) => format!("<{look_alike}{}", &rest[1..]),
            None => format!("<{rest}"),
        }
    };
    let mut parts = line.split('<');
    Cow::Owned(parts.next().map(str::to_owned).into_iter().chain(parts.map(respell)).collect())
}

/// Where a chat stands in the answer. All output passes through it, in whole lines.
#[derive(Clone, Copy, Default)]
pub(super) enum Chat {
    #[default]
    InText,
    InCode {
        has_broadcast: bool,
    },
}

impl Chat {
    pub(super) fn write(&mut self, markdown: &str, out: &mut String) {
        for (index, part) in markdown.split(FENCE).enumerate() {
            if index > 0 {
                out.push_str(FENCE);
                *self = match self {
                    Self::InText => Self::InCode { has_broadcast: false },
                    Self::InCode { .. } => Self::InText,
                };
            }
            let as_text =
                |out: &mut String| part.split_inclusive('\n').for_each(|line| write_line(line, out));
            match self {
                Self::InText => as_text(out),
                Self::InCode { has_broadcast } => {
                    let mut unclosed = String::new();
                    as_text(&mut unclosed);
                    *has_broadcast |= unclosed != part;
                    out.push_str(part);
                }
            }
        }
    }

    /// Closes a block that would otherwise be text with a broadcast in it.
    pub(super) fn finish(self, out: &mut String) {
        if matches!(self, Self::InCode { has_broadcast: true }) {
            out.extend(["\n", FENCE, "\n"]);
        }
    }
}

fn write_line(mut line: &str, out: &mut String) {
    while !line.is_empty() {
        let (text, rest) = line.split_at(line.find('`').unwrap_or(line.len()));
        let mut copied = 0;
        for at in broadcasts(text) {
            out.extend([&text[copied..at], "＠"]);
            copied = at + 1;
        }
        let (ticks, after) = rest.split_at(rest.len() - rest.trim_start_matches('`').len());
        let code_len = ticks.len() + after.find(ticks).map_or(0, |len| len + ticks.len());
        out.extend([&text[copied..], &rest[..code_len]]);
        line = &rest[code_len..];
    }
}

/// The offset of the `@` of each mention that would wake a whole channel.
fn broadcasts(text: &str) -> impl Iterator<Item = usize> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices('@').map(|(at, _)| at).filter(move |&at| {
        let name = &text[at + 1..];
        let is_channel = name.strip_prefix("channel").is_some_and(|rest| !rest.starts_with(is_in_word));
        BROADCASTS.iter().any(|all| name.starts_with(all))
            || is_channel && !text[..at].ends_with(char::is_alphanumeric)
    })
}
