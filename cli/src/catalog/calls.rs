//! The command's catalogue: the built-in actions, and those that the settings file declares.

use std::collections::BTreeSet;

use serde_json::Value;
use stanchion_action_catalog::builtin::{
    Builtin, GitRevert, ReadConfigHistory, ReadEvents, ReadMetrics, ReadPodLogs, ScaleReplica, SetConfig,
};
use stanchion_action_catalog::{Catalog, Declaration, DeclaredCatalog, OrderedJson, catalog};

use crate::failure::Failure;
use crate::input;
use crate::settings::{Action, Settings};

const MAX_SCHEMA_BYTES: u64 = 1 << 20;

catalog! {
    pub(crate) enum Calls {
        reads { Logs(ReadPodLogs), Events(ReadEvents), Metrics(ReadMetrics), History(ReadConfigHistory) }
        writes { Scale(ScaleReplica), Revert(GitRevert), Set(SetConfig) }
        declared { Own }
    }
}

/// Comes before any use of [`Calls`], and only once.
pub(crate) fn declare(settings: &Settings) -> Result<(), Failure> {
    declare_with_writes(settings, std::iter::empty())
}

/// Adds these names as writes that take no arguments, so that a stop can name them.
pub(crate) fn declare_with_writes(
    settings: &Settings,
    names: impl Iterator<Item = String>,
) -> Result<(), Failure> {
    let built_in = Builtin::actions().map_err(Failure::error)?.iter().map(|action| action.name());
    let mut taken: BTreeSet<_> =
        built_in.map(String::from).chain(settings.actions.keys().map(|name| name.to_lowercase())).collect();
    let named = names.filter(|name| taken.insert(name.to_lowercase()));
    let named = named.map(|name| Declaration::write(name, serde_json::json!({"type": "object"})));
    let named = named.filter(|declaration| declaration.check().is_ok()).map(Ok);
    let declarations =
        settings.actions.iter().map(|(name, action)| declaration(name, action, settings)).chain(named);
    Calls::declare(declarations.collect::<Result<Vec<_>, _>>()?).map_err(Failure::error)
}

fn declaration(name: &str, action: &Action, settings: &Settings) -> Result<Declaration, Failure> {
    let schema = match action.schema.clone().map(|schema| (Value::from(schema.clone()), schema)) {
        None => serde_json::json!({"type": "object"}).into(),
        Some((Value::String(file), _)) => {
            let path = settings.folder().join(file);
            let text = input::read_text(Some(&path), MAX_SCHEMA_BYTES)?;
            serde_json::from_str::<OrderedJson>(&text).map_err(|error| Failure::in_file(&path, error))?
        }
        Some((_, table)) => table,
    };
    let declaration = Declaration::new(name, action.effect, schema);
    let declaration = action.description.iter().fold(declaration, Declaration::description);
    let declaration = action.target.iter().fold(declaration, Declaration::target);
    let declaration = action.grade.into_iter().fold(declaration, Declaration::grade);
    let declaration = action.blast_radius.into_iter().fold(declaration, Declaration::blast_radius);
    Ok(action.free_json.iter().fold(declaration, Declaration::allow_free_json))
}
