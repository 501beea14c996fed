//! What goes into a template's slots.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use crate::error::RenderError;
use crate::json;
use crate::template::{Part, Template};

/// The values for one rendering. Any mistake here is reported when rendering.
#[derive(Default, Clone)]
#[must_use]
pub struct Values<'a> {
    by_slot: BTreeMap<String, Input<'a>>,
    first_error: Option<RenderError>,
}

/// The largest value of each kind, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) text: usize,
    pub(crate) json: usize,
}

#[derive(Clone)]
pub(crate) enum Input<'a> {
    Text(Cow<'a, str>),
    Json(serde_json::Value),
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
        match serde_json::to_value(value) {
            Ok(value) => self.with(slot, Input::Json(value)),
            // serde_json's message may quote the value.
            Err(_) => self.failed(RenderError::NotJson { slot: slot.to_owned() }),
        }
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

    /// Checks that each value has a slot, and is within the limits on input.
    pub(crate) fn check(&self, template: &Template, limits: Limits) -> Result<(), RenderError> {
        if let Some(error) = &self.first_error {
            return Err(error.clone());
        }
        let slots: BTreeSet<&str> = template.slots().collect();
        self.by_slot.iter().try_for_each(|(slot, input)| {
            let (len, limit) = match input {
                Input::Text(text) => (Some(text.len()), limits.text),
                Input::Json(value) => (json::weigh(value, json::MAX_DEPTH), limits.json),
            };
            match len {
                _ if !slots.contains(slot.as_str()) => Err(RenderError::UnknownSlot { slot: slot.clone() }),
                None => Err(RenderError::TooDeep { slot: slot.clone(), limit: json::MAX_DEPTH }),
                Some(len) if len > limit => Err(RenderError::TooLong { slot: slot.clone(), len, limit }),
                Some(_) => Ok(()),
            }
        })
    }

    /// Moves out the structured value of each untrusted slot, in order. Only one that is used twice is copied.
    pub(crate) fn take_trees(&mut self, template: &Template) -> Vec<serde_json::Value> {
        let take = |part: &Part| {
            let Part::Slot(name, _) = part else { return None };
            let Input::Json(tree) = self.by_slot.get_mut(name)? else { return None };
            let is_shared = template.slots().filter(|slot| slot == name).count() > 1;
            Some(if is_shared { tree.clone() } else { tree.take() })
        };
        template.parts.iter().filter_map(take).collect()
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
