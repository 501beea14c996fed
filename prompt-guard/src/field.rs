//! One untrusted value on its way into a prompt.

use std::borrow::Cow;

use crate::cap::{Cap, Meter};
use crate::cut::{Cutter, Written, long_lines};
use crate::engine::Engine;
use crate::error::RenderError;
use crate::evidence::{Evidence, neutralize_json};
use crate::neutralize::{Ending, Neutralizer};
use crate::prompt::SlotReport;
use crate::redaction::Gapped;
use crate::template::Shape;

/// A value without its secrets and invisible text. It is neutralised before it is cut.
pub(crate) struct Field<'a> {
    pub(crate) shape: Shape,
    text: Cow<'a, str>,
    form: Form,
    is_neutral: bool,
    report: SlotReport,
    cutter: Cutter,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Text,
    /// JSON that stays as it was written, if it fits.
    WrittenJson,
    CompactJson,
}

/// A field cut to size.
pub(crate) struct Body<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) report: SlotReport,
}

/// The room that one field may take.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub(crate) whole: Cap,
    pub(crate) line: Cap,
}

/// The part of a [`Room`] that is too small even for a notice.
pub(crate) enum Lacking {
    Whole,
    Line,
}

impl<'a> Field<'a> {
    pub(crate) fn text(engine: &Engine, name: &str, shape: Shape, text: &Gapped<'a>) -> Self {
        let mut report = SlotReport::named(name);
        let clean = engine.redaction.clean_text(text, &mut report);
        Self::new(engine, shape, clean, Form::Text, report)
    }

    pub(crate) fn json(engine: &Engine, name: &str, shape: Shape, json: &str) -> Result<Self, RenderError> {
        let mut report = SlotReport::named(name);
        let clean = engine.redaction.clean_json(json, engine.limits.tree, &mut report)?;
        let neutral = neutralize_json(engine, clean.into(), &mut report);
        Ok(Self { is_neutral: true, ..Self::new(engine, shape, neutral, Form::CompactJson, report) })
    }

    pub(crate) fn evidence(engine: &Engine, name: &str, shape: Shape, evidence: &'a Evidence) -> Self {
        let form = match shape {
            _ if !evidence.is_document => Form::Text,
            Shape::Line => Form::CompactJson,
            Shape::Block | Shape::Bare => Form::WrittenJson,
        };
        let report = SlotReport { name: name.to_owned(), ..evidence.report.clone() };
        let mut field = Self::new(engine, shape, evidence.as_str().into(), form, report);
        (field.is_neutral, field.cutter.first_line) = (true, evidence.first_line);
        field
    }

    fn new(
        engine: &Engine,
        shape: Shape,
        mut text: Cow<'a, str>,
        form: Form,
        mut report: SlotReport,
    ) -> Self {
        if shape == Shape::Line && form == Form::Text {
            report.line_breaks = text.matches(is_line_break).count();
            if report.line_breaks > 0 {
                text = Cow::Owned(spell_line_breaks(&text));
            }
        }
        let cutter = Cutter::new(engine.folds && (shape != Shape::Line || form != Form::Text));
        Self { shape, text, form, is_neutral: false, report, cutter }
    }

    pub(crate) fn neutralize(&mut self, neutralizer: &Neutralizer) {
        if !self.is_neutral {
            self.text =
                neutralizer.neutralize(std::mem::take(&mut self.text), Ending::Open, &mut self.report);
        }
    }

    /// The field with nothing cut, if it is text of no more than `max_bytes`.
    pub(crate) fn whole_text(&self, max_bytes: usize) -> Option<Body<'_>> {
        (self.form == Form::Text && self.lines().len() <= max_bytes).then(|| self.whole())
    }

    fn whole(&self) -> Body<'_> {
        Body { text: self.lines().into(), report: self.report.clone() }
    }

    /// The text, but a fence ends the last line itself.
    fn lines(&self) -> &str {
        self.text.strip_suffix('\n').filter(|_| self.shape == Shape::Block).unwrap_or(&self.text)
    }

    pub(crate) fn is_json(&self) -> bool {
        self.form != Form::Text
    }

    pub(crate) fn cut_to(&self, room: Room, meter: &Meter) -> Result<Body<'_>, Lacking> {
        let cut = |whole: Cap| match self.shape {
            Shape::Line => self.cut(whole.and(room.line), Cap::NONE, meter),
            Shape::Block | Shape::Bare => self.cut(whole, room.line, meter),
        };
        cut(room.whole).ok_or_else(|| if cut(Cap::NONE).is_some() { Lacking::Whole } else { Lacking::Line })
    }

    fn cut(&self, whole: Cap, line: Cap, meter: &Meter) -> Option<Body<'_>> {
        let text = self.lines();
        let Written { text, cut_bytes, cut_items, cut_lines } = match self.form {
            Form::Text => self.cutter.text(text, whole, line, meter)?,
            Form::WrittenJson if meter.fits(text, whole) && long_lines(text, line, meter).is_empty() => {
                return Some(self.whole());
            }
            Form::WrittenJson | Form::CompactJson => self.cutter.json(text, whole, line, meter)?,
        };
        Some(Body { text, report: SlotReport { cut_bytes, cut_items, cut_lines, ..self.report.clone() } })
    }
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn spell_line_breaks(text: &str) -> String {
    text.replace('\r', "\\r").replace(is_line_break, "\\n")
}
