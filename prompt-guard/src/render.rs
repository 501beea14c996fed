//! From a template and its values to a prompt.

use std::borrow::Cow;

use crate::budget::Budget;
use crate::cap::{Caps, Unit};
use crate::draft::{Draft, Layout, Piece};
use crate::engine::Engine;
use crate::error::RenderError;
use crate::field::{Body, Field};
use crate::invisible::{self, Gap};
use crate::markers::Fence;
use crate::prompt::{Prompt, Report};
use crate::redaction::Gapped;
use crate::template::{Part, Template};
use crate::values::{Input, Values};

pub(crate) fn render(
    engine: &Engine,
    template: &Template,
    mut values: Values<'_>,
    fence: &Fence,
    caps: Caps,
) -> Result<Prompt, RenderError> {
    values.admit(template, engine)?;
    let mut layout = lay_out(engine, &template.parts, &values, fence)?;
    if let Some(prompt) = as_it_stands(engine, &layout, caps) {
        return Ok(prompt);
    }
    layout.fields.iter_mut().for_each(|field| field.neutralize(&engine.neutralizer));
    let mut budget = Budget::new(caps, &engine.meter, layout.fields.len());
    loop {
        let mut bodies = budget.cut(&layout.fields)?;
        let draft = layout.seal(&mut bodies, &engine.neutralizer)?;
        if budget.accepts(&draft)? {
            return Ok(finish(draft, bodies, fence));
        }
    }
}

/// Most text needs neither an escape nor a cut. Then the checks of the whole prompt are the only ones it needs.
fn as_it_stands(engine: &Engine, layout: &Layout<'_>, caps: Caps) -> Option<Prompt> {
    let room = caps.field.and(caps.total);
    let surely_little = room.get(Unit::Bytes).min(room.get(Unit::Tokens));
    let bodies: Vec<_> =
        layout.fields.iter().map(|field| field.whole_text(surely_little)).collect::<Option<_>>()?;
    let draft = layout.join(&bodies);
    let fits = Budget::new(caps, &engine.meter, bodies.len()).accepts(&draft) == Ok(true);
    (fits && draft.needs_no_escape(&engine.neutralizer)).then(|| finish(draft, bodies, layout.fence))
}

fn finish(draft: Draft, bodies: Vec<Body<'_>>, fence: &Fence) -> Prompt {
    let report = Report { slots: bodies.into_iter().map(|body| body.report).collect() };
    Prompt { text: draft.text, marker_id: fence.id.clone(), report }
}

fn lay_out<'a>(
    engine: &Engine,
    parts: &'a [Part],
    values: &'a Values<'_>,
    fence: &'a Fence,
) -> Result<Layout<'a>, RenderError> {
    let mut layout = Layout { pieces: Vec::with_capacity(parts.len()), fields: Vec::new(), fence };
    for (part, gaps) in parts.iter().zip(gaps(parts, values)) {
        let piece = match part {
            Part::Literal(text) => Piece::Trusted(text.into()),
            Part::Open => Piece::Trusted(Cow::from(&fence.open)),
            Part::Close => Piece::Trusted(Cow::from(&fence.close)),
            Part::Trusted(name) => Piece::Trusted(match values.get(name)? {
                Input::Text(text) => Cow::Borrowed(text),
                Input::Json(json) => {
                    Cow::Owned(engine.redaction.respell_json(json, engine.limits.tree, name)?)
                }
                Input::Evidence(evidence) => Cow::Borrowed(evidence.as_str()),
            }),
            Part::Slot(name, shape) => {
                layout.fields.push(match values.get(name)? {
                    Input::Text(text) => Field::text(engine, name, *shape, &Gapped::new(text, gaps)),
                    Input::Json(json) => Field::json(engine, name, *shape, json)?,
                    Input::Evidence(evidence) => Field::evidence(engine, name, *shape, evidence),
                });
                Piece::Field(layout.fields.len() - 1)
            }
        };
        layout.pieces.push(piece);
    }
    Ok(layout)
}

/// For each part, the gaps in its untrusted text. Empty for the parts that have none.
fn gaps(parts: &[Part], values: &Values<'_>) -> Vec<Vec<Gap>> {
    let text_of = |part: &Part| match part {
        Part::Slot(name, _) => match values.get(name) {
            Ok(Input::Text(text)) => Some(&**text),
            _ => None,
        },
        _ => None,
    };
    let touching = parts.chunk_by(|a, b| text_of(a).is_some() && text_of(b).is_some());
    let texts =
        touching.map(|run| run.iter().map(|part| text_of(part).unwrap_or_default()).collect::<Vec<_>>());
    texts.flat_map(|texts| invisible::gaps_of_touching(&texts)).collect()
}
