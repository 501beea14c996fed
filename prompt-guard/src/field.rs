//! One untrusted value on its way into a prompt.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;

use crate::cap::{Cap, Meter};
use crate::cut::Cut;
use crate::guard::Engine;
use crate::neutralize::{Ending, Neutralizer};
use crate::prompt::SlotReport;
use crate::template::Shape;
use crate::values::Input;
use crate::{invisible, json, json_cut};

/// A value that has been stripped and then redacted. It is neutralised before it is cut.
pub(crate) struct Field<'a> {
    pub(crate) shape: Shape,
    content: Input<'a>,
    report: SlotReport,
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
    /// `visible` is what stripping left of `text`.
    pub(crate) fn text(engine: &Engine, name: &str, shape: Shape, text: &str, visible: Cow<'a, str>) -> Self {
        let invisible_bytes = text.len() - visible.len();
        let mut report = SlotReport { name: name.to_owned(), invisible_bytes, ..SlotReport::default() };
        let mut guarded = visible;
        if let Some(redactor) = &engine.redactor {
            let redacted = (redactor.text)(&guarded);
            // Compared by content: a closure may well return a borrowed constant, or an unchanged copy.
            if redacted != guarded {
                report.redacted = true;
                guarded = Cow::Owned(redacted.into_owned());
            }
        }
        if shape == Shape::Line {
            report.line_breaks = guarded.matches(is_line_break).count();
            if report.line_breaks > 0 {
                guarded = Cow::Owned(spell_line_breaks(&guarded));
            }
        }
        Self { shape, content: Input::Text(guarded), report }
    }

    pub(crate) fn json(engine: &Engine, name: &str, shape: Shape, mut value: Value) -> Self {
        let mut report = SlotReport { name: name.to_owned(), ..SlotReport::default() };
        let merged_keys = json::rewrite(&mut value, &mut |text| {
            let visible = invisible::strip(text);
            report.invisible_bytes += text.len() - visible.len();
            visible
        });
        if let Some(redactor) = &engine.redactor {
            // A tree is many times the size of its text, so a hash stands in for a copy.
            let hasher = RandomState::new();
            let before = hasher.hash_one(&value);
            (redactor.value)(&mut value);
            report.redacted = hasher.hash_one(&value) != before;
        }
        Self { shape, content: Input::Json(value), report: SlotReport { merged_keys, ..report } }
    }

    pub(crate) fn neutralize(&mut self, neutralizer: &Neutralizer) {
        let report = &mut self.report;
        match &mut self.content {
            Input::Text(text) => {
                if let Cow::Owned(neutral) = neutralizer.neutralize(text, Ending::Open, report) {
                    *text = Cow::Owned(neutral);
                }
            }
            Input::Json(value) => {
                let merged =
                    json::rewrite(value, &mut |text| neutralizer.neutralize(text, Ending::Closed, report));
                report.merged_keys += merged;
            }
        }
    }

    /// The field with nothing cut, if it is text of no more than `max_bytes`.
    pub(crate) fn whole_text(&self, max_bytes: usize) -> Option<Body<'_>> {
        let Input::Text(text) = &self.content else { return None };
        let text = self.without_last_line_feed(text);
        (text.len() <= max_bytes).then(|| Body { text: text.into(), report: self.report.clone() })
    }

    /// A fence ends the last line itself.
    fn without_last_line_feed<'t>(&self, text: &'t str) -> &'t str {
        text.strip_suffix('\n').filter(|_| self.shape == Shape::Block).unwrap_or(text)
    }

    pub(crate) fn is_json(&self) -> bool {
        matches!(self.content, Input::Json(_))
    }

    pub(crate) fn cut_to(&self, room: Room, meter: &Meter) -> Result<Body<'_>, Lacking> {
        let cut = |whole: Cap| match self.shape {
            Shape::Line => self.cut(whole.and(room.line), Cap::NONE, meter),
            Shape::Block | Shape::Bare => self.cut(whole, room.line, meter),
        };
        cut(room.whole).ok_or_else(|| if cut(Cap::NONE).is_some() { Lacking::Whole } else { Lacking::Line })
    }

    fn cut(&self, whole: Cap, line: Cap, meter: &Meter) -> Option<Body<'_>> {
        let (text, cut_bytes, cut_items) = match &self.content {
            Input::Text(text) => {
                let text = self.without_last_line_feed(text);
                let (text, cut_bytes) = Cut::by_line(text, line, meter)?.within(whole, meter)?;
                (text, cut_bytes, 0)
            }
            Input::Json(value) => {
                let written = json_cut::write(value, whole, line, meter)?;
                (Cow::Owned(written.text), written.cut_bytes, written.cut_items)
            }
        };
        Some(Body { text, report: SlotReport { cut_bytes, cut_items, ..self.report.clone() } })
    }
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn spell_line_breaks(text: &str) -> String {
    text.replace('\r', "\\r").replace(is_line_break, "\\n")
}
