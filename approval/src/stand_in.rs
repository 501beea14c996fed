//! TEMPORARY, until `stanchion_redact::Redactor` exists. It has that type's shape and REDACTS NOTHING.

use std::borrow::Cow;

#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Redactor(());

impl Redactor {
    pub(crate) fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        text.into()
    }

    pub(crate) fn redact_value(&self, _: &mut serde_json::Value) {}

    pub(crate) fn holds_mask(&self, text: &str) -> bool {
        text.contains("[REDACTED")
    }
}
