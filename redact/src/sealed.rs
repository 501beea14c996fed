//! The proof that a value has crossed the boundary.

use std::fmt;
use std::ops::Deref;

use serde::{Serialize, Serializer};

/// A value that a [`Redactor`](crate::Redactor) has redacted.
///
/// Make it the parameter of whatever publishes, stores or answers, and a route that forgets to redact
/// does not compile:
///
/// ```
/// # use stanchion_redact::{Redacted, Redactor};
/// fn publish(event: &Redacted<String>) { println!("{event}") }
/// publish(&Redactor::default().seal_text("password=EXAMPLE_ONLY"));
/// ```
///
/// ```compile_fail,E0308
/// # use stanchion_redact::{Redacted, Redactor};
/// fn publish(event: &Redacted<String>) { println!("{event}") }
/// publish(&String::from("password=EXAMPLE_ONLY"));
/// ```
///
/// It cannot be made by hand, read from JSON, or changed:
///
/// ```compile_fail,E0423
/// let forged = stanchion_redact::Redacted(String::from("password=EXAMPLE_ONLY"));
/// ```
///
/// ```compile_fail,E0277
/// let forged: stanchion_redact::Redacted<String> = serde_json::from_str("\"x\"").unwrap();
/// ```
///
/// ```compile_fail,E0596
/// let mut sealed = stanchion_redact::Redactor::default().seal_text("fine");
/// sealed.push_str("password=EXAMPLE_ONLY");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redacted<T>(pub(crate) T);

impl<T> Redacted<T> {
    /// Gives up the proof, and returns the redacted value.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: fmt::Display> fmt::Display for Redacted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: Serialize> Serialize for Redacted<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}
