//! Paths that are always masked or never masked: JSON Pointers with wildcards.

use crate::error::BuildError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Never,
    /// Wins where both name the same place.
    Always,
}

enum Segment {
    /// The parts between the stars of a pattern such as `user_*`.
    Glob(Vec<Vec<u8>>),
    /// `**`.
    AnyDepth,
    End(Verdict),
}

/// All patterns, one after the other.
#[derive(Default)]
pub(crate) struct Paths(Vec<Segment>);

/// The segments that could match next, at some place in a document.
#[derive(Clone, Default)]
pub(super) struct Progress(Vec<usize>);

impl Paths {
    pub(crate) fn add(&mut self, path: &str, verdict: Verdict) -> Result<(), BuildError> {
        let segments = path.strip_prefix('/').ok_or_else(|| BuildError::Path { path: path.to_owned() })?;
        let literal = |part: &str| part.replace("~1", "/").replace("~0", "~").into_bytes();
        self.0.extend(segments.split('/').map(|segment| match segment {
            "**" => Segment::AnyDepth,
            glob => Segment::Glob(glob.split('*').map(literal).collect()),
        }));
        self.0.push(Segment::End(verdict));
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn at_root(&self) -> Progress {
        let starts = (0..self.0.len()).filter(|&at| at == 0 || matches!(self.0[at - 1], Segment::End(_)));
        self.with_empty_matches(starts)
    }

    /// Steps into the member or item called `name`.
    pub(super) fn step(&self, from: &Progress, name: &[u8]) -> Progress {
        self.with_empty_matches(from.0.iter().filter_map(|&at| match &self.0[at] {
            Segment::Glob(parts) => glob_matches(parts, name).then_some(at + 1),
            Segment::AnyDepth => Some(at),
            Segment::End(_) => None,
        }))
    }

    pub(super) fn verdict(&self, progress: &Progress) -> Option<Verdict> {
        progress
            .0
            .iter()
            .filter_map(|&at| if let Segment::End(verdict) = self.0[at] { Some(verdict) } else { None })
            .max()
    }

    /// `**` also matches no segment at all.
    fn with_empty_matches(&self, positions: impl Iterator<Item = usize>) -> Progress {
        let past = |&at: &usize| matches!(self.0[at], Segment::AnyDepth).then_some(at + 1);
        let mut all: Vec<usize> = positions.flat_map(|at| std::iter::successors(Some(at), past)).collect();
        all.sort_unstable();
        all.dedup();
        Progress(all)
    }
}

impl Progress {
    pub(super) fn is_over(&self) -> bool {
        self.0.is_empty()
    }
}

fn glob_matches(parts: &[Vec<u8>], name: &[u8]) -> bool {
    let [first, middle @ .., last] = parts else { return parts.first().is_some_and(|only| only == name) };
    let Some(between) = name.strip_prefix(&first[..]).and_then(|rest| rest.strip_suffix(&last[..])) else {
        return false;
    };
    middle
        .iter()
        .try_fold(between, |rest, part| rest.get(memchr::memmem::find(rest, part)? + part.len()..))
        .is_some()
}
