//! Where a catalogue is more than a provider takes. The figures are the providers' own, and can change.

use crate::shape::{Kind, Shape};
use crate::{ActionInfo, Provider};

const MAX_NAME_BYTES: usize = 64;

/// What providers count in a schema.
#[derive(Default)]
pub(super) struct Census {
    /// It has a map or free JSON, which no strict mode takes.
    pub(super) is_open: bool,
    /// It has a field that can be left out, and for which null cannot stand in.
    pub(super) needs_omission: bool,
    optional: usize,
    unions: usize,
    properties: usize,
    choices: usize,
    depth: usize,
}

impl Census {
    pub(super) fn of<'a>(shapes: impl IntoIterator<Item = &'a Shape>) -> Self {
        let mut census = Self::default();
        shapes.into_iter().for_each(|shape| shape.walk(0, &mut |shape, depth| census.count(shape, depth)));
        census
    }

    fn count(&mut self, shape: &Shape, depth: usize) {
        match &shape.kind {
            Kind::Any => self.is_open = true,
            Kind::AnyOf(_) => self.unions += 1,
            Kind::Choice(names) => self.choices += names.len(),
            Kind::Literal(values) => self.choices += values.len(),
            Kind::Object(object) => {
                self.is_open |= object.rest.is_some();
                self.properties += object.fields.len();
                self.depth = self.depth.max(depth + 1);
                for field in object.fields.iter().filter(|field| !field.required) {
                    self.optional += 1;
                    self.needs_omission |= !field.shape.takes_null();
                }
            }
            _ => {}
        }
    }

    /// Anthropic counts over a whole request, and OpenAI over one schema.
    fn excesses(&self, subject: &str, provider: Provider) -> Vec<String> {
        let limits: &[_] = match provider {
            Provider::Anthropic => &[
                (self.optional, 24, "optional parameters"),
                (self.unions, 16, "parameters with a union type"),
            ],
            Provider::OpenAi | Provider::OpenAiResponses => &[
                (self.properties, 5_000, "properties"),
                (self.choices, 1_000, "enum values"),
                (self.depth, 10, "levels of nesting"),
            ],
            Provider::Gemini | Provider::Mcp => &[],
        };
        limits.iter().filter_map(|&limit| excess(subject, provider, limit)).collect()
    }
}

fn excess(subject: &str, provider: Provider, (count, limit, what): (usize, usize, &str)) -> Option<String> {
    (count > limit).then(|| format!("{subject} has {count} {what}; the limit of {provider} is {limit}"))
}

/// Whether the provider is asked to hold the model to the tool's schema. `None` if it has no such mode.
///
/// OpenAI then makes the model give every field. That is harmless for a Rust type, whose author knows. A declared tool
/// may have fields that exclude each other.
pub(super) fn is_strict(info: &ActionInfo, provider: Provider) -> Option<bool> {
    let census = Census::of([&info.arguments]);
    match provider {
        Provider::OpenAi | Provider::OpenAiResponses => {
            Some(!(census.is_open || (info.is_declared && census.needs_omission)))
        }
        Provider::Anthropic => Some(!census.is_open),
        Provider::Gemini | Provider::Mcp => None,
    }
}

pub(super) fn of_tools(tools: &[&ActionInfo], provider: Provider) -> Vec<String> {
    let (mut warnings, mut strict) = (Vec::new(), Vec::new());
    for info in tools {
        let name = info.name;
        let is_accepted = match provider {
            Provider::Mcp => true,
            Provider::Gemini => {
                name.len() <= MAX_NAME_BYTES
                    && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            }
            _ => name.len() <= MAX_NAME_BYTES && !name.contains('.'),
        };
        if !is_accepted {
            warnings.push(format!("the name `{name}` is not one that {provider} accepts"));
        }
        match is_strict(info, provider) {
            Some(true) => strict.push(*info),
            Some(false) => warnings.push(format!(
                "`{name}` is offered without strict mode, in which {provider} cannot state its schema; \
                 its calls are still checked"
            )),
            None => {}
        }
    }
    if provider == Provider::Anthropic {
        warnings.extend(excess("the request", provider, (strict.len(), 20, "strict tools")));
        warnings
            .extend(Census::of(strict.iter().map(|info| &info.arguments)).excesses("the request", provider));
    } else {
        for info in strict {
            warnings.extend(Census::of([&info.arguments]).excesses(&format!("`{}`", info.name), provider));
        }
    }
    warnings
}

pub(super) fn of_triage(triage: &Shape, provider: Provider) -> Vec<String> {
    let census = Census::of([triage]);
    let mut warnings = census.excesses("the triage schema", provider);
    if census.is_open && !matches!(provider, Provider::Gemini | Provider::Mcp) {
        warnings.push(format!(
            "the triage schema has a map or free JSON, which {provider} refuses in strict mode"
        ));
    }
    warnings
}
