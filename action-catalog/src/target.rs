use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::InvalidValue;

/// What an action reads or changes, as a path such as `kubernetes/shop/deployment/checkout`.
///
/// In a segment, every byte but letters, digits and `-_.:@+` is percent-encoded. So an argument cannot add a
/// segment or a wildcard, and a target is safe to print.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Target(String);

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b':' | b'@' | b'+')
}

fn is_encoded(byte: u8) -> bool {
    is_plain(byte) || matches!(byte, b'%' | b'/')
}

impl Target {
    /// Joins segments, the widest first.
    pub fn new<S: AsRef<str>>(segments: impl IntoIterator<Item = S>) -> Self {
        let mut target = Self::with_room();
        for (index, segment) in segments.into_iter().enumerate() {
            target.append(index > 0, segment.as_ref());
        }
        target
    }

    pub(crate) fn with_room() -> Self {
        Self(String::with_capacity(64))
    }

    /// Adds a segment to a target that has no empty one.
    pub(crate) fn push(&mut self, segment: &str) {
        self.append(!self.0.is_empty(), segment);
    }

    fn append(&mut self, follows: bool, segment: &str) {
        let path = &mut self.0;
        if follows {
            path.push('/');
        }
        for byte in segment.bytes() {
            if is_plain(byte) { path.push(byte.into()) } else { path.push_str(&format!("%{byte:02X}")) }
        }
    }

    /// The path.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Target {
    type Error = InvalidValue;

    fn try_from(path: String) -> Result<Self, InvalidValue> {
        let rule = InvalidValue::expected("a target made of letters, digits and -_.:@+%/");
        path.bytes().all(is_encoded).then_some(Self(path)).ok_or(rule)
    }
}

impl FromStr for Target {
    type Err = InvalidValue;

    fn from_str(path: &str) -> Result<Self, InvalidValue> {
        path.to_owned().try_into()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A set of targets, such as `kubernetes/shop/**` or `config/checkout-canary-*`.
///
/// A segment that ends in `*` matches any one segment with that beginning. A last segment `**` matches
/// whatever is left, or nothing.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct TargetPattern(String);

impl TargetPattern {
    /// Whether `target` is in the set.
    pub fn matches(&self, target: &Target) -> bool {
        let mut segments = target.0.as_bytes().split(|&byte| byte == b'/');
        for wanted in self.0.as_bytes().split(|&byte| byte == b'/') {
            match (wanted, segments.next()) {
                (b"**", _) => return true,
                ([prefix @ .., b'*'], Some(segment)) if segment.starts_with(prefix) => {}
                (_, Some(segment)) if segment == wanted => {}
                _ => return false,
            }
        }
        segments.next().is_none()
    }

    /// The pattern as written.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The set of just this target.
impl From<Target> for TargetPattern {
    fn from(target: Target) -> Self {
        Self(target.0)
    }
}

impl TryFrom<String> for TargetPattern {
    type Error = InvalidValue;

    fn try_from(pattern: String) -> Result<Self, InvalidValue> {
        let is_segment = |segment: &str| {
            !segment.is_empty() && segment.strip_suffix('*').unwrap_or(segment).bytes().all(is_encoded)
        };
        let valid =
            pattern == "**" || pattern.strip_suffix("/**").unwrap_or(&pattern).split('/').all(is_segment);
        valid.then_some(Self(pattern)).ok_or(InvalidValue::expected(
            "a target pattern such as kubernetes/shop/**, with `*` only at the end of a segment and `**` only last",
        ))
    }
}

impl FromStr for TargetPattern {
    type Err = InvalidValue;

    fn from_str(pattern: &str) -> Result<Self, InvalidValue> {
        pattern.to_owned().try_into()
    }
}

impl fmt::Display for TargetPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
