//! `stanchion catalog`: the built-in actions, and those that the settings file declares.

mod calls;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;
use stanchion_action_catalog::builtin::Namespace;
use stanchion_action_catalog::{Catalog, MAX_CALL_BYTES, Policy, PolicyBuilder, Provider, Roles, Schemas};

pub(crate) use self::calls::{Calls, declare, declare_with_writes};
use crate::failure::{Failure, printable};
use crate::{input, settings};

const MAX_POLICY_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: settings::Flag,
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
    declare(&args.settings.load()?)?;
    let output = match args.command {
        Command::List => list()?,
        Command::Schema { provider, triage, policy } => {
            let schemas = match policy {
                Some(path) => Schemas::allowed_by(&read_policy(&path)?),
                None => Schemas::of::<Calls>(),
            };
            let schemas = schemas.map_err(Failure::error)?;
            let warnings =
                if triage { schemas.triage_warnings(provider) } else { schemas.tool_warnings(provider) };
            for warning in warnings {
                _ = writeln!(io::stderr(), "stanchion: warning: {warning}");
            }
            if triage {
                format!("{:#}\n", schemas.ordered_triage(provider))
            } else {
                serde_json::to_string_pretty(&schemas.ordered_tools(provider)).map_err(Failure::error)? + "\n"
            }
        }
        Command::Check { call } => format!("{}\n", json!(read_call(call.as_deref())?)),
        Command::Rbac { namespace, policy } => {
            let roles = match policy {
                Some(path) => Roles::allowed_by(&read_policy(&path)?),
                None => Roles::of::<Calls>(),
            };
            namespace.into_iter().fold(roles.map_err(Failure::error)?, Roles::in_namespace).to_yaml()
        }
    };
    Ok(io::stdout().write_all(output.as_bytes())?)
}

fn list() -> Result<String, Failure> {
    let actions = Calls::actions().map_err(Failure::error)?.iter();
    let lines = actions.map(|info| {
        let arguments = info.arguments().collect::<Vec<_>>().join(", ");
        let description = info.description().replace('\n', " ");
        printable(&format!("{:<20} {:<6} {description} ({arguments})\n", info.name(), info.effect()))
    });
    Ok(lines.collect())
}

/// A call that does not parse is a refusal, an oversize one too; a file that cannot be read is an error.
pub(crate) fn read_call(path: Option<&Path>) -> Result<Calls, Failure> {
    let inline = path.and_then(Path::to_str).filter(|text| text.trim_start().starts_with('{'));
    if let Some(json) = inline.filter(|text| !Path::new(text).exists()) {
        return Calls::parse(json).map_err(Failure::refused);
    }
    let text = input::read_start(path, MAX_CALL_BYTES as u64 + 1)?;
    Calls::parse(text).map_err(Failure::refused)
}

fn read_policy(path: &Path) -> Result<Policy<Calls>, Failure> {
    read_policy_builder(path)?.build().map_err(|error| Failure::in_file(path, error))
}

pub(crate) fn read_policy_builder(path: &Path) -> Result<PolicyBuilder<Calls>, Failure> {
    let text = input::read_text(Some(path), MAX_POLICY_BYTES)?;
    if text.trim_start().starts_with('{') {
        serde_json::from_str(&text).map_err(|error| Failure::in_file(path, error))
    } else {
        toml::from_str(&text).map_err(|error| Failure::in_file(path, error))
    }
}
