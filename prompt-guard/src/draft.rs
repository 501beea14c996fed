//! Puts the pieces of a prompt together, and checks the result as a whole.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::RenderError;
use crate::field::{Body, Field};
use crate::json;
use crate::markers::Fence;
use crate::neutralize::{self, Hit, Neutralizer};
use crate::template::Shape;

/// One round of escapes is enough unless an escape ends a word, as a user's own control token can make it do.
const MAX_ROUNDS: usize = 8;

pub(crate) enum Piece<'a> {
    Trusted(Cow<'a, str>),
    /// An index into the prompt's fields.
    Field(usize),
}

pub(crate) struct Draft {
    pub(crate) text: String,
    /// Where each field is, in order.
    pub(crate) spans: Vec<Span>,
}

pub(crate) struct Span {
    pub(crate) body: Range<usize>,
    pub(crate) with_fence: Range<usize>,
}

pub(crate) struct Layout<'a> {
    pub(crate) pieces: Vec<Piece<'a>>,
    pub(crate) fields: Vec<Field<'a>>,
    pub(crate) fence: &'a Fence,
}

impl Layout<'_> {
    /// A draft in which every marker and control token lies wholly in trusted text.
    ///
    /// Each value is harmless alone, but a neighbour or a cut can complete what it began. So the promise rests on
    /// this scan of the very text that is returned.
    pub(crate) fn seal(
        &self,
        bodies: &mut [Body<'_>],
        neutralizer: &Neutralizer,
    ) -> Result<Draft, RenderError> {
        let mut rounds = 0;
        loop {
            let draft = self.join(bodies);
            let mut escapes = vec![Vec::new(); bodies.len()];
            for hit in neutralizer.find(&draft.text) {
                if let Some(index) = draft.culprit(&hit) {
                    escapes[index].push(hit.range.start.saturating_sub(draft.spans[index].body.start));
                    hit.kind.count_in(&mut bodies[index].report);
                }
            }
            if escapes.iter().all(Vec::is_empty) {
                return Ok(draft);
            }
            rounds += 1;
            for (index, offsets) in escapes.into_iter().enumerate().filter(|(_, offsets)| !offsets.is_empty())
            {
                let body = &mut bodies[index];
                body.text = Cow::Owned(neutralize::escape(&body.text, offsets.into_iter()));
                let broke_json = self.fields[index].is_json() && !json::is_valid(&body.text);
                if rounds == MAX_ROUNDS || body.text.is_empty() || broke_json {
                    return Err(RenderError::Inescapable { slot: body.report.name.clone() });
                }
            }
        }
    }

    pub(crate) fn join(&self, bodies: &[Body<'_>]) -> Draft {
        let fence_len = self.fence.open.len() + self.fence.close.len() + 2;
        let capacity = self.pieces.iter().map(|piece| match piece {
            Piece::Trusted(text) => text.len(),
            Piece::Field(index) => bodies[*index].text.len() + fence_len,
        });
        let mut text = String::with_capacity(capacity.sum());
        let mut spans = Vec::with_capacity(bodies.len());
        for piece in &self.pieces {
            match *piece {
                Piece::Trusted(ref trusted) => text.push_str(trusted),
                Piece::Field(index) => {
                    let (start, is_fenced) = (text.len(), self.fields[index].shape == Shape::Block);
                    if is_fenced {
                        text.extend([&self.fence.open, "\n"]);
                    }
                    let body = text.len()..text.len() + bodies[index].text.len();
                    text.push_str(&bodies[index].text);
                    if is_fenced {
                        text.extend(["\n", &self.fence.close]);
                    }
                    spans.push(Span { body, with_fence: start..text.len() });
                }
            }
        }
        Draft { text, spans }
    }
}

impl Draft {
    /// The fields that lie at least partly inside `range`, each with that part.
    pub(crate) fn fields_in(&self, range: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let first = self.spans.partition_point(|span| span.body.end <= range.start);
        (self.spans.iter().enumerate().skip(first))
            .take_while(move |(_, span)| span.body.start < range.end)
            .map(move |(index, span)| (index, span.body.start.max(range.start)..span.body.end.min(range.end)))
    }

    pub(crate) fn needs_no_escape(&self, neutralizer: &Neutralizer) -> bool {
        neutralizer.find(&self.text).iter().all(|hit| self.culprit(hit).is_none())
    }

    /// The first field that gives the hit a character, or else an empty one that lets trusted text meet.
    fn culprit(&self, hit: &Hit) -> Option<usize> {
        self.fields_in(hit.range.clone()).min_by_key(|(_, part)| part.is_empty()).map(|(index, _)| index)
    }
}
