//! Lists and tuples.

use super::keywords::{NOTHING_FITS, Parts};
use super::{Compiler, union};
use crate::ordered::Node;
use crate::shape::{Kind, Shape};

impl<'a> Compiler<'a> {
    pub(super) fn list(&mut self, parts: &Parts<'a>) -> Result<Kind, String> {
        let mut length = parts.length("minItems", "maxItems");
        let unique = parts.all("uniqueItems").any(|it| it.as_bool() == Some(true));
        let Some(count) = parts.0.iter().map(|part| places(part).len()).max().filter(|count| *count > 0)
        else {
            let item = Box::new(self.compile(&parts.all("items").collect::<Vec<_>>())?);
            return Ok(Kind::List { length, item, unique, places: Vec::new() });
        };
        if !self.is_declared {
            return Err("a tuple is not supported".into());
        }
        if parts.0.iter().any(|part| part.get("prefixItems").is_some() && !old_places(part).is_empty()) {
            return Err("`items` must be one schema beside `prefixItems`".into());
        }
        let is_closed = length.max.is_some_and(|max| max <= count as u64)
            || parts.all("items").any(|it| it.as_bool() == Some(false));
        if !is_closed {
            return Err("a tuple must end with its last place; give it `maxItems`".into());
        }
        length.max = Some(length.max.map_or(count as u64, |max| max.min(count as u64)));
        if length.min > count as u64 {
            return Err(NOTHING_FITS.into());
        }
        let place = |index: usize| {
            let of_part = |&part: &&'a Node| {
                places(part).get(index).or(part.get("items").filter(|_| old_places(part).is_empty()))
            };
            let schemas: Vec<_> = parts.0.iter().filter_map(of_part).collect();
            let before = self.size;
            let shape = self.compile(&schemas)?;
            // It is kept twice, so tuples inside tuples would double at each level.
            self.spend(self.size - before + parts.0.len()).map(|()| shape)
        };
        let places = (0..count).map(place).collect::<Result<Vec<Shape>, _>>()?;
        Ok(Kind::List { length, item: Box::new(union::of(places.clone())), unique, places })
    }
}

fn places(schema: &Node) -> &[Node] {
    schema.get("prefixItems").map_or(old_places(schema), Node::items)
}

/// Before draft 2020-12, a tuple was a list under `items`.
fn old_places(schema: &Node) -> &[Node] {
    schema.get("items").map_or(&[], Node::items)
}
