//! What each server is handed, and which of that is secret.
//!
//! A server inherits the gateway's environment, as it would have inherited the client's. A variable that the settings
//! name as one server's secret is kept from the others. Every secret that is handed over becomes a known value, so it
//! is masked even where a server prints it with nothing around it.

use std::collections::BTreeSet;
use std::env;
use std::ops::RangeInclusive;

use stanchion_redact::Redactor;

use crate::Error;
use crate::settings::{Server, Settings};

/// What the redactor takes as a known value.
const KNOWN_BYTES: RangeInclusive<usize> = 8..=32 << 10;
/// An SSH agent can sign approvals.
const NEVER_INHERITED: [&str; 1] = ["SSH_AUTH_SOCK"];

/// Replaces each `${NAME}` with what `value` gives for it.
fn substitute(text: &str, mut value: impl FnMut(&str) -> String) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((name, after)) = after.split_once('}')
    {
        out.extend([before, &value(name)]);
        rest = after;
    }
    out + rest
}

/// [`known_values`] has made sure that each variable is set.
pub(crate) fn expand(text: &str) -> String {
    substitute(text, |name| env::var(name).unwrap_or_default())
}

fn named_secrets(server: &Server) -> BTreeSet<String> {
    let mut names: BTreeSet<_> = server.secrets.iter().cloned().collect();
    for text in server.headers.values().chain(server.env.values()) {
        substitute(text, |name| {
            names.insert(name.to_owned());
            String::new()
        });
    }
    names
}

/// The variables that a child must not inherit, unless they are among its `own`.
pub(crate) fn withheld(settings: &Settings, own: &[String]) -> Vec<String> {
    let all = settings.servers.values().flat_map(named_secrets).chain(NEVER_INHERITED.map(String::from));
    all.filter(|name| !own.contains(name)).collect()
}

pub(crate) fn known_values(settings: &Settings) -> Result<BTreeSet<String>, Error> {
    let (mut known, mut suspects) = (BTreeSet::new(), Vec::new());
    for (name, server) in &settings.servers {
        for variable in named_secrets(server) {
            let refuse =
                |problem| Error::at(format!("servers.{name}"), format!("the variable {variable} {problem}"));
            let value = env::var(&variable).map_err(|_| refuse("is not set, or is not UTF-8"))?;
            if !KNOWN_BYTES.contains(&value.trim().len()) {
                return Err(refuse("must hold 8 bytes to 32 KiB, or it cannot be masked safely"));
            }
            known.insert(value);
        }
        suspects.extend(server.env.iter().map(|(name, value)| format!("{name}={}", expand(value))));
        suspects.extend(server.headers.iter().map(|(name, value)| format!("{name}: {}", expand(value))));
        suspects.extend(server.url.iter().cloned().chain([server.command.join(" ")]));
    }
    let inherited = env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
    let standard = Redactor::default();
    for text in suspects.into_iter().chain(inherited) {
        let found = standard.findings(&text).into_iter().filter_map(|finding| text.get(finding.span()));
        known.extend(found.filter(|secret| KNOWN_BYTES.contains(&secret.trim().len())).map(String::from));
    }
    Ok(known)
}
