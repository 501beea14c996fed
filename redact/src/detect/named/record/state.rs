//! What a walk knows: the levels that are open, the values that wait, and the fields that it has dealt with.

use crate::syntax::value::Value;
use crate::vocab::Key;
use crate::vocab::rule::RuleId;

/// What a value's place says about it.
#[derive(Clone)]
pub(super) enum Role {
    Plain,
    /// Under this sensitive key.
    Under(Key),
    /// Masked whatever it holds.
    All(RuleId),
    /// In the `items` of a SecretList.
    Listed,
    /// It may be a sensitive name, for the record at this depth.
    Naming(usize),
    /// It is secret if the record at this depth turns out to be one of these.
    Waiting(usize, u8),
}

pub(super) struct Frame {
    pub(super) role: Role,
    /// It is in braces, where a bare item is a program's shorthand for a field.
    pub(super) is_braced: bool,
    /// The records that it is known to be, and those that it is known not to be.
    pub(super) marks: u8,
    pub(super) ruled_out: u8,
    pub(super) named: Option<Key>,
    /// How many values were waiting when it opened, and when its current field began.
    pub(super) waiting: [usize; 2],
    /// Where the fields begin that the rest of it could do without.
    pub(super) spent_from: Option<usize>,
    pub(super) fields: usize,
}

pub(super) struct Waiting {
    pub(super) value: Value,
    pub(super) key: Key,
    pub(super) depth: usize,
    pub(super) records: u8,
}

#[derive(Default)]
pub(in crate::detect::named) struct Walks {
    pub(super) frames: Vec<Frame>,
    pub(super) waiting: Vec<Waiting>,
    /// The fields that a walk has dealt with, so that their own anchors start no other.
    pub(super) visited: Vec<usize>,
    /// For each recent walk, where it ended and where its part of `visited` does.
    pub(super) ends: Vec<(usize, usize)>,
}

impl Walks {
    pub(in crate::detect::named) fn reset(&mut self) {
        self.visited.clear();
        self.ends.clear();
    }

    pub(super) fn has_visited(&mut self, start: usize) -> bool {
        while self.ends.last().is_some_and(|&(end, _)| end <= start) {
            self.ends.pop();
        }
        self.visited.truncate(self.ends.last().map_or(0, |&(_, len)| len));
        let firsts = [0].into_iter().chain(self.ends.iter().map(|&(_, len)| len));
        firsts
            .zip(&self.ends)
            .any(|(first, &(_, len))| self.visited[first..len].binary_search(&start).is_ok())
    }
}
