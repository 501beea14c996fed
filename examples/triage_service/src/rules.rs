//! The second producer: what the service says when no model answers.

use serde_json::json;
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{ParseError, Triage};
use stanchion_redact::Redacted;

use crate::alert::Alert;

const MAX_QUOTED_CHARS: usize = 500;

/// Words to look for, in lower case; what they suggest; and what to do.
const RULES: &[(&str, &str, &str)] = &[
    ("oomkilled", "A container ran out of memory.", "Compare its memory use with its limit."),
    ("no space left", "A disk is full.", "Find out what fills it."),
    ("connection refused", "A dependency is down.", "Check the service that the line names."),
    ("timed out", "A dependency is slow.", "Check its latency, and recent changes to retries and timeouts."),
];

/// Takes logs that were redacted whole: a line that is picked out or cut may lose what marks it as a secret.
pub fn triage(alert: &Alert, logs: &Redacted<String>) -> Result<Triage<Builtin>, ParseError> {
    let matched = RULES.iter().find_map(|(words, cause, advice)| {
        let line = logs.lines().find(|line| line.to_ascii_lowercase().contains(words))?;
        Some((*cause, *advice, format!("A log line reads: {line:.MAX_QUOTED_CHARS$}"), 0.5))
    });
    let (cause, advice, reasoning, confidence) =
        matched.unwrap_or(("Unknown.", "Have a person look.", "No rule matches the logs.".into(), 0.0));
    Triage::from_value(&json!({
        "root_cause_hypothesis": cause,
        "recommended_action": advice,
        "reasoning": reasoning,
        "affected_services": [alert.service],
        "confidence": confidence,
        "alternatives": [],
    }))
}
