//! What goes into a template's slots.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use crate::engine::Engine;
use crate::error::RenderError;
use crate::evidence::Evidence;
use crate::json::{self, tree};
use crate::template::Template;

/// The values for one rendering. Any mistake here is reported when rendering.
#[derive(Default, Clone)]
#[must_use]
pub struct Values<'a> {
    by_slot: BTreeMap<String, Input<'a>>,
    first_error: Option<RenderError>,
}

#[derive(Clone)]
pub(crate) enum Input<'a> {
    Text(Cow<'a, str>),
    /// The text of one valid value.
    Json(Cow<'a, str>),
    Evidence(Evidence),
}

impl<'a> Values<'a> {
    /// No values yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fills a slot with text.
    pub fn text(self, slot: &str, text: impl Into<Cow<'a, str>>) -> Self {
        self.with(slot, Input::Text(text.into()))
    }

    /// Fills a slot with compact JSON. Keys are guarded as strings are, and a cut leaves valid JSON.
    pub fn json(self, slot: &str, value: &(impl Serialize + ?Sized)) -> Self {
        match serde_json::to_string(value) {
            Ok(json) => self.with(slot, Input::Json(json.into())),
            // serde_json's message may quote the value.
            Err(_) => self.failed(RenderError::NotJson { slot: slot.to_owned() }),
        }
    }

    /// Fills a slot with evidence. JSON stays as it was written if it fits, and is otherwise cut to valid JSON.
    pub fn evidence(self, slot: &str, evidence: &Evidence) -> Self {
        self.with(slot, Input::Evidence(evidence.clone()))
    }

    pub(crate) fn with(mut self, slot: &str, input: Input<'a>) -> Self {
        match self.by_slot.insert(slot.to_owned(), input) {
            None => self,
            Some(_) => self.failed(RenderError::DuplicateValue { slot: slot.to_owned() }),
        }
    }

    fn failed(mut self, error: RenderError) -> Self {
        self.first_error.get_or_insert(error);
        self
    }

    /// Checks that each value has a slot and is within the limits on input, and that evidence is this guard's.
    pub(crate) fn admit(&mut self, template: &Template, engine: &Engine) -> Result<(), RenderError> {
        if let Some(error) = &self.first_error {
            return Err(error.clone());
        }
        let slots: BTreeSet<&str> = template.slots().collect();
        self.by_slot.iter_mut().try_for_each(|(slot, input)| match input {
            _ if !slots.contains(slot.as_str()) => Err(RenderError::UnknownSlot { slot: slot.clone() }),
            Input::Text(text) => RenderError::check_len(slot, text.len(), engine.limits.text),
            Input::Json(json) => match tree::measure(json) {
                size if size.depth > json::MAX_DEPTH => {
                    Err(RenderError::TooDeep { slot: slot.clone(), limit: json::MAX_DEPTH })
                }
                size => RenderError::check_len(slot, size.weight, engine.limits.json),
            },
            Input::Evidence(evidence) => evidence.guarded_by(engine, slot).map(|own| *evidence = own),
        })
    }

    pub(crate) fn get(&self, slot: &str) -> Result<&Input<'a>, RenderError> {
        self.by_slot.get(slot).ok_or_else(|| RenderError::MissingSlot { slot: slot.to_owned() })
    }
}

impl fmt::Debug for Values<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Values").field("slots", &self.by_slot.keys()).finish_non_exhaustive()
    }
}
