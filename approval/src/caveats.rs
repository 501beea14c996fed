//! What an approver has to know about a write beyond its call: a weaker grade, and that it has no undo.
//!
//! Both are written into fields that a proposal of format 1 has, so that release 0.1.0 reads and shows them too. A claim
//! checks them against its own catalogue, so a requester cannot leave them out.

use stanchion_action_catalog::{ActionInfo, Grade};

const NO_UNDO: &str = "This cannot be undone.";
const GRADES: [Grade; 3] = [Grade::Conditional, Grade::Checked, Grade::Unconditional];

fn label(grade: Grade) -> &'static str {
    match grade {
        Grade::Conditional => "conditional (the write itself fails in any other state)",
        Grade::Checked => "checked (read again just before the write, which can race)",
        Grade::Unconditional => "unconditional (written whatever the state is)",
    }
}

/// The expected state as it is signed. An action that release 0.1.0 could have had keeps its plain state.
pub(crate) fn graded(info: &ActionInfo, state: &str) -> String {
    match info.grade().filter(|_| !info.can_be_granted()) {
        Some(Grade::Unconditional) if state.is_empty() => label(Grade::Unconditional).into(),
        Some(grade) => format!("{}: {state}", label(grade)),
        None => state.into(),
    }
}

/// The grade and the target's own state, from a signed expected state.
pub(crate) fn split(signed: &str) -> (Grade, &str) {
    let state = |grade| match signed.strip_prefix(label(grade))? {
        "" => Some((grade, "")),
        rest => Some((grade, rest.strip_prefix(": ")?)),
    };
    GRADES.into_iter().find_map(state).unwrap_or((Grade::Conditional, signed))
}

pub(crate) fn described(info: &ActionInfo, description: String) -> String {
    match info.has_undo() {
        true => description,
        false if description.ends_with('.') => format!("{description} {NO_UNDO}"),
        false => format!("{description}. {NO_UNDO}"),
    }
}

pub(crate) fn are_stated(info: &ActionInfo, description: &str, signed_state: &str) -> bool {
    info.grade() == Some(split(signed_state).0) && (info.has_undo() || description.ends_with(NO_UNDO))
}
