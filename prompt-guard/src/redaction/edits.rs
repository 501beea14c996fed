//! Works out what a redactor did, from its input and its output.
//!
//! A mistake here can only mask too much. What is kept is a stretch that the output has too, and what is written in
//! place of the rest holds none of the input.

use std::ops::Range;

use foldhash::HashMap;

use crate::invisible::is_invisible;

/// Written where the redactor's own mask cannot be told from the text around it.
pub(super) const MASK: &str = "[REDACTED]";
const MAX_MASK_BYTES: usize = 80;
/// Input and output are taken to be in step again once this many bytes are equal.
const ANCHOR: usize = 8;
/// A would-be mask that shares this many bytes with the input near it may be a piece of that input.
const SHARED: usize = 4;
const NEAR: usize = 128;

pub(crate) struct Edit {
    pub(super) range: Range<usize>,
    /// `None` stands for [`MASK`].
    pub(super) mask: Option<Box<str>>,
}

impl Edit {
    fn new(input: &str, range: Range<usize>, written: &str) -> Self {
        let is_word = !written.contains(|c: char| c.is_whitespace() || is_invisible(c));
        let near = &input.as_bytes()[range.start.saturating_sub(NEAR)..input.len().min(range.end + NEAR)];
        let quotes_input = || {
            let mut pieces = written.as_bytes().windows(SHARED);
            pieces.any(|piece| memchr::memmem::find(near, piece).is_some())
        };
        let is_own_mask = written != MASK && is_word && written.len() <= MAX_MASK_BYTES && !quotes_input();
        Self { range, mask: is_own_mask.then(|| written.into()) }
    }

    pub(super) fn bounds(&self) -> (usize, usize) {
        (self.range.start, self.range.end)
    }
}

/// For a redactor that says where its secrets were: each mask ends where the text after its secret begins.
pub(super) fn at_secrets(input: &str, mut output: &str, secrets: &[Range<usize>]) -> Vec<Edit> {
    output = secrets.first().and_then(|first| output.get(first.start..)).unwrap_or_default();
    let edit = |(index, secret): (usize, &Range<usize>)| {
        let kept = &input[secret.end..secrets.get(index + 1).map_or(input.len(), |next| next.start)];
        let lengths = 1..=MAX_MASK_BYTES.min(output.len());
        let mut splits = lengths.filter_map(|len| output.split_at_checked(len));
        let is_last = index + 1 == secrets.len();
        let is_whole = |mask: &str| !mask.starts_with('[') || mask.ends_with(']');
        let ends_here = |&(mask, rest): &(&str, &str)| {
            if is_last { rest == kept } else { is_whole(mask) && rest.starts_with(kept) }
        };
        let (mask, rest) = splits.find(ends_here).unwrap_or((MASK, ""));
        output = rest.get(kept.len()..).unwrap_or_default();
        Edit::new(input, secret.clone(), mask)
    };
    secrets.iter().enumerate().map(edit).collect()
}

/// For any other redactor. Two secrets with less than [`ANCHOR`] bytes between them become one edit.
pub(super) fn by_comparing(input: &str, output: &str) -> Vec<Edit> {
    let (mut edits, mut read, mut written) = (Vec::new(), 0, 0);
    loop {
        let equal = input[read..].bytes().zip(output[written..].bytes()).take_while(|(a, b)| a == b).count();
        let equal = input[read..].floor_char_boundary(equal);
        (read, written) = (read + equal, written + equal);
        let (secret, mask) = (&input[read..], &output[written..]);
        if secret.is_empty() {
            return edits;
        }
        let (secret_len, mask_len) = next_anchor(secret, mask).unwrap_or((secret.len(), mask.len()));
        let pairs = secret[..secret_len].chars().rev().zip(mask[..mask_len].chars().rev());
        let kept: usize = pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
        edits.push(Edit::new(input, read..read + secret_len - kept, &mask[..mask_len - kept]));
        (read, written) = (read + secret_len, written + mask_len);
    }
}

/// The nearest places at which the two go on alike. The search doubles its reach, so it costs what it passes over.
fn next_anchor(input: &str, output: &str) -> Option<(usize, usize)> {
    fn anchors(text: &str, reach: usize) -> impl DoubleEndedIterator<Item = (&[u8], usize)> {
        let starts = (0..reach.min(text.len())).filter(|&at| text.is_char_boundary(at));
        starts.filter_map(|at| Some((text.as_bytes().get(at..at + ANCHOR)?, at)))
    }
    let longest = input.len().max(output.len());
    let mut reaches = std::iter::successors(Some(64_usize), |&reach| (reach < longest).then_some(reach * 2));
    reaches.find_map(|reach| {
        let in_output: HashMap<_, _> = anchors(output, reach).rev().collect();
        let both = anchors(input, reach).filter_map(|(anchor, at)| Some((at, *in_output.get(anchor)?)));
        both.min_by_key(|&(read, written)| read + written)
            .filter(|&(read, written)| read + written < reach || reach >= longest)
    })
}
