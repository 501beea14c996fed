//! The ledger is a route out. Prose is redacted on its way in; what must stay exact is refused instead.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde_json::Value;
use stanchion_action_catalog::ActionInfo;
use stanchion_redact::Redactor;

use crate::{Invalid, text};

const MAX_NOTE_BYTES: usize = 16 * 1024;

/// Builds its redactors on first use, since a claim needs none.
#[derive(Default)]
pub(crate) struct Scrubber {
    host: Option<Redactor>,
    standard: OnceLock<Redactor>,
    names_arguments: bool,
}

impl Scrubber {
    pub(crate) fn new(host: Option<Redactor>, names_arguments: bool) -> Self {
        Self { host, standard: OnceLock::new(), names_arguments }
    }

    pub(crate) fn prose(&self, text: &mut String) {
        if let Cow::Owned(redacted) = self.redactor().redact(text) {
            *text = redacted;
        }
    }

    /// A note is cut, not refused: losing an outcome over a long error message would be worse.
    pub(crate) fn note(&self, text: &str) -> String {
        let redacted = self.redactor().redact(text);
        match redacted.split_at(redacted.floor_char_boundary(MAX_NOTE_BYTES)) {
            (whole, "") => whole.to_owned(),
            (kept, cut) => format!("{kept}[{} more bytes]", cut.len()),
        }
    }

    pub(crate) fn value(&self, value: &mut Value) {
        self.redactor().redact_value(value);
    }

    /// Uses the standard rules: a host that masks email addresses still names its people by them.
    pub(crate) fn check_name(&self, what: &'static str, name: &str) -> Result<(), Invalid> {
        text::check_name(what, name)?;
        if self.standard().redact(name) == name { Ok(()) } else { Err(Invalid::HoldsSecret(what)) }
    }

    pub(crate) fn check_text(&self, what: &'static str, text: &str) -> Result<(), Invalid> {
        if self.is_clean(text) { Ok(()) } else { Err(Invalid::HoldsSecret(what)) }
    }

    pub(crate) fn check_value(&self, what: &'static str, value: &Value) -> Result<(), Invalid> {
        let mut redacted = value.clone();
        self.value(&mut redacted);
        if redacted == *value && self.strings_are_clean(value) {
            Ok(())
        } else {
            Err(Invalid::HoldsSecret(what))
        }
    }

    /// The argument's name comes from the catalogue. A key inside it could itself be the secret.
    pub(crate) fn check_call(&self, info: &'static ActionInfo, call: &Value) -> Result<(), Invalid> {
        let holds_secret = |names: &[&str]| {
            let members = names.iter().filter_map(|&name| Some((name, call["arguments"].get(name)?.clone())));
            self.check_value("", &members.collect()).is_err()
        };
        self.check_value("the call", call).map_err(|unnamed| {
            let alone = info.arguments().find(|name| holds_secret(&[name]));
            let found = alone.or_else(|| info.arguments().find(|name| holds_secret(&["key", name])));
            found
                .filter(|_| self.names_arguments || !info.can_be_granted())
                .map_or(unnamed, |argument| Invalid::SecretInArgument { argument })
        })
    }

    fn strings_are_clean(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => self.is_clean(text),
            Value::Array(items) => items.iter().all(|item| self.strings_are_clean(item)),
            Value::Object(members) => {
                // In `{"key": "db_password", "to": "…"}`, only the two together show the secret.
                let settings =
                    ["from", "to", "value"].map(|name| members.get("key")?.as_str().zip(members.get(name)));
                settings.into_iter().flatten().all(|(key, setting)| self.is_clean_setting(key, setting))
                    && members
                        .iter()
                        .all(|(key, member)| self.is_clean(key) && self.strings_are_clean(member))
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => true,
        }
    }

    fn is_clean_setting(&self, key: &str, setting: &Value) -> bool {
        let mut pair = Value::from_iter([(key, setting.clone())]);
        self.value(&mut pair);
        pair.get(key) == Some(setting)
    }

    fn is_clean(&self, text: &str) -> bool {
        self.redactor().redact(text) == text && !self.redactor().holds_mask(text)
    }

    fn redactor(&self) -> &Redactor {
        self.host.as_ref().unwrap_or_else(|| self.standard())
    }

    fn standard(&self) -> &Redactor {
        self.standard.get_or_init(Redactor::default)
    }
}
