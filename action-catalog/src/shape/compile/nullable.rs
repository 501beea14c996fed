//! OpenAPI's `nullable`.
//!
//! Every other keyword narrows a value, so it can be read from all the parts at once. This one widens, and only the
//! schema that it stands in: `{"type": "string", "allOf": [{"nullable": true}]}` still takes no null.

use serde_json::Value;

use super::{Compiler, keywords, union};
use crate::ordered::Node;
use crate::shape::{Kind, Shape};

impl<'a> Compiler<'a> {
    /// `shape` was compiled from `schemas` as if they had no `nullable`. That has shown them to be finite.
    pub(super) fn apply_nullable(&self, mut shape: Shape, schemas: &[&'a Node]) -> Result<Shape, String> {
        let mut is_stated = false;
        let admitting = schemas.iter().filter(|schema| self.admits_null(schema, &mut is_stated)).count();
        match (is_stated, admitting == schemas.len(), shape.takes_null()) {
            (true, true, false) => {
                let description = std::mem::take(&mut shape.description);
                Ok(Shape { description, ..union::of(vec![shape, Kind::Null.into()]) })
            }
            (true, false, true) => Err(union::MAY_OVERLAP.into()),
            _ => Ok(shape),
        }
    }

    /// Sets `is_stated` if it meets a `nullable`.
    fn admits_null(&self, schema: &'a Node, is_stated: &mut bool) -> bool {
        if keywords::admits_nothing(schema) {
            return false;
        }
        if schema.get("nullable").and_then(Node::as_bool) == Some(true) {
            *is_stated = true;
            return true;
        }
        let lists = |keyword, wanted: Value| {
            let has =
                |stated: &Node| stated.items().iter().chain([stated]).any(|it| it.scalar() == Some(&wanted));
            schema.get(keyword).is_none_or(has)
        };
        let mut matches = |keyword| {
            let options = schema.get(keyword)?.items().iter();
            Some(options.filter(|option| self.admits_null(option, is_stated)).count())
        };
        let fits_unions = matches("anyOf") != Some(0) && matches("oneOf").is_none_or(|count| count == 1);
        let is_listed =
            lists("type", "null".into()) && lists("enum", Value::Null) && lists("const", Value::Null);
        fits_unions && is_listed && self.included(schema).all(|inner| self.admits_null(inner, is_stated))
    }
}
