mod limits;

use serde_json::Value;

use self::limits::Census;
use crate::ordered::Node;
use crate::shape::{Field, Kind, Shape, Style};
use crate::{ActionInfo, Catalog, CatalogError, Effect, OrderedJson, Policy, Provider, triage};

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
    ///
    /// A `Value` sorts its keys. [`ordered_tools`](Self::ordered_tools) keeps the arguments in their order.
    pub fn tools(&self, provider: Provider) -> Vec<Value> {
        self.ordered_tools(provider).into_iter().map(Value::from).collect()
    }

    /// The JSON Schema of a [`Triage`](crate::Triage), for the provider's structured output.
    ///
    /// A `Value` sorts its keys, so the model is asked for its call before its reasoning. Prefer
    /// [`ordered_triage`](Self::ordered_triage).
    pub fn triage(&self, provider: Provider) -> Value {
        self.ordered_triage(provider).into()
    }

    /// As [`tools`](Self::tools), with each object's properties in the order of their declaration.
    pub fn ordered_tools(&self, provider: Provider) -> Vec<OrderedJson> {
        self.tools.iter().map(|info| OrderedJson(tool(info, provider))).collect()
    }

    /// As [`triage`](Self::triage), with the reasoning before the confidence and the call.
    pub fn ordered_triage(&self, provider: Provider) -> OrderedJson {
        OrderedJson(self.triage.to_schema(style(provider, !Census::of([&self.triage]).is_open)))
    }

    /// A sentence for each way in which the tools pass the provider's limits, or lose its strict mode. Log them at
    /// start-up: the provider may refuse the whole request.
    pub fn tool_warnings(&self, provider: Provider) -> Vec<String> {
        limits::of_tools(&self.tools, provider)
    }

    /// As [`tool_warnings`](Self::tool_warnings), for the triage schema.
    pub fn triage_warnings(&self, provider: Provider) -> Vec<String> {
        limits::of_triage(&self.triage, provider)
    }
}

fn style(provider: Provider, is_strict: bool) -> Style {
    let is_openai = matches!(provider, Provider::OpenAi | Provider::OpenAiResponses);
    Style { provider, requires_every_field: is_openai && is_strict }
}

fn tool(info: &ActionInfo, provider: Provider) -> Node {
    let is_strict = limits::is_strict(info, provider);
    let arguments = Shape { description: String::new(), ..info.arguments.clone() };
    let schema_key = match provider {
        Provider::OpenAi | Provider::OpenAiResponses => "parameters",
        Provider::Anthropic => "input_schema",
        Provider::Gemini => "parametersJsonSchema",
        Provider::Mcp => "inputSchema",
    };
    let mut tool = vec![("name", Node::of(info.name)), ("description", Node::of(info.description()))];
    tool.extend(is_strict.map(|is_strict| ("strict", Node::of(is_strict))));
    tool.push((schema_key, arguments.to_schema(style(provider, is_strict == Some(true)))));

    let function = ("type", Node::of("function"));
    match provider {
        Provider::OpenAi => tool = vec![function, ("function", Node::object(tool))],
        Provider::OpenAiResponses => tool.insert(0, function),
        Provider::Anthropic | Provider::Gemini => {}
        Provider::Mcp => {
            let reads = info.effect == Effect::Read;
            let hints = [("readOnlyHint", Node::of(reads)), ("destructiveHint", Node::of(!reads))];
            tool.push(("annotations", Node::object(hints)));
        }
    }
    Node::object(tool)
}

fn triage_shape<'a>(actions: impl Iterator<Item = &'a ActionInfo>) -> Result<Shape, CatalogError> {
    let field = |name: &str, shape| Field { name: name.into(), required: true, rank: 0, shape };
    let call = |info: &ActionInfo| {
        let name = Kind::Choice(vec![info.name.into()]).into();
        Shape::from(vec![field("action", name), field("arguments", info.arguments.clone())])
    };
    let calls: Vec<_> = actions.map(call).chain([Kind::Null.into()]).collect();
    let mut fields = triage::shape()?.fields().to_vec();
    for field in fields.iter_mut().filter(|field| field.name == triage::CALL && calls.len() > 1) {
        field.shape.kind = Kind::AnyOf(calls.clone());
    }
    Ok(fields.into())
}
