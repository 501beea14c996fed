//! A shape in words, for error messages and for providers that lack a keyword.

use std::fmt::Display;
use std::ops::Bound::{Excluded, Included, Unbounded};

use super::{Kind, Length, MAX_EXACT, Object, Rest, Shape};

impl Shape {
    /// What a valid value is, to follow the word "expected".
    pub(crate) fn in_words(&self) -> String {
        if let Some(rule) = &self.rule {
            return rule.clone();
        }
        match &self.kind {
            Kind::Null => "null".into(),
            Kind::Boolean => "true or false".into(),
            Kind::Integer { min, max, step } => {
                let (min, max) = (min.unwrap_or(-MAX_EXACT), max.unwrap_or(MAX_EXACT));
                let step = if *step == 1 { String::new() } else { format!(" that is a multiple of {step}") };
                format!("an integer from {min} to {max}{step}")
            }
            &Kind::Number { min, max, .. } => match (min, max) {
                (Included(f64::MIN), Included(f64::MAX)) | (Unbounded, Unbounded) => "a number".into(),
                (Included(min), Included(max)) => format!("a number from {min:?} to {max:?}"),
                _ => {
                    let ends = [(min, "at least", "above"), (max, "at most", "below")].map(|end| match end {
                        (Included(end), words, _) | (Excluded(end), _, words) => {
                            Some(format!("{words} {end:?}"))
                        }
                        (Unbounded, ..) => None,
                    });
                    format!(
                        "a number that is {}",
                        ends.into_iter().flatten().collect::<Vec<_>>().join(" and ")
                    )
                }
            },
            Kind::Text { length, patterns, format } => {
                let noun = format.map_or("a string", |format| format.in_words);
                let sources: Vec<_> = patterns.iter().map(|pattern| pattern.source.as_str()).collect();
                let verb = if sources.is_empty() { "" } else { " that matches " };
                format!("{noun}{}{verb}{}", length.in_words("characters"), sources.join(" and "))
            }
            Kind::Choice(names) => format!("one of {}", quoted_list(names)),
            Kind::Literal(values) => {
                format!("one of {}", values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
            }
            Kind::List { length, unique, places, .. } => {
                let places: Vec<_> = places.iter().map(Self::in_words).collect();
                let order = if places.is_empty() { "" } else { ", in this order: " };
                let repeats = if *unique { ", with no repeats" } else { "" };
                format!("a list{}{repeats}{order}{}", length.in_words("items"), places.join("; "))
            }
            Kind::Object(object) => object.in_words(),
            Kind::AnyOf(options) => options.iter().map(Self::in_words).collect::<Vec<_>>().join(", or "),
            Kind::Any => "any JSON".into(),
        }
    }
}

impl Object {
    pub(super) fn in_words(&self) -> String {
        format!("an object{} with {}", self.length.in_words("entries"), self.contents())
    }

    /// What may be in it, to follow the word "give".
    pub(super) fn contents(&self) -> String {
        let names = quoted_list(self.fields.iter().map(|field| &field.name));
        match (self.fields.is_empty(), &self.rest) {
            (true, None) => "no fields".into(),
            (true, Some(rest)) => rest.in_words(),
            (false, None) => format!("the fields {names}"),
            (false, Some(rest)) => format!("the fields {names}, and {}", rest.in_words()),
        }
    }
}

impl Rest {
    fn in_words(&self) -> String {
        let names = self.names.as_ref().map(|names| format!(", each {}", names.in_words()));
        let pattern = self.pattern.as_ref().map(|pattern| format!(" that match {}", pattern.source));
        format!("keys of your choice{}{}", pattern.unwrap_or_default(), names.unwrap_or_default())
    }
}

impl Length {
    fn in_words(self, unit: &str) -> String {
        match (self.min, self.max) {
            (0, None) => String::new(),
            (0, Some(max)) => format!(" of at most {max} {unit}"),
            (min, None) => format!(" of {min} or more {unit}"),
            (min, Some(max)) => format!(" of {min} to {max} {unit}"),
        }
    }
}

pub(crate) fn quoted_list(names: impl IntoIterator<Item = impl Display>) -> String {
    names.into_iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
}
