//! `stanchion catalog`: the built-in catalogue.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use stanchion_action_catalog::builtin::{Builtin, Namespace};
use stanchion_action_catalog::{Catalog, MAX_CALL_BYTES, Policy, PolicyBuilder, Provider, Roles, Schemas};

use crate::failure::Failure;
use crate::input;

const MAX_POLICY_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the actions, with their effects and arguments
    List,
    /// Print the tool definitions for a model provider, as JSON
    Schema {
        /// openai, openai-responses, anthropic, gemini or mcp
        #[arg(long)]
        provider: Provider,
        /// Print the schema of a triage result instead
        #[arg(long)]
        triage: bool,
        /// Only the actions that this policy (TOML or JSON) allows
        #[arg(long, value_name = "FILE")]
        policy: Option<PathBuf>,
    },
    /// Parse a call, and print it if it is valid. No policy is applied
    Check {
        /// The call as JSON, or a file that holds it [default: standard input]
        call: Option<PathBuf>,
    },
    /// Print least-privilege Kubernetes roles, as YAML
    Rbac {
        /// Roles in this namespace instead of cluster-wide ones. Can be repeated
        #[arg(long, short, value_name = "NAME")]
        namespace: Vec<Namespace>,
        /// Only the actions that this policy (TOML or JSON) allows
        #[arg(long, value_name = "FILE")]
        policy: Option<PathBuf>,
    },
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let output = match args.command {
        Command::List => list()?,
        Command::Schema { provider, triage, policy } => {
            let schemas = match policy {
                Some(path) => Schemas::allowed_by(&read_policy(&path)?),
                None => Schemas::of::<Builtin>(),
            };
            let schemas = schemas.map_err(Failure::error)?;
            format!(
                "{:#}\n",
                if triage { schemas.triage(provider) } else { Value::from(schemas.tools(provider)) }
            )
        }
        Command::Check { call } => format!("{}\n", json!(read_call(call.as_deref())?)),
        Command::Rbac { namespace, policy } => {
            let roles = match policy {
                Some(path) => Roles::allowed_by(&read_policy(&path)?),
                None => Roles::of::<Builtin>(),
            };
            namespace.into_iter().fold(roles.map_err(Failure::error)?, Roles::in_namespace).to_yaml()
        }
    };
    Ok(io::stdout().write_all(output.as_bytes())?)
}

fn list() -> Result<String, Failure> {
    let actions = Builtin::actions().map_err(Failure::error)?.iter();
    let lines = actions.map(|info| {
        let arguments = info.arguments().collect::<Vec<_>>().join(", ");
        format!("{:<20} {:<6} {} ({arguments})\n", info.name(), info.effect(), info.description())
    });
    Ok(lines.collect())
}

/// A call that does not parse is a refusal, an oversize one too; a file that cannot be read is an error.
pub(crate) fn read_call(path: Option<&Path>) -> Result<Builtin, Failure> {
    let inline = path.and_then(Path::to_str).filter(|text| text.trim_start().starts_with('{'));
    if let Some(json) = inline.filter(|text| !Path::new(text).exists()) {
        return Builtin::parse(json).map_err(Failure::refused);
    }
    let text = input::read_start(path, MAX_CALL_BYTES as u64 + 1)?;
    Builtin::parse(text).map_err(Failure::refused)
}

fn read_policy(path: &Path) -> Result<Policy<Builtin>, Failure> {
    read_policy_builder(path)?.build().map_err(|error| Failure::in_file(path, error))
}

pub(crate) fn read_policy_builder(path: &Path) -> Result<PolicyBuilder<Builtin>, Failure> {
    let text = input::read_text(Some(path), MAX_POLICY_BYTES)?;
    if text.trim_start().starts_with('{') {
        serde_json::from_str(&text).map_err(|error| Failure::in_file(path, error))
    } else {
        toml::from_str(&text).map_err(|error| Failure::in_file(path, error))
    }
}
