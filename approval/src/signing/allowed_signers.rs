//! OpenSSH's `allowed_signers` format: `PRINCIPALS [OPTIONS] KEY-TYPE KEY [COMMENT]`.
//!
//! `ssh-keygen` refuses an option that it does not know, so our two additions are spelled as namespaces.
//!
//! A line gives no authority here that OpenSSH would not give it, except that we also read a byte order mark, and
//! the first second of 1970 as a time.

use std::time::{Duration, SystemTime};

use super::approvers::Key;
use super::ssh::ed25519_of;
use super::{APPROVAL_NAMESPACE, Approver, Approvers, PublicKey, Role, VOUCH_NAMESPACE, public_half};
use crate::Invalid;
use crate::text::matches_any;

const HARDWARE_KEY_TYPE: &str = "sk-ssh-ed25519@openssh.com";
const FURTHEST_ZONE_WEST: Duration = Duration::from_secs(12 * 3600);
const FURTHEST_ZONE_EAST: Duration = Duration::from_secs(14 * 3600);

impl Approvers {
    /// Reads an OpenSSH `allowed_signers` file.
    ///
    /// In `namespaces="…"`, `target:PATTERN` limits a key to targets, and `stanchion-vouch` makes it a
    /// service key for the line's principals. Lines for other namespaces, for other key types and for
    /// certificate authorities give no authority, and hardware keys give none until
    /// [`allow_hardware_keys`](Self::allow_hardware_keys). A file with no Ed25519 key for us is an error.
    ///
    /// Read the result's [`warnings`](Self::warnings).
    pub fn from_allowed_signers(text: &str) -> Result<Self, Invalid> {
        let (mut entries, mut spaced_lines) = (Vec::new(), Vec::new());
        for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            if !text.trim().is_empty() && !text.trim_start().starts_with('#') {
                let on_line = |cause| Invalid::Line { line, cause: Box::new(cause) };
                let parsed = Line::parse(text).map_err(on_line)?;
                spaced_lines.extend(parsed.options.is_spoiled_by_a_space().then_some(line));
                entries.extend(parsed.approver().map_err(on_line)?);
            }
        }
        // People go by the first name that is listed with a key that counts.
        entries.sort_by_key(|entry| !matches!(entry.key, Key::Usable(..)));
        let any_counts = entries.iter().any(|entry| matches!(entry.key, Key::Usable(..)));
        let expected = match spaced_lines.is_empty() {
            true => "at least one `ssh-ed25519` key for the namespace `stanchion-approval`",
            false => "a key for the namespace `stanchion-approval`, with no space in its `namespaces`",
        };
        Invalid::unless(any_counts, expected)?;
        let mut approvers = Self::of(entries);
        approvers.spaced_lines = spaced_lines;
        Ok(approvers)
    }
}

struct Line<'a> {
    principals: &'a str,
    options: Options,
    key_type: &'a str,
    key: &'a str,
}

impl<'a> Line<'a> {
    /// New key types keep coming, so a type is known by its place on the line and not from a list.
    fn parse(text: &'a str) -> Result<Self, Invalid> {
        const SHAPE: Invalid = Invalid::Malformed("a name, options if any, and a public key");
        let is_options = |word: &str| word.contains('=') || word.eq_ignore_ascii_case("cert-authority");
        let is_key = |word: &str| word.starts_with("AAAA");
        let (principals, options, key_type, key) = match split_unquoted(text, |c| c == ' ' || c == '\t')[..] {
            [principals, second, key_type, key, ..]
                if is_options(second) || (is_key(key) && !is_key(key_type)) =>
            {
                (principals, second, key_type, key)
            }
            [principals, key_type, key, ..] => (principals, "", key_type, key),
            _ => return Err(SHAPE),
        };
        let principals = in_quotes(principals).unwrap_or(principals);
        if principals.contains('"') || is_options(key_type) || is_key(key_type) {
            return Err(SHAPE);
        }
        Ok(Self { principals, options: Options::parse(options)?, key_type, key })
    }

    fn approver(&self) -> Result<Option<Approver>, Invalid> {
        let Self { options, key_type, key, .. } = self;
        let written = format!("{key_type} {key}");
        let unusable = || self.with(Role::Person, Key::Unusable(written.clone()));
        Ok(Some(match (options.role(), *key_type) {
            (None, _) if options.targets.is_empty() => return Ok(None),
            (Some(Role::Person) | None, _) if options.cert_authority => {
                self.with(Role::Person, Key::Authority)
            }
            (None, _) => unusable(),
            (Some(role), "ssh-ed25519") if !options.cert_authority => {
                let approver = self.with(role, written.parse::<PublicKey>()?.into());
                approver.check()?;
                approver
            }
            (Some(Role::Service), _) => return Ok(None),
            (Some(Role::Person), HARDWARE_KEY_TYPE) => {
                let approver = hardware_key(&written).map(|key| self.with(Role::Person, key));
                approver.filter(|approver| approver.check().is_ok()).unwrap_or_else(unusable)
            }
            (Some(Role::Person), _) => unusable(),
        }))
    }

    fn with(&self, role: Role, key: Key) -> Approver {
        let mut approver = Approver::new(role, self.principals.split(','), key);
        if !self.options.targets.is_empty() {
            approver = approver.only_for(&self.options.targets);
        }
        let approver = self.options.valid_after.into_iter().fold(approver, Approver::valid_after);
        self.options.valid_before.into_iter().fold(approver, Approver::valid_before)
    }
}

fn hardware_key(written: &str) -> Option<Key> {
    let key = public_half(written)?;
    let verifier = PublicKey::from_bytes(ed25519_of(&key)?).ok()?;
    Some(Key::Usable(key.into(), verifier))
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
        Invalid::unless(!text.starts_with(',') && !text.ends_with(','), "an option on each side of a comma")?;
        for option in split_unquoted(text, |c| c == ',') {
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            let value = in_quotes(value).filter(|value| !value.contains('"') && !value.ends_with('\\'));
            match (name.to_ascii_lowercase().as_str(), value) {
                ("cert-authority", None) if name == option => options.cert_authority = true,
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
        for item in list.split(',') {
            match item.trim().split_once("target:") {
                Some(("", pattern)) => self.targets.push(pattern.to_owned()),
                // Not a pattern, and so an error later: `!target:…` must not pass for a limit.
                Some(_) => self.targets.push(String::new()),
                None => namespaces.push(item.to_owned()),
            }
        }
    }

    fn role(&self) -> Option<Role> {
        let Some(listed) = &self.namespaces else { return Some(Role::Person) };
        role_among(listed).filter(|_| !self.is_spoiled_by_a_space())
    }

    /// OpenSSH does not trim the list, so `"git, stanchion-approval"` does not name us. Nor does
    /// `"*, !stanchion-approval"` exclude us, but its author meant to. Both readings have to agree.
    fn is_spoiled_by_a_space(&self) -> bool {
        self.namespaces.as_ref().is_some_and(|listed| {
            let trimmed: Vec<_> = listed.iter().map(|name| name.trim().to_owned()).collect();
            role_among(listed) != role_among(&trimmed)
        })
    }
}

fn role_among(namespaces: &[String]) -> Option<Role> {
    // The right to speak for others is given by name, never by a wildcard or by default.
    if namespaces.iter().any(|name| name == VOUCH_NAMESPACE) {
        matches_any(namespaces, VOUCH_NAMESPACE).then_some(Role::Service)
    } else {
        matches_any(namespaces, APPROVAL_NAMESPACE).then_some(Role::Person)
    }
}

/// Reads `YYYYMMDD[HHMM[SS]][Z|UTC]`. Without either it is in a zone that we cannot know, so `narrow`
/// moves it to where the key is valid in every zone.
fn parse_time(text: &str, narrow: fn(SystemTime) -> SystemTime) -> Result<SystemTime, Invalid> {
    const EXPECTED: Invalid = Invalid::Malformed("a time as YYYYMMDD[HHMM[SS]][Z]");
    let upper = text.to_ascii_uppercase();
    let digits = upper.strip_suffix('Z').or(upper.strip_suffix("UTC")).unwrap_or(text);
    if !matches!(digits.len(), 8 | 12 | 14) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(EXPECTED);
    }
    let d = format!("{digits:0<14}");
    let rfc3339 = format!("{}-{}-{}T{}:{}:{}Z", &d[..4], &d[4..6], &d[6..8], &d[8..10], &d[10..12], &d[12..]);
    let time = humantime::parse_rfc3339(&rfc3339).map_err(|_| EXPECTED)?;
    Ok(if digits == text { narrow(time) } else { time })
}

fn in_quotes(text: &str) -> Option<&str> {
    text.strip_prefix('"')?.strip_suffix('"')
}

fn split_unquoted(text: &str, is_separator: fn(char) -> bool) -> Vec<&str> {
    let mut quoted = false;
    let at_separator = |c| {
        quoted ^= c == '"';
        !quoted && is_separator(c)
    };
    text.split(at_separator).filter(|part| !part.is_empty()).collect()
}
