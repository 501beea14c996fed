//! Breaks the punctuation that links and HTML cannot do without: `](`, `]:` and `<`.
//!
//! A reference needs a definition, so judging definitions covers references too, whichever comes first.

use std::ops::Range;

use super::edit::{Edit, ends_in_escape};
use super::hosts::Hosts;

/// Tags that stay. With no attributes they reach nothing, and they hide nothing.
const HARMLESS_TAGS: [&str; 9] = ["br", "b", "i", "em", "strong", "kbd", "sub", "sup", "code"];
/// Nothing that is looked for ahead or behind is further away, or else it is assumed to be there.
const REACH: usize = 256;

/// The edits for one stretch that is not code.
pub(super) fn links_and_html(
    markdown: &str,
    stretch: Range<usize>,
    hosts: &Hosts,
    last_closer: usize,
    edits: &mut Vec<Edit>,
) {
    for at in
        memchr::memchr2_iter(b'(', b'<', markdown[stretch.clone()].as_bytes()).map(|at| stretch.start + at)
    {
        let (before, after) = (&markdown[..at], &markdown[at + 1..]);
        if markdown.as_bytes()[at] == b'(' {
            if before.ends_with(']') && !leads_to_allowed(after, hosts) {
                edits.push(Edit::respell(at..at + 1, r"\("));
            }
        } else if may_be_html(before, after, at < last_closer) && !hosts.allows_angled(after) {
            edits.push(Edit::respell(at - usize::from(ends_in_escape(before))..at + 1, "&lt;"));
        }
    }
}

/// Takes the text after a `](`.
fn leads_to_allowed(after: &str, hosts: &Hosts) -> bool {
    let destination = after.trim_start_matches(' ');
    match destination.strip_prefix("\r\n").or(destination.strip_prefix('\n')) {
        // Anything else at the start of a line may be the mark of a quotation or a list.
        Some(next_line) => {
            let destination = next_line.trim_start_matches(' ');
            destination.starts_with("http") && hosts.allows_destination(destination)
        }
        None => !destination.starts_with(char::is_whitespace) && hosts.allows_destination(destination),
    }
}

fn may_be_html(before: &str, after: &str, closes_later: bool) -> bool {
    let near = &after[..after.floor_char_boundary(REACH)];
    let word = near.split(|c: char| c.is_ascii_whitespace() || c == '<').next().unwrap_or_default();
    let is_address =
        word.split_once('>').map_or(word.len() + 4 > REACH, |(inside, _)| inside.contains(['@', ':', '|']));
    let after_name =
        near.trim_start_matches('/').trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    let has_name = near.trim_start_matches('/').starts_with(|c: char| c.is_ascii_alphabetic());
    let ends_name = |c: char| c.is_whitespace() || matches!(c, '/' | '>');
    let is_tag = near.starts_with(['!', '?']) || has_name && after_name.chars().next().is_none_or(ends_name);
    // At the start of a line a tag begins a block of HTML, even if it is never closed.
    let follows_text =
        before.trim_end_matches([' ', '\t']).ends_with(|c: char| c.is_alphanumeric() || c == '|');
    let may_begin_line =
        !follows_text && before.chars().next_back().is_none_or(|c| c.is_whitespace() || ">:".contains(c));
    let is_live = is_address || is_tag && (closes_later || may_begin_line);
    is_live && !is_escaped(before) && !is_harmless(near, may_begin_line)
}

/// A bare address would swallow the backslash.
fn is_escaped(before: &str) -> bool {
    let word =
        before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..].rsplit([' ', '\n']).next();
    ends_in_escape(before) && word.is_some_and(|word| word.len() < REACH / 2 && !word.contains(['/', '.']))
}

fn is_harmless(after: &str, may_begin_line: bool) -> bool {
    after.split_once('>').is_some_and(|(tag, rest)| {
        let name = tag.strip_prefix('/').or(tag.strip_suffix('/')).unwrap_or(tag).trim_end_matches(' ');
        // Alone on its line, any tag begins a block of HTML.
        let is_alone = may_begin_line && rest.lines().next().unwrap_or_default().trim().is_empty();
        HARMLESS_TAGS.contains(&name) && !is_alone
    })
}

/// The edits for one stretch that is not a block of code. A definition is read before any span of code is.
pub(super) fn definitions(markdown: &str, stretch: Range<usize>, hosts: &Hosts, edits: &mut Vec<Edit>) {
    let mut may_be_label = false;
    for at in
        memchr::memchr2_iter(b'[', b']', markdown[stretch.clone()].as_bytes()).map(|at| stretch.start + at)
    {
        let (before, after) = (&markdown[..at], &markdown[at + 1..]);
        if markdown.as_bytes()[at] == b'[' {
            // Only the marks of lists, quotations and footnotes can stand before a definition.
            let last = before.trim_end_matches([' ', '\t']).chars().next_back();
            may_be_label =
                last.is_none_or(|c| "\n>-+*.):]".contains(c)) || may_be_label && ends_in_escape(before);
        } else if may_be_label
            && after.strip_prefix(':').is_some_and(|rest| may_define_a_refused_link(rest, hosts))
        {
            edits.push(Edit::respell(at + 1..at + 2, r"\:"));
        }
    }
}

fn may_define_a_refused_link(rest: &str, hosts: &Hosts) -> bool {
    let rest = rest.trim_start_matches([' ', '\t']);
    // The destination may be on the next line, behind the marks of a quotation.
    let destination = if rest.starts_with(['\r', '\n']) {
        rest.trim_start_matches([' ', '\t', '\r', '\n', '>'])
    } else {
        rest
    };
    let near = &destination[..destination.floor_char_boundary(REACH)];
    let (word, after_word) =
        near.split_at(near.find(|c: char| c.is_ascii_whitespace()).unwrap_or(near.len()));
    let ends_or_has_title =
        after_word.trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| "\r\n\"'(".contains(c));
    // Here a `)` ends nothing, so it is harmless only once the host has ended.
    let is_in_path = |at: usize| word.starts_with("http") && word[..at].matches('/').count() > 2;
    let is_allowed = || word.find(')').is_none_or(is_in_path) && hosts.allows_destination(destination);
    (ends_or_has_title || word.starts_with('<')) && !is_allowed()
}
