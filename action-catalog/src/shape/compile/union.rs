//! `anyOf` and `oneOf`.
//!
//! Every union is checked as an `anyOf`, which is also all that providers accept. That is right for a `oneOf` only if no
//! value can match two of its options, so a declared one has to show that when it is compiled.

use std::collections::BTreeSet;

use super::keywords::{self, NOTHING_FITS, Parts};
use super::{Compiler, Union};
use crate::shape::{Field, Kind, Object, Shape};

pub(super) const MAY_OVERLAP: &str =
    "the options of its `oneOf` may overlap; give each its own type or constant, or use `anyOf`";

impl<'a> Compiler<'a> {
    pub(super) fn split(
        &mut self,
        parts: &Parts<'a>,
        others: &[Union<'a>],
        (keyword, options): Union<'a>,
    ) -> Result<Shape, String> {
        let guesses = self.guesses;
        let options = options.iter().filter(|option| !keywords::admits_nothing(option));
        let options = options.map(|option| self.extend(parts.clone(), others.to_vec(), &[option]));
        let mut options = options.collect::<Result<Vec<_>, _>>()?;
        if self.is_declared && options.is_empty() {
            return Err(NOTHING_FITS.into());
        }
        let tag = parts.all("discriminator").find_map(|it| it.get("propertyName")?.as_str());
        if let Some(tag) = tag.filter(|_| self.is_declared) {
            require_tag(&mut options, tag);
        }
        if self.is_declared && keyword == "oneOf" && options.len() > 1 {
            // An option whose type was guessed also matches every value of another type.
            if self.guesses != guesses || !are_exclusive(&options) {
                return Err(MAY_OVERLAP.into());
            }
        }
        if self.is_declared {
            options.sort_by_key(|option| matches!(option.kind, Kind::Null));
        }
        Ok(of(options))
    }
}

/// Folds the documented variants of a plain enum into one list of names, which every provider accepts.
pub(super) fn of(mut options: Vec<Shape>) -> Shape {
    if let [_] = options.as_slice()
        && let Some(only) = options.pop()
    {
        return only;
    }
    let (mut names, mut notes, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for option in options {
        match option.kind {
            Kind::Choice(more) => {
                if !option.description.is_empty() {
                    notes.push(format!("{}: {}", more.join(", "), option.description));
                }
                names.extend(more);
            }
            _ => others.push(option),
        }
    }
    let mut seen = BTreeSet::new();
    names.retain(|name| seen.insert(name.clone()));
    if !names.is_empty() {
        others.insert(0, Shape { description: notes.join(" "), ..Kind::Choice(names).into() });
    }
    if others.len() == 1 { others.remove(0) } else { Kind::AnyOf(others).into() }
}

/// Pydantic leaves a tag that has a default out of `required`, and then refuses a value without it.
fn require_tag(options: &mut [Shape], tag: &str) {
    let has_tag =
        |option: &Shape| matches!(&option.kind, Kind::Object(object) if object.field(tag).is_some());
    if !options.iter().all(has_tag) {
        return;
    }
    for option in options {
        if let Kind::Object(object) = &mut option.kind {
            object.fields.iter_mut().for_each(|field| field.required |= field.name == tag);
        }
    }
}

fn are_exclusive(options: &[Shape]) -> bool {
    let pairs = options.iter().flat_map(|a| options.iter().map(move |b| (a, b)));
    pairs.filter(|(a, b)| !std::ptr::eq(*a, *b)).all(|(a, b)| excludes(a, b))
}

/// Whether nothing that fits `a` is valid under the schema of `b`. That schema may allow fields which `b` refuses.
fn excludes(a: &Shape, b: &Shape) -> bool {
    match (&a.kind, &b.kind) {
        (Kind::AnyOf(options), _) => options.iter().all(|a| excludes(a, b)),
        (_, Kind::AnyOf(options)) => options.iter().all(|b| excludes(a, b)),
        (Kind::Choice(a), Kind::Choice(b)) => a.iter().all(|name| !b.contains(name)),
        (Kind::Literal(a), Kind::Literal(b)) => a.iter().all(|value| !b.contains(value)),
        (Kind::Object(a), Kind::Object(b)) => b.fields.iter().any(|field| always_fails(a, field)),
        _ => a.class().zip(b.class()).is_some_and(|(a, b)| a != b),
    }
}

fn always_fails(object: &Object, wanted: &Field) -> bool {
    match object.field(&wanted.name) {
        Some(own) => (own.required || wanted.required) && excludes(&own.shape, &wanted.shape),
        None => wanted.required && object.rest.is_none(),
    }
}
