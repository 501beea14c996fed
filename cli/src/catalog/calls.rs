//! The command's catalogue: the built-in actions, and those that the settings file declares.

use serde_json::Value;
use stanchion_action_catalog::builtin::{
    GitRevert, ReadConfigHistory, ReadEvents, ReadMetrics, ReadPodLogs, ScaleReplica, SetConfig,
};
use stanchion_action_catalog::{Declaration, DeclaredCatalog, OrderedJson, catalog};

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
    let declarations = settings.actions.iter().map(|(name, action)| declaration(name, action, settings));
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
