/// A value that breaks the rule of its type. Holds the rule, never the value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected}")]
pub struct InvalidValue {
    expected: &'static str,
}

impl InvalidValue {
    pub(crate) const fn expected(expected: &'static str) -> Self {
        Self { expected }
    }
}
