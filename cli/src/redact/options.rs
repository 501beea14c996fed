//! The flags that configure the redactor.

use std::env::{self, VarError};
use std::path::PathBuf;

use stanchion_redact::{BuildError, Pii, Redactor, Replacement, RuleSet};

use super::report::terminal::warn;
use crate::failure::Failure;
use crate::{input, size};

const MAX_RULE_FILE_LEN: u64 = 16 << 20;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Mask personal data too: all kinds, or some, as in --pii=email,ipv4
    #[arg(long, value_name = "KINDS", num_args = 0.., require_equals = true, value_delimiter = ',', value_parser = kind)]
    pii: Option<Vec<Pii>>,
    /// Add the rules of a Stanchion rule file or a gitleaks configuration
    #[arg(long, value_name = "FILE")]
    pub(super) rules: Vec<PathBuf>,
    /// Mask the value of this environment variable wherever it stands
    #[arg(long, value_name = "NAME")]
    known_env: Vec<String>,
    /// Write this in place of each secret [default: [REDACTED]]
    #[arg(long, value_name = "TEXT", group = "replacement")]
    mask: Option<String>,
    /// Name the rule in each mask
    #[arg(long, group = "replacement")]
    name_rules: bool,
    /// Give equal secrets equal pseudonyms, keyed with the value of this environment variable
    #[arg(long, value_name = "NAME", group = "replacement")]
    pseudonym_key_env: Option<String>,
    /// The longest JSON document to buffer [default: 64 MiB]
    #[arg(long, value_name = "SIZE", value_parser = size::parse::<usize>)]
    pub(crate) max_document_bytes: Option<usize>,
}

fn kind(id: &str) -> Result<Pii, String> {
    let ids = || Pii::ALL.iter().map(|kind| kind.id()).collect::<Vec<_>>().join(", ");
    Pii::ALL.iter().copied().find(|kind| kind.id() == id).ok_or_else(|| format!("the kinds are {}", ids()))
}

/// The error of `env::var` would quote the value.
fn variable(name: &str) -> Result<String, Failure> {
    env::var(name).map_err(|error| {
        let fault = if error == VarError::NotPresent { "is not set" } else { "is not UTF-8" };
        Failure::error(format!("the environment variable {name} {fault}"))
    })
}

impl Options {
    pub(crate) fn redactor(&self) -> Result<Redactor, Failure> {
        let mut builder = Redactor::builder().replacement(self.replacement()?);
        if let Some(kinds) = &self.pii {
            builder = builder.pii(if kinds.is_empty() { Pii::ALL } else { kinds });
        }
        for path in &self.rules {
            let text = input::read_text(Some(path), MAX_RULE_FILE_LEN)?;
            let rules = RuleSet::from_toml(&text).map_err(|error| Failure::in_file(path, error))?;
            rules.notices().for_each(|notice| warn(&path.to_string_lossy(), notice));
            builder = builder.rules(rules);
        }
        for name in &self.known_env {
            builder = builder.known_value(variable(name)?);
        }
        if let Some(limit) = self.max_document_bytes {
            builder = builder.max_document_bytes(limit);
        }
        builder.build().map_err(|error| match error {
            BuildError::KnownValueTooShort { index, minimum, .. } => Failure::error(format!(
                "the value of {} is too short to match safely: it needs {minimum} bytes",
                self.known_env[index]
            )),
            BuildError::KnownValueTooLong { index, maximum, .. } => Failure::error(format!(
                "the value of {} is longer than {maximum} bytes",
                self.known_env[index]
            )),
            error => Failure::error(error),
        })
    }

    fn replacement(&self) -> Result<Replacement, Failure> {
        Ok(match (&self.mask, &self.pseudonym_key_env) {
            (Some(text), _) => Replacement::fixed(text),
            (_, Some(name)) => Replacement::pseudonym(variable(name)?),
            _ if self.name_rules => Replacement::rule_name(),
            _ => Replacement::default(),
        })
    }
}
