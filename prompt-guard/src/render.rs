//! From a template and its values to a prompt.

use std::borrow::Cow;

use crate::budget::{Budget, Caps};
use crate::draft::{Layout, Piece};
use crate::error::RenderError;
use crate::field::Field;
use crate::guard::Engine;
use crate::markers::Fence;
use crate::prompt::{Prompt, Report};
use crate::template::{Part, Shape, Template};
use crate::values::{Input, Values};

pub(crate) fn render(
    engine: &Engine,
    template: &Template,
    values: &Values<'_>,
    fence: &Fence,
    caps: Caps,
) -> Result<Prompt, RenderError> {
    values.check_against(template)?;
    let layout = lay_out(engine, &template.parts, values, fence)?;
    let mut budget = Budget::new(caps, &engine.meter, layout.fields.len());
    loop {
        let mut bodies = budget.cut(&layout.fields)?;
        let draft = layout.seal(&mut bodies, &engine.neutralizer)?;
        if budget.accepts(&draft)? {
            let report = Report { slots: bodies.into_iter().map(|body| body.report).collect() };
            return Ok(Prompt { text: draft.text, marker_id: fence.id.clone(), report });
        }
    }
}

fn lay_out<'a>(
    engine: &Engine,
    parts: &'a [Part],
    values: &'a Values<'_>,
    fence: &'a Fence,
) -> Result<Layout<'a>, RenderError> {
    let text_of = |index: Option<usize>| match index.and_then(|index| parts.get(index)) {
        Some(Part::Slot(name, Shape::Line | Shape::Bare)) => match values.get(name) {
            Ok(Input::Text(text)) => text,
            _ => "",
        },
        _ => "",
    };
    let mut layout = Layout { pieces: Vec::with_capacity(parts.len()), fields: Vec::new(), fence };
    for (index, part) in parts.iter().enumerate() {
        let piece = match part {
            Part::Literal(text) => Piece::Trusted(text.into()),
            Part::Open => Piece::Trusted(Cow::from(&fence.open)),
            Part::Close => Piece::Trusted(Cow::from(&fence.close)),
            Part::Trusted(name) => Piece::Trusted(match values.get(name)? {
                Input::Text(text) => Cow::Borrowed(text),
                Input::Json(value) => Cow::Owned(value.to_string()),
            }),
            Part::Slot(name, shape) => {
                let neighbours = (text_of(index.checked_sub(1)), text_of(Some(index + 1)));
                layout.fields.push(match values.get(name)? {
                    Input::Text(text) => Field::text(engine, name, *shape, text, neighbours)?,
                    Input::Json(value) => Field::json(engine, name, *shape, value)?,
                });
                Piece::Field(layout.fields.len() - 1)
            }
        };
        layout.pieces.push(piece);
    }
    Ok(layout)
}
