//! The tools that exist: those that the settings turn on and the lock file holds. Each is a declared action.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde_json::{Value, json};
use stanchion_action_catalog::{
    Declaration, DeclaredCatalog, Effect, Grade, Level, OrderedJson, Policy, PolicyBuilder,
};

use crate::settings::{self, Declared};
use crate::{Definition, Error, Lock, Settings};

/// The tools that an agent may call, as the actions of the catalogue `C`. Clones are cheap.
pub struct Toolbox<C> {
    /// By the name that the agent uses.
    pub(crate) tools: Arc<BTreeMap<String, Tool<C>>>,
    /// Turned on, but not in the lock file.
    unpinned: Vec<String>,
    /// For the gate, which checks the level and the bounds again at the claim.
    pub(crate) policy: Policy<C>,
}

pub(crate) struct Tool<C> {
    pub(crate) server: String,
    /// As its server knows it.
    pub(crate) name: String,
    pub(crate) settings: settings::Tool,
    pub(crate) digest: String,
    /// What the agent is told about it.
    pub(crate) listing: BTreeMap<String, OrderedJson>,
    /// Its own, since a policy's targets hold for all of its actions.
    pub(crate) policy: Policy<C>,
}

impl<C: DeclaredCatalog> Toolbox<C> {
    /// Declares the tools in `C`, which a process can do only once.
    ///
    /// # Errors
    ///
    /// If a tool's settings do not fit its definition, or its schema cannot be enforced.
    pub fn declare(settings: &Settings, lock: &Lock) -> Result<Self, Error> {
        settings.check()?;
        let (mut pinned, mut declarations, mut unpinned) = (Vec::new(), Vec::new(), Vec::new());
        for declared in settings.declared() {
            let name = settings.public_name(declared);
            match lock.get(declared.server, declared.name) {
                Some(definition) => {
                    let listing = listing(&name, declared, definition);
                    check_precondition(declared, &listing, settings)
                        .map_err(|problem| declared.error(problem))?;
                    declarations.push(declaration(&name, declared, &listing)?);
                    pinned.push((name, declared, definition, listing));
                }
                None => unpinned.push(name),
            }
        }
        C::declare(declarations).map_err(|cause| Error::at("servers", cause))?;

        let base = Policy::builder().level(settings.level()).ask_confidence(false);
        let (mut tools, mut all) = (BTreeMap::new(), base.clone().allow_target("mcp/**"));
        for (name, declared, definition, listing) in pinned {
            all = narrowed(all, &name, declared.tool);
            let own = targets(declared)?.iter().fold(base.clone(), PolicyBuilder::allow_target);
            let tool = Tool {
                server: declared.server.to_owned(),
                name: declared.name.to_owned(),
                settings: declared.tool.clone(),
                digest: definition.digest().to_owned(),
                listing,
                policy: narrowed(own, &name, declared.tool).build().map_err(|cause| declared.error(cause))?,
            };
            tools.insert(name, tool);
        }
        let policy = all.build().map_err(|cause| Error::at("servers", cause))?;
        Ok(Self { tools: Arc::new(tools), unpinned, policy })
    }

    /// The tools that are turned on but are not in the lock file. They are not listed, and do not run.
    pub fn unpinned(&self) -> &[String] {
        &self.unpinned
    }

    pub(crate) fn can_write(&self) -> bool {
        let runs = |name: &str| self.policy.level_of(name) >= Level::R4;
        self.tools.iter().any(|(name, tool)| tool.settings.effect == Effect::Write && runs(name))
    }
}

impl<C> Tool<C> {
    pub(crate) fn schema(&self) -> Value {
        schema(&self.listing).into()
    }
}

fn schema(listing: &BTreeMap<String, OrderedJson>) -> OrderedJson {
    listing.get("inputSchema").cloned().unwrap_or_else(|| Value::Null.into())
}

/// The locked definition, less what the gateway makes untrue.
fn listing(name: &str, declared: Declared<'_>, definition: &Definition) -> BTreeMap<String, OrderedJson> {
    let mut members = definition.members();
    // A client would insist on structured content, and show the model that in place of the fenced text.
    members.remove("outputSchema");
    // Tasks are not offered.
    members.remove("execution");
    let annotations = members.remove("annotations").map(Value::from).filter(Value::is_object);
    let mut annotations = annotations.unwrap_or_else(|| json!({}));
    annotations["readOnlyHint"] = (declared.tool.effect == Effect::Read).into();
    members.extend([("name".into(), Value::from(name).into()), ("annotations".into(), annotations.into())]);
    members.extend(declared.tool.schema.clone().map(|schema| ("inputSchema".into(), schema)));
    members
}

fn declaration(
    name: &str,
    declared: Declared<'_>,
    listing: &BTreeMap<String, OrderedJson>,
) -> Result<Declaration, Error> {
    let tool = declared.tool;
    let resource: String = tool.resource.iter().map(|argument| format!("/{{{argument}}}")).collect();
    let grade = tool
        .precondition
        .as_ref()
        .map(|_| Grade::Conditional)
        .or(tool.check.as_ref().map(|_| Grade::Checked));
    let declaration = Declaration::new(name, tool.effect, schema(listing))
        .target(format!("mcp/{}{resource}", declared.server));
    let declaration = grade.into_iter().fold(declaration, Declaration::grade);
    let declaration = tool.free_json.iter().fold(declaration, Declaration::allow_free_json);
    declaration.check().map_err(|cause| declared.error(cause))?;
    Ok(declaration)
}

fn check_precondition(
    declared: Declared<'_>,
    listing: &BTreeMap<String, OrderedJson>,
    settings: &Settings,
) -> Result<(), String> {
    let settings::Tool { precondition, check, .. } = declared.tool;
    if precondition.is_some() && check.is_some() {
        return Err("give `precondition` or `check`, not both".into());
    }
    let schema = Value::from(schema(listing));
    let mut named = precondition.iter().chain(check.iter().flat_map(|check| &check.arguments));
    if let Some(unknown) = named.find(|argument| schema["properties"].get(argument).is_none()) {
        return Err(format!("it has no argument {unknown:?}"));
    }
    let is_a_read = |name: &str| {
        settings
            .declared()
            .any(|it| (it.server, it.name, it.tool.effect) == (declared.server, name, Effect::Read))
    };
    match check {
        Some(check) if !is_a_read(&check.tool) => {
            Err("`check` must name a read of the same server that is on".into())
        }
        _ => Ok(()),
    }
}

/// A pattern for another server would match nothing, which is never what was meant.
fn targets(declared: Declared<'_>) -> Result<Vec<String>, Error> {
    let root = format!("mcp/{}/", declared.server);
    let targets = declared.tool.targets.clone().unwrap_or_else(|| vec![format!("{root}**")]);
    if declared.tool.targets.is_some() && declared.tool.resource.is_empty() {
        Err(declared.error("`targets` needs a `resource`, which names the arguments that make up the target"))
    } else if targets.iter().all(|pattern| pattern.starts_with(&root)) {
        Ok(targets)
    } else {
        Err(declared.error(format!("each of its targets must begin with {root}")))
    }
}

fn narrowed<C: DeclaredCatalog>(
    policy: PolicyBuilder<C>,
    name: &str,
    tool: &settings::Tool,
) -> PolicyBuilder<C> {
    let policy = tool.level.into_iter().fold(policy, |policy, level| policy.lower_level(name, level));
    tool.bounds.iter().fold(policy, |policy, (argument, bound)| policy.bound(name, argument, bound.clone()))
}

impl<C: Clone> Clone for Toolbox<C> {
    fn clone(&self) -> Self {
        Self { tools: self.tools.clone(), unpinned: self.unpinned.clone(), policy: self.policy.clone() }
    }
}

impl<C> fmt::Debug for Toolbox<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Toolbox").field("tools", &self.tools.keys()).finish_non_exhaustive()
    }
}
