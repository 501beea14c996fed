use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::InvalidValue;

const RULE: &str = "a real date and time in UTC, such as 2026-03-01T14:02:00Z";
const PATTERN: &str = "^(19[7-9][0-9]|[2-9][0-9]{3})-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])\
                       T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\\.[0-9]{1,9})?(Z|\\+00:00)$";
/// The last moment of the year 9999, where RFC 3339 ends.
const LATEST: Duration = Duration::new(253_402_300_799, 999_999_999);

/// Reads a duration as settings, plans and flags write it: `90s`, `30m`, `1h 30m`.
///
/// ```
/// use stanchion_action_catalog::parse_duration;
///
/// assert_eq!(parse_duration("1m 30s").map(|it| it.as_secs()), Ok(90));
/// assert!(parse_duration("30").is_err() && parse_duration("30M").is_err());
/// ```
pub fn parse_duration(text: &str) -> Result<Duration, InvalidValue> {
    // To `humantime`, `30M` is thirty months.
    let duration = humantime::parse_duration(text).ok().filter(|_| !text.contains('M'));
    duration.ok_or(InvalidValue::expected("a duration with its unit (s, m or h), such as 90s, 30m or 6h"))
}

/// A moment from 1970 to 9999, written as RFC 3339 in UTC. Conversions and arithmetic stop at those ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Timestamp(Duration);

impl Timestamp {
    /// The moment that is `span` later.
    #[must_use]
    pub fn saturating_add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(span).min(LATEST))
    }

    /// The moment that is `span` earlier.
    #[must_use]
    pub fn saturating_sub(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(span))
    }

    /// The time since `earlier`, or zero if that is in fact later.
    pub fn saturating_duration_since(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        Self(time.duration_since(UNIX_EPOCH).unwrap_or_default().min(LATEST))
    }
}

impl From<Timestamp> for SystemTime {
    fn from(time: Timestamp) -> Self {
        UNIX_EPOCH + time.0
    }
}

impl FromStr for Timestamp {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        humantime::parse_rfc3339(text).map(Self::from).map_err(|_| InvalidValue::expected(RULE))
    }
}

impl TryFrom<String> for Timestamp {
    type Error = InvalidValue;

    fn try_from(text: String) -> Result<Self, InvalidValue> {
        text.parse()
    }
}

impl From<Timestamp> for String {
    fn from(time: Timestamp) -> Self {
        time.to_string()
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339((*self).into()).fmt(f)
    }
}

impl fmt::Debug for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl JsonSchema for Timestamp {
    fn schema_name() -> Cow<'static, str> {
        "Timestamp".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": PATTERN, "x-rule": RULE})
    }
}

/// A span of time. `start` is not after `end`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Ends")]
pub struct Window {
    start: Timestamp,
    end: Timestamp,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-rule" = "a span whose start is not after its end"))]
struct Ends {
    start: Timestamp,
    end: Timestamp,
}

impl TryFrom<Ends> for Window {
    type Error = InvalidValue;

    fn try_from(ends: Ends) -> Result<Self, InvalidValue> {
        Self::new(ends.start, ends.end)
    }
}

impl Window {
    pub(crate) const ALL: Self = Self { start: Timestamp(Duration::ZERO), end: Timestamp(LATEST) };

    /// Refuses a start after the end.
    pub fn new(start: impl Into<Timestamp>, end: impl Into<Timestamp>) -> Result<Self, InvalidValue> {
        let (start, end) = (start.into(), end.into());
        (start <= end)
            .then_some(Self { start, end })
            .ok_or(InvalidValue::expected("a start not after the end"))
    }

    /// The `length` of time that leads up to `end`.
    pub fn ending_at(end: impl Into<Timestamp>, length: Duration) -> Self {
        let end = end.into();
        Self { start: end.saturating_sub(length), end }
    }

    /// Its end moved up to `now`, and its start only as far as `longest` demands.
    pub(crate) fn stretched_to(self, now: Timestamp, longest: Duration) -> Self {
        let end = self.end.max(now);
        Self { start: self.start.max(end.saturating_sub(longest)), end }
    }

    /// Its first moment.
    pub fn start(self) -> Timestamp {
        self.start
    }

    /// Its last moment.
    pub fn end(self) -> Timestamp {
        self.end
    }

    /// How long it is.
    pub fn length(self) -> Duration {
        self.end.saturating_duration_since(self.start)
    }

    /// Whether `time` is in it, either end included.
    pub fn contains(self, time: Timestamp) -> bool {
        (self.start..=self.end).contains(&time)
    }

    /// Whether all of `other` is in it.
    pub fn covers(self, other: Self) -> bool {
        self.contains(other.start) && self.contains(other.end)
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.start, self.end)
    }
}
