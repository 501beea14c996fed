/// An action is defined in a way that cannot be enforced. No call of its catalogue parses.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CatalogError(String);

impl CatalogError {
    pub(crate) fn new(action: &str, problem: impl std::fmt::Display) -> Self {
        Self(format!("the action `{}` cannot be in a catalogue: {problem}", action.escape_debug()))
    }

    pub(crate) fn undeclared() -> Self {
        Self("the catalogue's actions have not been declared yet; call `declare` at start-up".into())
    }

    pub(crate) fn closed() -> Self {
        Self("the catalogue's actions have been declared already, and it is closed".into())
    }
}
