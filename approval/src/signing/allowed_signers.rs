//! OpenSSH's `allowed_signers` format: `PRINCIPALS [OPTIONS] KEY-TYPE KEY [COMMENT]`.
//!
//! `ssh-keygen` refuses an option that it does not know, so our two additions are spelled as namespaces.

use std::time::{Duration, SystemTime};

use super::{APPROVAL_NAMESPACE, Approver, Approvers, PublicKey, Role, VOUCH_NAMESPACE};
use crate::Invalid;
use crate::text::matches_any;

const FURTHEST_ZONE_WEST: Duration = Duration::from_secs(12 * 3600);
const FURTHEST_ZONE_EAST: Duration = Duration::from_secs(14 * 3600);

impl Approvers {
    /// Reads an OpenSSH `allowed_signers` file.
    ///
    /// In `namespaces="…"`, `target:PATTERN` limits a key to targets, and `stanchion-vouch` makes it a
    /// service key for the line's principals. Lines for other namespaces, for other key types and for
    /// certificate authorities give no authority. A file that gives none at all is an error.
    pub fn from_allowed_signers(text: &str) -> Result<Self, Invalid> {
        let mut approvers = Vec::new();
        for (index, line) in text.trim_start_matches('\u{feff}').lines().map(str::trim).enumerate() {
            if !line.is_empty() && !line.starts_with('#') {
                let on_line = |cause| Invalid::Line { line: index + 1, cause: Box::new(cause) };
                approvers.extend(parse_line(line).map_err(on_line)?);
            }
        }
        if approvers.is_empty() {
            return Err(Invalid::Malformed(
                "at least one `ssh-ed25519` key for the namespace `stanchion-approval`",
            ));
        }
        Self::new(approvers)
    }
}

fn parse_line(line: &str) -> Result<Option<Approver>, Invalid> {
    let (options, principals, key_type, key) = match split_unquoted(line, char::is_whitespace)[..] {
        [principals, key_type, key, ..] if is_key_type(key_type) => ("", principals, key_type, key),
        [principals, options, key_type, key, ..] if is_key_type(key_type) => {
            (options, principals, key_type, key)
        }
        _ => return Err(Invalid::Malformed("a name, options if any, and a public key")),
    };
    let options = Options::parse(options)?;
    let Some(role) = options.role().filter(|_| key_type == "ssh-ed25519") else { return Ok(None) };
    let key: PublicKey = format!("{key_type} {key}").parse()?;

    let mut approver = Approver::new(role, principals.trim_matches('"').split(','), key);
    if !options.targets.is_empty() {
        approver = approver.only_for(options.targets);
    }
    if let Some(time) = options.valid_after {
        approver = approver.valid_after(time);
    }
    if let Some(time) = options.valid_before {
        approver = approver.valid_before(time);
    }
    approver.check()?;
    Ok(Some(approver))
}

#[derive(Default)]
struct Options {
    cert_authority: bool,
    namespaces: Option<Vec<String>>,
    targets: Vec<String>,
    valid_after: Option<SystemTime>,
    valid_before: Option<SystemTime>,
}

impl Options {
    fn parse(text: &str) -> Result<Self, Invalid> {
        let mut options = Self::default();
        for option in split_unquoted(text, |c| c == ',') {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            let value = value.strip_prefix('"').and_then(|value| value.strip_suffix('"'));
            match (name.to_ascii_lowercase().as_str(), value) {
                ("cert-authority", None) => options.cert_authority = true,
                ("namespaces", Some(list)) if options.namespaces.is_none() => options.set_namespaces(list),
                ("valid-after", Some(time)) if options.valid_after.is_none() => {
                    options.valid_after = Some(parse_time(time, |local| local + FURTHEST_ZONE_WEST)?);
                }
                ("valid-before", Some(time)) if options.valid_before.is_none() => {
                    options.valid_before = Some(parse_time(time, |local| local - FURTHEST_ZONE_EAST)?);
                }
                _ => {
                    return Err(Invalid::Malformed(
                        "only the options namespaces=\"…\", valid-after=\"…\" and valid-before=\"…\", once each",
                    ));
                }
            }
        }
        Ok(options)
    }

    fn set_namespaces(&mut self, list: &str) {
        let namespaces = self.namespaces.insert(Vec::new());
        for item in list.split(',').map(str::trim) {
            match item.split_once("target:") {
                Some(("", pattern)) => self.targets.push(pattern.to_owned()),
                // Not a pattern, and so an error later: `!target:…` must not pass for a limit.
                Some(_) => self.targets.push(String::new()),
                None => namespaces.push(item.to_owned()),
            }
        }
    }

    fn role(&self) -> Option<Role> {
        match &self.namespaces {
            _ if self.cert_authority => None,
            None => Some(Role::Person),
            // The right to speak for others is given by name, never by a wildcard or by default.
            Some(listed) if listed.iter().any(|name| name == VOUCH_NAMESPACE) => {
                matches_any(listed, VOUCH_NAMESPACE).then_some(Role::Service)
            }
            Some(listed) => matches_any(listed, APPROVAL_NAMESPACE).then_some(Role::Person),
        }
    }
}

/// Reads `YYYYMMDD[HHMM[SS]][Z]`. Without `Z` it is in a zone that we cannot know, so `narrow`
/// moves it to where the key is valid in every zone.
fn parse_time(text: &str, narrow: fn(SystemTime) -> SystemTime) -> Result<SystemTime, Invalid> {
    const EXPECTED: Invalid = Invalid::Malformed("a time as YYYYMMDD[HHMM[SS]][Z]");
    let digits = text.strip_suffix(['Z', 'z']).unwrap_or(text);
    if !matches!(digits.len(), 8 | 12 | 14) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(EXPECTED);
    }
    let d = format!("{digits:0<14}");
    let rfc3339 = format!("{}-{}-{}T{}:{}:{}Z", &d[..4], &d[4..6], &d[6..8], &d[8..10], &d[10..12], &d[12..]);
    let time = humantime::parse_rfc3339(&rfc3339).map_err(|_| EXPECTED)?;
    Ok(if digits == text { narrow(time) } else { time })
}

fn is_key_type(word: &str) -> bool {
    ["ssh-", "sk-", "ecdsa-", "rsa-"].iter().any(|prefix| word.starts_with(prefix))
}

fn split_unquoted(text: &str, is_separator: fn(char) -> bool) -> Vec<&str> {
    let mut quoted = false;
    let at_separator = |c| {
        quoted ^= c == '"';
        !quoted && is_separator(c)
    };
    text.split(at_separator).filter(|part| !part.is_empty()).collect()
}
