//! Objects and maps.

use std::collections::BTreeSet;

use super::Compiler;
use super::keywords::{Parts, admits_anything};
use crate::ordered::Node;
use crate::path::Step;
use crate::shape::{Field, Kind, Object, Pattern, Rest};

const OTHERS: [&str; 2] = ["additionalProperties", "unevaluatedProperties"];

/// The one entry of `patternProperties`, and the part that has it.
struct Keyed<'a> {
    part: &'a Node,
    pattern: Pattern,
    value: &'a Node,
}

impl<'a> Compiler<'a> {
    pub(super) fn object(&mut self, parts: &Parts<'a>) -> Result<Object, String> {
        let keyed = self.keyed(parts)?;
        let names: Vec<_> = parts.all("propertyNames").filter(|it| !admits_anything(it)).collect();
        let names = (!names.is_empty()).then(|| self.compile_at(Step::Keys, &names)).transpose()?;

        let required: Vec<_> = parts.all("required").flat_map(Node::items).filter_map(Node::as_str).collect();
        let position = |name: &str| required.iter().position(|other| *other == name);
        let mut listed: Vec<_> =
            parts.all("properties").flat_map(Node::members).map(|(name, _)| &**name).collect();
        if self.is_declared {
            listed.extend(&required);
        } else {
            // `required` is in the order of declaration, whether or not the host has serde_json keep that of maps.
            listed.sort_by_key(|&name| (position(name).unwrap_or(usize::MAX), name));
        }

        let evaluated = self.evaluated(parts)?;
        let mut object =
            Object { length: parts.length("minProperties", "maxProperties"), ..Object::default() };
        for name in listed {
            if object.field(name).is_some() {
                continue;
            }
            if names.as_ref().is_some_and(|names| names.check(&mut name.into()).is_err()) {
                return Err(format!("`propertyNames` refuses the property {name:?}"));
            }
            self.spend(parts.0.len())?;
            let matching = keyed.as_ref().filter(|keyed| keyed.pattern.matches(name));
            let shape =
                self.compile_at(Step::Name(name.into()), &applying(parts, &evaluated, Some(name), matching))?;
            object.fields.push(Field {
                name: name.into(),
                required: position(name).is_some(),
                rank: 0,
                shape,
            });
        }

        let schemas = applying(parts, &evaluated, None, keyed.as_ref());
        let value = if schemas.iter().any(|schema| schema.as_bool() == Some(false)) {
            None
        } else if schemas.iter().all(|schema| admits_anything(schema))
            && (self.is_declared || schemas.is_empty())
        {
            self.is_free(Some(Step::Values)).then(|| Kind::Any.into())
        } else {
            Some(self.compile_at(Step::Values, &schemas)?)
        };
        object.rest = value.map(|value| Box::new(Rest { names, pattern: keyed.map(|it| it.pattern), value }));
        Ok(object)
    }

    /// Whether an argument was meant to hold anything, and can hold nothing.
    pub(super) fn needs_free_json(&self, object: &Object, parts: &Parts<'a>) -> bool {
        let is_closed = OTHERS.iter().any(|keyword| parts.all(keyword).any(|it| it.as_bool() == Some(false)));
        let holds_nothing = object.fields.is_empty() && object.rest.is_none();
        self.is_declared && !self.path.is_empty() && holds_nothing && !is_closed
    }

    /// For each part, the properties that its `unevaluatedProperties` leaves alone, because a part inside it describes
    /// them. Patterns inside it are not counted, which can only refuse more.
    fn evaluated(&mut self, parts: &Parts<'a>) -> Result<Vec<BTreeSet<&'a str>>, String> {
        let address = |node: &'a Node| std::ptr::from_ref(node);
        let mut evaluated = Vec::new();
        for &part in &parts.0 {
            let mut names = BTreeSet::new();
            if part.get("unevaluatedProperties").is_some() {
                self.spend(parts.0.len())?;
                // An option of a union counts only if it is the one that is being compiled.
                let mut unseen: BTreeSet<_> = parts.0.iter().copied().map(address).collect();
                let mut inside = vec![part];
                while let Some(schema) = inside.pop() {
                    names.extend(
                        schema.get("properties").into_iter().flat_map(Node::members).map(|it| &*it.0),
                    );
                    let unions = ["anyOf", "oneOf"].into_iter().filter_map(|keyword| schema.get(keyword));
                    let inner = self.included(schema).chain(unions.flat_map(Node::items));
                    inside.extend(inner.filter(|inner| unseen.remove(&address(inner))));
                }
            }
            evaluated.push(names);
        }
        Ok(evaluated)
    }

    fn keyed(&mut self, parts: &Parts<'a>) -> Result<Option<Keyed<'a>>, String> {
        let of = |&part: &&'a Node| {
            part.get("patternProperties").into_iter().flat_map(Node::members).map(move |entry| (part, entry))
        };
        match parts.0.iter().flat_map(of).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [(part, (source, value))] => Ok(Some(Keyed { part, pattern: self.pattern(source)?, value })),
            _ => Err("`patternProperties` with more than one pattern is not supported".into()),
        }
    }
}

/// The schemas of the property `name`, or of one that no part names. `keyed` is given if its pattern matches.
fn applying<'a>(
    parts: &Parts<'a>,
    evaluated: &[BTreeSet<&str>],
    name: Option<&str>,
    keyed: Option<&Keyed<'a>>,
) -> Vec<&'a Node> {
    let mut schemas = Vec::new();
    for (&part, evaluated) in parts.0.iter().zip(evaluated) {
        let named = name.and_then(|name| part.get("properties")?.get(name));
        let matched = keyed.filter(|keyed| std::ptr::eq(keyed.part, part)).map(|keyed| keyed.value);
        schemas.extend(named.into_iter().chain(matched));
        if named.or(matched).is_none() {
            let is_evaluated = name.is_some_and(|name| evaluated.contains(name));
            schemas.extend(part.get("additionalProperties"));
            schemas.extend(part.get("unevaluatedProperties").filter(|_| !is_evaluated));
        }
    }
    schemas
}
