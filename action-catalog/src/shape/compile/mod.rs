//! From a JSON Schema to a [`Shape`]. A keyword that would go unenforced is an error.
//!
//! `$ref` and `allOf` put several schemas on one value. They are gathered as its [`Parts`], and each keyword is then
//! read from all of them: the highest `minimum`, the types that they share. A union is compiled once for each option,
//! together with the parts around it. So `{"type": "string", "anyOf": [A, B]}` becomes "a string that is A, or a string
//! that is B", and nothing is left to look up when a call is checked.

mod keywords;
mod list;
mod nullable;
mod object;
mod scalar;
mod union;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;

use self::keywords::Parts;
use super::{Kind, Pattern, Shape};
use crate::ordered::Node;
use crate::path::{self, Step};

const MAX_DEPTH: usize = 64;
/// In keywords and listed values, with every `$ref` expanded.
const MAX_SIZE: usize = 20_000;
/// What a compiled pattern counts as.
const PATTERN_SIZE: usize = 100;

/// A union that is still to be split: its keyword, and its options.
type Union<'a> = (&'static str, &'a [Node]);

struct Compiler<'a> {
    root: &'a Node,
    /// If not, `schemars` derived it from a Rust type.
    is_declared: bool,
    /// The places where free JSON is allowed, and whether each has been of use.
    free: Vec<(Vec<Step<'a>>, bool)>,
    path: Vec<Step<'a>>,
    depth: usize,
    size: usize,
    /// How many types have been guessed from other keywords.
    guesses: usize,
    patterns: BTreeMap<&'a str, Pattern>,
}

impl Shape {
    pub(crate) fn of_struct<T: JsonSchema + DeserializeOwned>() -> Result<Self, String> {
        let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let schema = Node::of(settings.into_generator().into_root_schema_for::<T>().to_value());
        let mut shape = Compiler::new(&schema, false, &[]).root()?;
        if !matches!(shape.kind, Kind::Object(_)) {
            return Err("its arguments must be a struct with named fields (`struct Name {}` for none)".into());
        }
        shape.rank_fields::<T>(&mut Vec::new());
        Ok(shape)
    }

    /// `free` names the places where whatever the schema leaves open may be any JSON.
    pub(crate) fn of_schema(schema: &Node, free: &[String]) -> Result<Self, String> {
        let mut compiler = Compiler::new(schema, true, free);
        let shape = compiler.root()?;
        if !matches!(shape.kind, Kind::Object(_)) {
            return Err("its schema must describe one object, with no union at the top".into());
        }
        match free.iter().zip(&compiler.free).find(|(_, (_, used))| !used) {
            Some((place, _)) => Err(format!("free JSON is allowed in {place:?}, where the schema has none")),
            None => Ok(shape),
        }
    }
}

impl<'a> Compiler<'a> {
    fn new(root: &'a Node, is_declared: bool, free: &'a [String]) -> Self {
        let free = free.iter().map(|place| (path::steps(place).collect(), false)).collect();
        Self {
            root,
            is_declared,
            free,
            path: Vec::new(),
            depth: 0,
            size: 0,
            guesses: 0,
            patterns: BTreeMap::new(),
        }
    }

    /// After an error, `path` is still where it happened.
    fn root(&mut self) -> Result<Shape, String> {
        self.compile(&[self.root]).map_err(|problem| match self.path.as_slice() {
            [] => problem,
            steps => {
                let place = path::written(steps).replace(char::is_control, "\u{fffd}");
                format!("`{place}`: {problem}")
            }
        })
    }

    /// The shape of what is valid under all of `schemas`.
    fn compile(&mut self, schemas: &[&'a Node]) -> Result<Shape, String> {
        let shape = self.extend(Parts::default(), Vec::new(), schemas)?;
        if self.is_declared { self.apply_nullable(shape, schemas) } else { Ok(shape) }
    }

    fn compile_at(&mut self, step: Step<'a>, schemas: &[&'a Node]) -> Result<Shape, String> {
        self.path.push(step);
        let shape = self.compile(schemas)?;
        self.path.pop();
        Ok(shape)
    }

    fn extend(
        &mut self,
        mut parts: Parts<'a>,
        mut unions: Vec<Union<'a>>,
        schemas: &[&'a Node],
    ) -> Result<Shape, String> {
        let mut fresh = Parts::default();
        schemas.iter().try_for_each(|schema| self.gather(schema, &mut fresh))?;
        for keyword in ["anyOf", "oneOf"] {
            unions.extend(fresh.all(keyword).map(|options| (keyword, options.items())));
        }
        self.spend(parts.0.iter().map(|part| keywords::size(part)).sum::<usize>() + 1)?;
        parts.0.extend(&fresh.0);

        let mut shape = self.deeper(|this| match unions.pop() {
            Some(union) => this.split(&parts, &unions, union),
            None => this.plain(&parts),
        })?;
        let default =
            fresh.all("default").find_map(Node::scalar).filter(|it| self.is_declared && !it.is_null());
        let stated = fresh.text("description").map(|text| text.replace('\n', " "));
        let notes = [stated, Some(shape.description), default.map(|default| format!("Default: {default}."))];
        let notes: Vec<_> = notes.into_iter().flatten().filter(|note| !note.is_empty()).collect();
        shape.description = notes.join(" ").trim_end().into();
        Ok(shape)
    }

    /// Adds a schema to `parts`, with all that it refers to.
    fn gather(&mut self, schema: &'a Node, parts: &mut Parts<'a>) -> Result<(), String> {
        self.spend(1 + keywords::size(schema))?;
        match (schema, schema.as_bool()) {
            (Node::Object(_), _) => {
                keywords::check(schema, self.is_declared, std::ptr::eq(schema, self.root))?
            }
            (_, Some(true)) => return Ok(()),
            (_, Some(false)) => return Err(keywords::NOTHING_FITS.into()),
            _ => return Err("a schema must be an object".into()),
        }
        parts.0.push(schema);
        let referred = schema.get("$ref").and_then(Node::as_str).map(|it| self.resolve(it)).transpose()?;
        let mut inner = referred.into_iter().chain(schema.get("allOf").into_iter().flat_map(Node::items));
        self.deeper(|this| inner.try_for_each(|schema| this.gather(schema, parts)))
    }

    /// The schemas that hold wherever this one does. It has been gathered, so its `$ref` leads somewhere.
    fn included(&self, schema: &'a Node) -> impl Iterator<Item = &'a Node> + use<'a> {
        let referred = schema.get("$ref").and_then(Node::as_str).and_then(|it| self.resolve(it).ok());
        referred.into_iter().chain(schema.get("allOf").into_iter().flat_map(Node::items))
    }

    fn resolve(&self, reference: &str) -> Result<&'a Node, String> {
        let pointer = reference.strip_prefix('#').filter(|it| it.is_empty() || it.starts_with('/'));
        let pointer = pointer.ok_or("only a `$ref` that begins with `#/` is supported")?;
        let step = |node: &'a Node, step: &str| {
            // Below an `$id`, a reference would start from there.
            let is_rebased =
                !std::ptr::eq(node, self.root) && node.get("$id").and_then(Node::as_str).is_some();
            let next = match node {
                Node::List(items) => items.get(step.parse::<usize>().ok()?),
                _ => node.get(&step.replace("~1", "/").replace("~0", "~")),
            };
            next.filter(|_| !is_rebased)
        };
        let found = percent_decoded(pointer).and_then(|it| it.split('/').skip(1).try_fold(self.root, step));
        found.ok_or_else(|| format!("the `$ref` {reference:?} leads nowhere"))
    }

    /// Whether the operator allows free JSON at `path`, followed by `step`.
    fn is_free(&mut self, step: Option<Step<'a>>) -> bool {
        let here: Vec<_> = self.path.iter().chain(&step).collect();
        let mut free = false;
        for (place, used) in &mut self.free {
            let reaches =
                |(wanted, found): (&Step<'_>, &&Step<'_>)| *wanted == Step::Values || wanted == *found;
            if place.len() <= here.len() && place.iter().zip(&here).all(reaches) {
                (free, *used) = (true, true);
            }
        }
        free
    }

    fn pattern(&mut self, source: &'a str) -> Result<Pattern, String> {
        if let Some(known) = self.patterns.get(source) {
            return Ok(known.clone());
        }
        let pattern = if self.is_declared { Pattern::declared(source) } else { Pattern::derived(source) }?;
        self.spend(PATTERN_SIZE * pattern.size())?;
        Ok(self.patterns.entry(source).or_insert(pattern).clone())
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, String>) -> Result<T, String> {
        if self.is_declared && self.depth == MAX_DEPTH {
            self.path.truncate(2);
            return Err(format!("its schema is recursive, or nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// A few references that each use the next twice would otherwise take all memory.
    fn spend(&mut self, size: usize) -> Result<(), String> {
        self.size += size;
        if self.is_declared && self.size > MAX_SIZE {
            self.path.clear();
            return Err(format!(
                "its schema has more than {MAX_SIZE} keywords and values once it is expanded"
            ));
        }
        Ok(())
    }
}

fn percent_decoded(text: &str) -> Option<String> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
