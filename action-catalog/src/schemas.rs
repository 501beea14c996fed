use std::fmt;
use std::str::FromStr;

use serde_json::{Value, json};

use crate::shape::{Field, Kind, Shape};
use crate::{ActionInfo, Catalog, CatalogError, Effect, InvalidValue, Policy, triage};

/// An API that takes tool definitions, each with its own subset of JSON Schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI's Chat Completions in strict mode, and servers that copy it.
    OpenAi,
    /// OpenAI's Responses API in strict mode.
    OpenAiResponses,
    /// Anthropic's Messages API with strict tool use.
    Anthropic,
    /// Gemini's function declarations.
    Gemini,
    /// The Model Context Protocol. Its schemas state every limit as a keyword.
    Mcp,
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::OpenAi => "openai",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Mcp => "mcp",
        })
    }
}

impl FromStr for Provider {
    type Err = InvalidValue;

    fn from_str(name: &str) -> Result<Self, InvalidValue> {
        match name {
            "openai" => Ok(Self::OpenAi),
            "openai-responses" => Ok(Self::OpenAiResponses),
            "anthropic" => Ok(Self::Anthropic),
            "gemini" => Ok(Self::Gemini),
            "mcp" => Ok(Self::Mcp),
            _ => Err(InvalidValue::expected("openai, openai-responses, anthropic, gemini or mcp")),
        }
    }
}

/// What to tell a model about a catalogue. It comes from the same source as what the parser accepts.
#[derive(Debug, Clone)]
pub struct Schemas {
    tools: Vec<&'static ActionInfo>,
    triage: Shape,
}

impl Schemas {
    /// Offers the whole catalogue.
    pub fn of<C: Catalog>() -> Result<Self, CatalogError> {
        let actions = C::actions()?;
        Ok(Self { tools: actions.iter().collect(), triage: triage_shape(actions.iter())? })
    }

    /// Offers what `policy` allows at this moment: as tools, the actions that can run; in a triage result,
    /// also those that can be advice.
    pub fn allowed_by<C: Catalog>(policy: &Policy<C>) -> Result<Self, CatalogError> {
        Ok(Self {
            tools: policy.runnable_actions().collect(),
            triage: triage_shape(policy.admitted_actions())?,
        })
    }

    /// One tool for each action: the request's `tools`, or for Gemini its `functionDeclarations`.
    pub fn tools(&self, provider: Provider) -> Vec<Value> {
        self.tools.iter().map(|info| tool(info, provider)).collect()
    }

    /// The JSON Schema of a [`Triage`](crate::Triage), for the provider's structured output.
    pub fn triage(&self, provider: Provider) -> Value {
        self.triage.to_schema(provider)
    }
}

fn tool(info: &ActionInfo, provider: Provider) -> Value {
    let (name, description) = (info.name, info.description());
    let schema = Shape { description: String::new(), ..info.arguments.clone() }.to_schema(provider);
    match provider {
        Provider::OpenAi => json!({
            "type": "function",
            "function": {"name": name, "description": description, "strict": true, "parameters": schema},
        }),
        Provider::OpenAiResponses => {
            json!({"type": "function", "name": name, "description": description, "strict": true, "parameters": schema})
        }
        Provider::Anthropic => {
            json!({"name": name, "description": description, "strict": true, "input_schema": schema})
        }
        Provider::Gemini => json!({"name": name, "description": description, "parametersJsonSchema": schema}),
        Provider::Mcp => {
            let reads = info.effect == Effect::Read;
            let annotations = json!({"readOnlyHint": reads, "destructiveHint": !reads});
            json!({"name": name, "description": description, "inputSchema": schema, "annotations": annotations})
        }
    }
}

fn triage_shape<'a>(actions: impl Iterator<Item = &'a ActionInfo>) -> Result<Shape, CatalogError> {
    let field = |name: &str, shape| Field { name: name.into(), required: true, shape };
    let call = |info: &ActionInfo| {
        let name = Kind::Choice(vec![info.name.into()]).into();
        Shape::from(Kind::Object(vec![field("action", name), field("arguments", info.arguments.clone())]))
    };
    let calls: Vec<_> = actions.map(call).chain([Kind::Null.into()]).collect();
    let mut fields = triage::shape()?.fields().to_vec();
    for field in fields.iter_mut().filter(|field| field.name == triage::CALL && calls.len() > 1) {
        field.shape.kind = Kind::AnyOf(calls.clone());
    }
    Ok(Kind::Object(fields).into())
}
