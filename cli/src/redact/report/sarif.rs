//! Findings as SARIF 2.1.0. Each result is written as it comes, so their number does not matter.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::terminal;
use crate::redact::event::{Event, Found, Skip};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Default)]
pub(super) struct Sarif {
    rules: BTreeSet<String>,
    /// How many findings each rule has had in the current file.
    counts: BTreeMap<String, u64>,
    file: String,
    notifications: Vec<String>,
}

impl Sarif {
    pub(super) fn start(out: &mut dyn Write) -> io::Result<Self> {
        write!(
            out,
            r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"columnKind":"unicodeCodePoints","results":["#
        )?;
        Ok(Self::default())
    }

    pub(super) fn note(&mut self, name: &str, event: &Event, out: &mut dyn Write) -> io::Result<()> {
        let (level, text) = match event {
            Event::Found(found) => return self.result(name, found, out),
            Event::Read { .. } => return Ok(()),
            Event::Skipped(Skip::Unread(reason)) => ("error", reason.as_str()),
            Event::Skipped(Skip::Excluded) => ("note", Skip::Excluded.reason()),
            Event::Skipped(skip) => ("warning", skip.reason()),
            Event::Warning(text) => ("warning", text.as_str()),
        };
        let locations = [json!({"physicalLocation": {"artifactLocation": {"uri": uri(name)}}})];
        let notification = json!({"level": level, "message": {"text": text}, "locations": locations});
        self.notifications.push(terminal::json(&notification));
        Ok(())
    }

    fn result(&mut self, name: &str, found: &Found, out: &mut dyn Write) -> io::Result<()> {
        let Found { rule, line, column, pointer } = found;
        let comma = if self.rules.is_empty() { "" } else { "," };
        self.rules.insert(rule.clone());
        if self.file != name {
            (self.file, self.counts) = (name.to_owned(), BTreeMap::new());
        }
        let (uri, count) = (uri(name), self.counts.entry(rule.clone()).or_default());
        *count += 1;
        // The secret is no part of this, so it cannot be used to test guesses. Nor is the line, which edits move.
        let digest = Sha256::digest(format!("{uri}\0{rule}\0{count}"));
        let fingerprint: String = digest.iter().take(16).map(|byte| format!("{byte:02x}")).collect();
        let region = json!({"startLine": line, "startColumn": column});
        let mut location = json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}});
        if let Some(pointer) = pointer {
            location["logicalLocations"] = json!([{"fullyQualifiedName": pointer, "kind": "value"}]);
        }
        let result = json!({
            "ruleId": rule,
            "level": "error",
            "message": {"text": format!("The rule {rule} found a value to mask.")},
            "locations": [location],
            "partialFingerprints": {"fileRuleOccurrence/v1": fingerprint},
        });
        write!(out, "{comma}\n{}", terminal::json(&result))
    }

    pub(super) fn finish(self, is_whole: bool, out: &mut dyn Write) -> io::Result<()> {
        let rules: Vec<Value> = self.rules.iter().map(|id| json!({"id": id})).collect();
        let tool =
            json!({"driver": {"name": "stanchion", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
        let (tool, notifications) = (terminal::json(&tool), self.notifications.join(",\n"));
        write!(out, "\n],\"tool\":{tool},\"invocations\":[{{\"executionSuccessful\":{is_whole},")?;
        writeln!(out, "\"toolExecutionNotifications\":[{notifications}]}}]}}]}}")
    }
}

fn uri(name: &str) -> String {
    let scheme = if name.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", utf8_percent_encode(name.trim_start_matches("./"), ESCAPED))
}
