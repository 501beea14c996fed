use std::collections::BTreeMap;
use std::time::Duration;

use crate::Fingerprint;

/// Where the host keeps its artifacts. This is the only way in which the crate changes anything.
pub trait ArtifactStore {
    /// Replaces the artifact only if its content has the fingerprint `expected`, as one atomic step.
    fn replace_if(&mut self, name: &str, expected: &Fingerprint, content: &str) -> Replaced;

    /// The longest that [`replace_if`](Self::replace_if) can take. It is not begun unless the permit's lease
    /// has that long left.
    fn timeout(&self) -> Duration {
        Duration::from_secs(10)
    }
}

/// How a conditional write to a store ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Replaced {
    /// The artifact has the new content.
    Done,
    /// It had another fingerprint, and was left alone.
    Changed,
    /// There is no such artifact, and none was created.
    Missing,
    /// No clear answer came.
    Unknown,
}

/// Artifacts in memory, by name.
impl ArtifactStore for BTreeMap<String, String> {
    fn replace_if(&mut self, name: &str, expected: &Fingerprint, content: &str) -> Replaced {
        match self.get_mut(name) {
            None => Replaced::Missing,
            Some(current) if Fingerprint::of(&current) != *expected => Replaced::Changed,
            Some(current) => {
                content.clone_into(current);
                Replaced::Done
            }
        }
    }
}
