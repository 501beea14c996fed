//! Defuses one block, which begins where a document could.

use std::borrow::Cow;

use super::code::Code;
use super::edit::{self, Change, Edit};
use super::hosts::Hosts;
use super::{prose, syntax};

/// An edit can change what is code, and so call for more. Real text needs one round, and a second to check it.
const MAX_ROUNDS: usize = 6;

pub(super) fn defuse<'a>(block: &'a str, hosts: &Hosts) -> Cow<'a, str> {
    let mut markdown = Cow::Borrowed(block);
    for _ in 0..MAX_ROUNDS {
        let edits = next_edits(&markdown, hosts);
        if edits.is_empty() {
            return markdown;
        }
        markdown = Cow::Owned(edit::apply(&markdown, edits));
    }
    Cow::Owned(as_code(block))
}

fn next_edits(markdown: &str, hosts: &Hosts) -> Vec<Edit> {
    // What is harmless even as text is harmless however its code is read.
    let without_code = edits(markdown, &Code::default(), hosts);
    if without_code.is_empty() || !markdown.contains(['`', '~', '\t']) && !markdown.contains("    ") {
        return without_code;
    }
    let mut code = Code::of(markdown);
    let spans = std::mem::take(&mut code.spans);
    if edits(markdown, &code, hosts).is_empty() {
        return Vec::new();
    }
    code.spans = spans;
    code.drop_doubtful_spans(markdown);
    // From here on safety rests on spans of code, and a stray backtick could pair up with one of theirs.
    let mut edits = edits(markdown, &code, hosts);
    let adds_spans = edits.iter().any(|edit| matches!(edit.change, Change::Code(_)));
    if adds_spans || !code.spans.is_empty() {
        edits.extend(stray_backticks(markdown, &code, adds_spans));
    }
    edits
}

fn edits(markdown: &str, code: &Code, hosts: &Hosts) -> Vec<Edit> {
    let (mut edits, last_closer) = (Vec::new(), markdown.rfind('>').unwrap_or(0));
    for stretch in code.rest(markdown.len()) {
        syntax::links_and_html(markdown, stretch.clone(), hosts, last_closer, &mut edits);
        prose::addresses_and_mentions(markdown, stretch, hosts, &mut edits);
    }
    for stretch in (Code { blocks: code.blocks.clone(), spans: Vec::new() }).rest(markdown.len()) {
        syntax::definitions(markdown, stretch, hosts, &mut edits);
    }
    edits
}

fn stray_backticks(markdown: &str, code: &Code, escaped_too: bool) -> Vec<Edit> {
    let stretches = code.rest(markdown.len()).into_iter();
    let backticks = stretches
        .flat_map(|range| markdown[range.clone()].match_indices('`').map(move |(at, _)| range.start + at));
    let respell = |at: usize| {
        let is_escaped = edit::ends_in_escape(&markdown[..at]);
        (escaped_too || !is_escaped).then(|| Edit::respell(at - usize::from(is_escaped)..at + 1, "&#96;"))
    };
    backticks.filter_map(respell).collect()
}

/// The last resort, for a block that was built so that each edit calls for another.
pub(super) fn as_code(block: &str) -> String {
    let longest = block.split(|c| c != '~').map(str::len).max().unwrap_or(0);
    let fence = "~".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}\n\n", block.trim_end())
}
