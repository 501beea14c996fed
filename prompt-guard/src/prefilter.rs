//! Rules out most brackets by the two bytes after them. Logs are full of `[main]`, `[1234]` and `[ERROR]`.

use crate::control;
use crate::spelling::Spelling;

/// What a bracket may be the start of.
#[derive(Clone, Copy)]
pub(crate) struct Candidates {
    pub(crate) marker: bool,
    pub(crate) token: bool,
}

impl Candidates {
    pub(crate) const ANY: Self = Self { marker: true, token: true };
}

/// For `[` and `<`, and each ASCII byte after it, the bytes that can come next.
pub(crate) struct Prefilter([[ThirdBytes; 128]; 2]);

struct ThirdBytes {
    marker: u128,
    token: u128,
}

impl Prefilter {
    pub(crate) fn new(spellings: &[Spelling]) -> Self {
        let after = |bracket: u8, second: u8| ThirdBytes {
            marker: spellings.iter().fold(0, |bits, s| bits | s.third_bytes(bracket.into(), second.into())),
            token: control::third_bytes(bracket, second),
        };
        Self([b'[', b'<'].map(|bracket| std::array::from_fn(|second| after(bracket, second as u8))))
    }

    /// `text` begins with `[` or `<`.
    pub(crate) fn candidates(&self, text: &[u8]) -> Candidates {
        let [bracket, second @ 0..128, third @ 0..128, ..] = *text else { return Candidates::ANY };
        let ThirdBytes { marker, token } = self.0[usize::from(bracket == b'<')][usize::from(second)];
        Candidates { marker: marker >> third & 1 == 1, token: token >> third & 1 == 1 }
    }
}
