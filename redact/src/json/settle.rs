//! Makes a second pass over a document change nothing.
//!
//! A mask changes what a key, a name or an argument says about its neighbours, and may mend a broken
//! document in a string. So the document is judged again as it will be written, until nothing more is found.

use super::edit::{self, Edit};
use super::judge::{Pass, Ruling, judge};
use super::marks::Marks;
use super::tape::{Kind, Tape, Token};
use crate::engine::Engine;
use crate::span::Span;

/// After this many rounds, a document that still changes has all its values masked, to keep time linear.
const ROUNDS: usize = 5;

/// The edits for a document, in order. It is inside `nesting` strings.
pub(super) fn edits(engine: &Engine, source: &[u8], tokens: &mut [Token], nesting: u8) -> Vec<Edit> {
    Marks::of(engine, source).apply(0, source.len(), tokens);
    edits_of_marked(engine, source, tokens, nesting)
}

/// The same, once its strings are marked.
pub(super) fn edits_of_marked(
    engine: &Engine,
    source: &[u8],
    tokens: &mut [Token],
    nesting: u8,
) -> Vec<Edit> {
    let mut pass = Pass { nesting, searched_len: 0, masks_all: None };
    let Ruling { mut edits, mut renamed } = judge(engine, Tape { source, tokens }, pass);
    if edits.is_empty() {
        return edits;
    }
    pass.searched_len = source.len();
    for round in 1.. {
        edit::keep_keys_apart(Tape { source, tokens }, &renamed, &mut edits);
        if round > ROUNDS {
            break;
        }
        let again = as_written(source, tokens, &edits, |written| judge(engine, written, pass));
        let whole = whole_masks(engine, Tape { source, tokens }, &edits, &again.edits);
        let Some(first) = whole.first() else { break };
        pass.masks_all = first.rule.filter(|_| round + 1 == ROUNDS);
        edits.retain(|edit| edit.rule.is_some() && edit::of(&whole, edit.token..edit.token + 1).is_empty());
        edits.extend(whole);
        edits.sort_by_key(|edit| edit.token);
        renamed.extend(again.renamed);
    }
    edits
}

/// Lends the tape with the edits made. Edited texts follow the source, so the tokens need no copy.
fn as_written(
    source: &[u8],
    tokens: &mut [Token],
    edits: &[Edit],
    read: impl FnOnce(Tape<'_>) -> Ruling,
) -> Ruling {
    let (mut written, mut originals) = (source.to_vec(), Vec::new());
    for edits in edits.chunk_by(|a, b| a.token == b.token) {
        let (index, start) = (edits[0].token, written.len());
        edit::write(&Tape { source, tokens }.text(index), edits, &mut written);
        let token = Token { is_marked: true, ..Token::new(Kind::String, start..written.len()) };
        originals.push((index, std::mem::replace(&mut tokens[index], token)));
    }
    let ruling = read(Tape { source: &written, tokens });
    originals.into_iter().for_each(|(index, token)| tokens[index] = token);
    ruling
}

/// A mask for all of each token that `again` would change, unless it has one.
fn whole_masks(engine: &Engine, tape: Tape<'_>, edits: &[Edit], again: &[Edit]) -> Vec<Edit> {
    let whole = |&Edit { token, rule, .. }: &Edit| {
        let text = tape.text(token);
        let span = Span::new(0..text.len(), rule?);
        let has_one =
            edit::of(edits, token..token + 1).first().is_some_and(|edit| edit.range == span.range());
        (!has_one).then(|| Edit::mask(engine, token, &text, &span))
    };
    again.chunk_by(|a, b| a.token == b.token).filter_map(|edits| whole(&edits[0])).collect()
}
