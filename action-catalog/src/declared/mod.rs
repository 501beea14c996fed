//! Actions that are known only at start-up: a name, an effect and a JSON Schema.
//!
//! They become rows of the same table as typed actions, so one parser, one policy and one gate serve both. The table is
//! filled once, and nothing adds to it afterwards.

mod call;
mod template;

pub use self::call::Declared;
use self::call::Definition;
use self::template::Template;
use crate::shape::Shape;
use crate::table::{Entry, Slot, Table};
use crate::{ActionInfo, Catalog, CatalogError, Effect, Grade, OrderedJson};

const MAX_NAME_BYTES: usize = 128;

/// A catalogue whose [`catalog!`](crate::catalog!) has a `declared` group.
///
/// ```
/// use serde_json::json;
/// use stanchion_action_catalog::{Catalog, Declaration, DeclaredCatalog, catalog};
///
/// catalog! { enum Tools { declared { Tool } } }
///
/// let schema = json!({"type": "object", "properties": {"pod": {"type": "string"}}});
/// Tools::declare([Declaration::write("restart", schema).target("pod/{pod}")])?;
///
/// let call = Tools::parse_tool_call("restart", r#"{"pod": "web-1"}"#)?;
/// assert_eq!(call.target().as_str(), "pod/web-1");
/// assert!(Tools::parse_tool_call("restart", r#"{"pod": ".."}"#).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait DeclaredCatalog: Catalog {
    /// Adds these actions to the typed ones, and closes the catalogue for the life of the process. Until then no call
    /// parses, and no policy or gate can be built.
    ///
    /// # Errors
    ///
    /// If a declaration cannot be enforced or a name is taken, nothing is added. A second success is not possible.
    fn declare(actions: impl IntoIterator<Item = Declaration>) -> Result<(), CatalogError>;

    /// The call, unless its action is a typed one.
    fn as_declared(&self) -> Option<&Declared<Self>>;
}

/// One action, as an operator pins it.
#[derive(Debug, Clone)]
#[must_use]
pub struct Declaration {
    name: String,
    effect: Effect,
    schema: OrderedJson,
    description: Option<String>,
    target: Option<String>,
    free_json: Vec<String>,
    grade: Option<Grade>,
    blast_radius: Option<u32>,
}

impl Declaration {
    /// `name` is 1 to 128 letters, digits and `_-.`, as in MCP. `schema` is the JSON Schema of the arguments: a
    /// `serde_json::Value`, or an [`OrderedJson`] to keep the order of its properties.
    pub fn new(name: impl Into<String>, effect: Effect, schema: impl Into<OrderedJson>) -> Self {
        Self {
            name: name.into(),
            effect,
            schema: schema.into(),
            description: None,
            target: None,
            free_json: Vec::new(),
            grade: None,
            blast_radius: None,
        }
    }

    /// An action that changes nothing. It has no time window, and is charged to the query budget.
    pub fn read(name: impl Into<String>, schema: impl Into<OrderedJson>) -> Self {
        Self::new(name, Effect::Read, schema)
    }

    /// An action that changes its target. It has no undo, so each call needs an approval of its own.
    pub fn write(name: impl Into<String>, schema: impl Into<OrderedJson>) -> Self {
        Self::new(name, Effect::Write, schema)
    }

    /// What the model reads. The default is the schema's own description.
    pub fn description(mut self, text: impl Into<String>) -> Self {
        self.description = Some(text.into());
        self
    }

    /// How a call's target is made, such as `kubernetes/{namespace}/pod/{name}`. The default is the action's name.
    ///
    /// `{name}` is one segment. As the last, `{path...}` is a relative path of one or more, and `{/path...}` an absolute
    /// one. An argument that is named here becomes required, and cannot look like a pattern, a list or an option. For a
    /// tool that gives no character a meaning, `{name:literal}` or `{/path...:literal}` lets in names such as `[id].tsx`.
    pub fn target(mut self, template: impl Into<String>) -> Self {
        self.target = Some(template.into());
        self
    }

    /// Lets this argument, and all inside it, be any JSON wherever the schema leaves that open. A nested argument is
    /// named with dots, and `*` names every argument.
    pub fn allow_free_json(mut self, argument: impl Into<String>) -> Self {
        self.free_json.push(argument.into());
        self
    }

    /// A write's grade. The default is [`Grade::Unconditional`].
    pub fn grade(mut self, grade: Grade) -> Self {
        self.grade = Some(grade);
        self
    }

    /// How many instances one call of a write changes. The default is 1.
    pub fn blast_radius(mut self, instances: u32) -> Self {
        self.blast_radius = Some(instances);
        self
    }

    /// Whether it could be declared, without declaring it.
    pub fn check(&self) -> Result<(), CatalogError> {
        self.compile().map(drop)
    }

    /// The arguments as a call would hold them, with the call's target. A catalogue is declared only once.
    #[cfg(fuzzing)]
    #[doc(hidden)]
    pub fn try_arguments(
        &self,
        text: &[u8],
    ) -> Option<Result<(serde_json::Value, crate::Target), crate::ParseError>> {
        let (shape, template) = self.compile().ok()?;
        Some(crate::parse::from_text(text, crate::MAX_CALL_BYTES).and_then(|mut arguments| {
            shape.check(&mut arguments)?;
            template.fill(&arguments).map(|target| (arguments, target))
        }))
    }

    fn compile(&self) -> Result<(Shape, Template), CatalogError> {
        let refuse = |problem: &str| CatalogError::new(&self.name, problem);
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
        if !(1..=MAX_NAME_BYTES).contains(&self.name.len()) || !self.name.bytes().all(is_plain) {
            return Err(refuse("a name must be 1 to 128 letters, digits and `_-.`"));
        }
        if self.effect == Effect::Read && (self.grade.is_some() || self.blast_radius.is_some()) {
            return Err(refuse("only a write has a grade or a blast radius"));
        }
        let mut shape = Shape::of_schema(&self.schema.0, &self.free_json).map_err(|it| refuse(&it))?;
        let template = Template::new(self.target.as_ref().unwrap_or(&self.name), &mut shape);
        if let Some(description) = &self.description {
            shape.description.clone_from(description);
        }
        Ok((shape, template.map_err(|it| refuse(&it))?))
    }
}

/// What [`DeclaredCatalog::declare`] does. `wrap` is the catalogue's variant.
pub fn declare<C: Catalog>(
    slot: &Slot<C>,
    wrap: fn(Declared<C>) -> C,
    declarations: impl IntoIterator<Item = Declaration>,
) -> Result<(), CatalogError> {
    let mut entries = (slot.typed)();
    let mut names = std::collections::BTreeSet::new();
    for entry in &entries {
        names.insert(entry.info.as_ref().map_err(Clone::clone)?.name.to_owned());
    }
    let mut compiled = Vec::new();
    for declaration in declarations {
        // An approver would not tell two names apart by their case.
        if !names.insert(declaration.name.to_ascii_lowercase()) {
            return Err(CatalogError::new(&declaration.name, "another action has that name"));
        }
        compiled.push((declaration.compile()?, declaration));
    }

    let mut result = Err(CatalogError::closed());
    slot.table.get_or_init(|| {
        result = Ok(());
        entries
            .extend(compiled.into_iter().map(|(compiled, declaration)| entry(declaration, compiled, wrap)));
        Table::new(entries)
    });
    result
}

/// The table lasts as long as the process, so what it needs is leaked. That happens once.
fn entry<C: Catalog>(
    declaration: Declaration,
    (arguments, template): (Shape, Template),
    wrap: fn(Declared<C>) -> C,
) -> Entry<C> {
    let Declaration { name, effect, grade, blast_radius, .. } = declaration;
    let name: &str = name.leak();
    let definition: &Definition =
        Box::leak(Box::new(Definition { name, effect, blast_radius: blast_radius.unwrap_or(1), template }));
    let grade = (effect == Effect::Write).then(|| grade.unwrap_or(Grade::Unconditional));
    Entry {
        info: Ok(ActionInfo {
            name,
            effect,
            arguments,
            kubernetes: &[],
            grade,
            has_undo: false,
            is_declared: true,
        }),
        build: Box::new(move |_, arguments| Declared::new(definition, arguments.take()).map(wrap)),
    }
}
