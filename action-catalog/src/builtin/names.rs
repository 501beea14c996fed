//! None of these can begin with `-`, `.` or `/`, or hold `..`, a space or a character special to a shell.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::InvalidValue;

/// A string type. `valid` decides; `pattern` says the same to a model, and a test holds the two together.
macro_rules! name {
    ($(#[$doc:meta])* $name:ident, max: $max:literal, valid: $valid:expr, pattern: $pattern:expr, rule: $rule:expr) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            /// The text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = InvalidValue;

            fn try_from(text: String) -> Result<Self, InvalidValue> {
                (text.len() <= $max && $valid(&text)).then_some(Self(text)).ok_or(InvalidValue::expected($rule))
            }
        }

        impl FromStr for $name {
            type Err = InvalidValue;

            fn from_str(text: &str) -> Result<Self, InvalidValue> {
                text.to_owned().try_into()
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn schema_id() -> Cow<'static, str> {
                concat!(module_path!(), "::", stringify!($name)).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"type": "string", "maxLength": $max, "pattern": $pattern, "x-rule": $rule})
            }
        }
    };
}

const LABEL: &str = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$";
const LABEL_RULE: &str = "1 to 63 of a-z, 0-9 and '-', beginning and ending with a letter or digit";
const SUBDOMAIN: &str = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";
const SUBDOMAIN_RULE: &str =
    "1 to 253 of a-z, 0-9, '-' and '.', each part between dots beginning and ending with a letter or digit";
const WORD: &str = r"^[A-Za-z0-9_][A-Za-z0-9_-]*(\.[A-Za-z0-9_-]+)*$";
const WORD_RULE: &str = "1 to 253 of letters, digits, '_', '-' and inner single dots, not beginning with '-'";

fn is_label(text: &str) -> bool {
    let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    !text.is_empty() && !text.starts_with('-') && !text.ends_with('-') && text.bytes().all(allowed)
}

/// Kubernetes limits the whole name only, and not each part as DNS does.
fn is_subdomain(text: &str) -> bool {
    text.split('.').all(is_label)
}

fn is_word(text: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    !text.starts_with('-') && text.split('.').all(|part| !part.is_empty() && part.bytes().all(allowed))
}

fn is_metric(text: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':');
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.split('.').all(|part| !part.is_empty() && part.bytes().all(allowed))
}

/// `name.git` is a second spelling of `name`, and would be a second target.
fn is_repository(text: &str) -> bool {
    text.split_once('/').is_some_and(|(owner, name)| is_word(owner) && is_word(name))
        && !text.to_ascii_lowercase().ends_with(".git")
}

fn is_branch(text: &str) -> bool {
    text != "HEAD"
        && !text.starts_with("refs/")
        && text.split('/').all(|part| is_word(part) && !part.ends_with(".lock"))
}

fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

name! {
    /// A Kubernetes namespace: an RFC 1123 label.
    Namespace, max: 63, valid: is_label, pattern: LABEL, rule: LABEL_RULE
}

name! {
    /// A container in a pod: an RFC 1123 label.
    ContainerName, max: 63, valid: is_label, pattern: LABEL, rule: LABEL_RULE
}

name! {
    /// A Kubernetes object, such as a pod or a Deployment: an RFC 1123 subdomain.
    ObjectName, max: 253, valid: is_subdomain, pattern: SUBDOMAIN, rule: SUBDOMAIN_RULE
}

name! {
    /// One running instance of a service. Lowercase like a host name, so that it has one spelling.
    Instance, max: 253, valid: is_subdomain, pattern: SUBDOMAIN, rule: SUBDOMAIN_RULE
}

name! {
    /// A configuration key, such as `retry.max_attempts`.
    ConfigKey, max: 253, valid: is_word, pattern: WORD, rule: WORD_RULE
}

name! {
    /// A configuration value of one word, such as `3`, `0.5`, `250ms` or `true`.
    ConfigValue, max: 253, valid: is_word, pattern: WORD, rule: WORD_RULE
}

name! {
    /// The name of one metric, Prometheus or OpenTelemetry style. Never a query.
    MetricName, max: 253, valid: is_metric, pattern: r"^[A-Za-z_][A-Za-z0-9_:]*(\.[A-Za-z0-9_:]+)*$",
    rule: "a metric's name, not a query: 1 to 253 of letters, digits, '_', ':' and inner single dots, \
           beginning with a letter or '_'"
}

name! {
    /// A repository on a Git host, as `owner/name`. Never a URL.
    Repository, max: 140, valid: is_repository,
    pattern: r"^[A-Za-z0-9_][A-Za-z0-9_-]*(\.[A-Za-z0-9_-]+)*/[A-Za-z0-9_][A-Za-z0-9_-]*(\.[A-Za-z0-9_-]+)*$",
    rule: "owner/name without '.git', at most 140 of letters, digits, '_', '-' and inner single dots, \
           neither part beginning with '-'"
}

name! {
    /// A Git branch by its short name, such as `main` or `release/2.8`.
    Branch, max: 200, valid: is_branch,
    pattern: r"^[A-Za-z0-9_][A-Za-z0-9_-]*(\.[A-Za-z0-9_-]+)*(/[A-Za-z0-9_][A-Za-z0-9_-]*(\.[A-Za-z0-9_-]+)*)*$",
    rule: "a branch's short name, not HEAD or refs/...: at most 200 of letters, digits, '_', '-' and inner \
           single dots or slashes, no part beginning with '-' or ending in '.lock'"
}

name! {
    /// A full Git commit id, SHA-1 or SHA-256. An abbreviation could come to mean another commit.
    CommitId, max: 64, valid: is_commit, pattern: "^[0-9a-f]{40}([0-9a-f]{24})?$",
    rule: "a full commit id: 40 or 64 lowercase hexadecimal digits"
}

impl ObjectName {
    pub(super) fn is_label(&self) -> bool {
        self.0.len() <= 63 && is_label(&self.0)
    }
}
