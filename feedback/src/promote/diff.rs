//! What a candidate changes, for the approver.

use std::time::Duration;

use similar::TextDiff;
use stanchion_redact::Redactor;

/// Past this the diff is still complete, only longer than it need be.
const TIMEOUT: Duration = Duration::from_secs(1);

const MASKED: &str =
    "The artifact holds secrets, which are masked below. A change inside a mask does not show.";

/// One item a line, because the gate shows each piece of evidence on a line of its own.
pub(super) fn lines(before: &str, after: &str) -> Vec<String> {
    // Each side is redacted whole: cut into hunks and lines, a private key would no longer be recognised.
    let redactor = Redactor::default();
    let (old, new) = (redactor.redact(before), redactor.redact(after));
    let diff = TextDiff::configure().timeout(TIMEOUT).diff_lines(&*old, &*new);
    let mut lines = Vec::from_iter((old != before || new != after).then(|| MASKED.to_owned()));
    for hunk in diff.unified_diff().iter_hunks() {
        lines.push(format!("From line {}:", hunk.ops().first().map_or(0, |op| op.old_range().start) + 1));
        let changes = hunk.iter_changes();
        lines.extend(
            changes.map(|change| format!("{} {}", change.tag(), change.value().trim_end_matches('\n'))),
        );
    }
    lines
}
