//! Redacts the fields of a `tracing` event or span while it is still known where each value ends.

use std::error::Error;
use std::fmt::{self, Write};

use serde_json::Value;
use tracing_core::field::{Field, Visit};
use tracing_subscriber::field::RecordFields;
use tracing_subscriber::fmt::FormatFields;
use tracing_subscriber::fmt::format::Writer;

use crate::redactor::Redactor;
use crate::text::masks::MASK;

/// A field formatter for `tracing-subscriber`. Needs the `tracing` feature.
///
/// The fields are redacted as one JSON object would be, so a value under a sensitive name is masked whole. A writer
/// cannot do that for `password = %"two words"`, which it sees as `password=two words`.
///
/// ```
/// use stanchion_redact::{Redactor, TracingFields};
///
/// tracing_subscriber::fmt().fmt_fields(TracingFields::new(Redactor::default())).init();
/// tracing::info!(password = %"two words", "signing in"); // signing in password=[REDACTED]
/// ```
#[derive(Clone, Debug, Default)]
pub struct TracingFields {
    redactor: Redactor,
}

impl TracingFields {
    /// Formats fields as `name=value`, redacted by `redactor`.
    pub fn new(redactor: Redactor) -> Self {
        Self { redactor }
    }
}

impl<'writer> FormatFields<'writer> for TracingFields {
    fn format_fields<R: RecordFields>(&self, mut out: Writer<'writer>, fields: R) -> fmt::Result {
        let mut recorded = Recorded::default();
        fields.record(&mut recorded);
        let (mut rest, mut separator) = (recorded.0.as_mut_slice(), "");
        while !rest.is_empty() {
            // A name can stand twice in an event, but not in an object.
            let repeated = (1..rest.len()).find(|&at| rest[..at].iter().any(|it| it.name == rest[at].name));
            let distinct;
            (distinct, rest) = rest.split_at_mut(repeated.unwrap_or(rest.len()));
            let mut object = distinct.iter_mut().map(|field| (field.name, field.value.take())).collect();
            self.redactor.redact_value(&mut object);
            for field in distinct {
                out.write_str(std::mem::replace(&mut separator, " "))?;
                field.write(object.get(field.name), &mut out)?;
            }
        }
        Ok(())
    }
}

struct Entry {
    name: &'static str,
    value: Value,
    is_quoted: bool,
}

impl Entry {
    /// There is no value under its name if the name itself was masked.
    fn write(&self, redacted: Option<&Value>, out: &mut impl Write) -> fmt::Result {
        let Some(value) = redacted else { return out.write_str(MASK) };
        if self.name != "message" {
            write!(out, "{}=", self.name)?;
        }
        match value {
            Value::String(text) if self.is_quoted => write!(out, "{text:?}"),
            // A value must not drive the terminal, or pass for a line of the log.
            Value::String(text) => text.chars().try_for_each(|c| match c.is_control() {
                true => write!(out, "{}", c.escape_default()),
                false => out.write_char(c),
            }),
            other => write!(out, "{other}"),
        }
    }
}

#[derive(Default)]
struct Recorded(Vec<Entry>);

impl Recorded {
    fn push(&mut self, field: &Field, value: impl Into<Value>, is_quoted: bool) {
        let name = field.name().trim_start_matches("r#");
        // The bridge from `log` passes a record's origin in these, and the event's formatter prints it.
        if !["log.target", "log.module_path", "log.file", "log.line"].contains(&name) {
            self.0.push(Entry { name, value: value.into(), is_quoted });
        }
    }
}

impl Visit for Recorded {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let mut text = String::new();
        // Unlike `format!`, this does not panic if the value's `Debug` fails.
        let _ = write!(text, "{value:?}");
        self.push(field, text, false);
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.push(field, value, field.name() != "message");
    }

    fn record_bytes(&mut self, field: &Field, value: &[u8]) {
        self.push(field, String::from_utf8_lossy(value), true);
    }

    fn record_error(&mut self, field: &Field, error: &(dyn Error + 'static)) {
        let causes = std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string);
        self.push(field, causes.collect::<Vec<_>>().join(": "), false);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.push(field, value, false);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.push(field, value, false);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.push(field, value, false);
    }
}
