//! The words of the commit and of the pull request.

use stanchion_action_catalog::builtin::GitRevert;
use stanchion_approval::Proposal;

/// GitHub refuses a body of more than 65,536 characters.
const MAX_REASONING_CHARS: usize = 60_000;

pub(super) fn title(call: &GitRevert) -> String {
    format!("Revert {:.12}", call.commit)
}

pub(super) fn commit_message(call: &GitRevert, proposal: &Proposal) -> String {
    format!("{}\n\nThis reverts commit {}.\n\nStanchion-Claim: {}", title(call), call.commit, proposal.id())
}

/// The reasoning that was signed, which the gate has redacted already.
pub(super) fn body(call: &GitRevert, proposal: &Proposal) -> String {
    let confidence = proposal.confidence().map(|it| it.to_string()).unwrap_or_default();
    let sections = [
        ("Requested by", proposal.requester().to_owned()),
        ("Stated confidence", confidence),
        ("Evidence", proposal.evidence().join("\n")),
        ("Expected effect", proposal.expected_effect().to_owned()),
        ("Risks", proposal.risks().join("\n")),
        ("Recovery", proposal.recovery().to_owned()),
    ];
    let reasoning: String = sections
        .iter()
        .filter(|(_, text)| !text.trim().is_empty())
        .map(|(heading, text)| format!("\n### {heading}\n\n{}", as_code(text)))
        .collect();
    let (kept, notice) = cut(&reasoning);
    let (commit, head, claim) = (&call.commit, proposal.expected_state(), proposal.id());
    format!("This reverts {commit} on top of {head}, as approved in claim `{claim}`.\n{kept}{notice}")
}

/// What fits in a pull request, and a notice if that is not all.
fn cut(reasoning: &str) -> (&str, &str) {
    match reasoning.char_indices().nth(MAX_REASONING_CHARS) {
        Some((end, _)) => (&reasoning[..end], "\n\nThe rest is in the ledger.\n"),
        None => (reasoning, ""),
    }
}

/// A model wrote the text, so it must not mention anyone, close an issue or load an image.
/// An indented block has no closing marker for it to imitate.
fn as_code(text: &str) -> String {
    let mut block = String::new();
    for line in text.lines() {
        block.push_str("    ");
        for c in line.chars() {
            let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if reorders || (c.is_control() && c != '\t') {
                block.extend(c.escape_default());
            } else {
                block.push(c);
            }
        }
        block.push('\n');
    }
    block
}

#[cfg(test)]
mod tests {
    #[test]
    fn reasoning_is_cut_one_character_past_the_limit() {
        let longest = "é".repeat(60_000);
        assert_eq!(super::cut(&longest), (&*longest, ""));
        assert_eq!(super::cut(&format!("{longest}é")), (&*longest, "\n\nThe rest is in the ledger.\n"));
    }

    #[test]
    fn no_line_ending_leaves_the_block() {
        assert_eq!(
            super::as_code("a\r@b\r\n```\n\nc\u{202e}"),
            "    a\\r@b\n    ```\n    \n    c\\u{202e}\n"
        );
    }
}
