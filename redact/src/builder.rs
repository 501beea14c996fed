//! Configuration. Whatever is wrong with it fails at `build`, never at use.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::fmt;

use crate::detect::custom::CustomRules;
use crate::detect::known::KnownValues;
use crate::detect::pii::Kinds;
use crate::engine::replace::{Replacement, Replacer};
use crate::engine::{DEFAULT_DECODE_DEPTH, Engine, MAX_DECODE_DEPTH};
use crate::error::{BuildError, RuleError};
use crate::json::JsonOptions;
use crate::json::path::Verdict;
use crate::redactor::Redactor;
use crate::rules::compiled::Compiled;
use crate::rules::rule::Rule;
use crate::rules::set::RuleSet;
use crate::text::words::words_backwards;
use crate::vocab::rule::{Pii, RuleId};

impl Redactor {
    /// Starts from the default rules.
    pub fn builder() -> RedactorBuilder {
        RedactorBuilder::default()
    }
}

/// Changes the default rules. Made by [`Redactor::builder`].
///
/// ```
/// use stanchion_redact::{Pii, Redactor, Replacement};
///
/// let redactor = Redactor::builder()
///     .sensitive_key("door code")
///     .pii([Pii::Email])
///     .replacement(Replacement::rule_name())
///     .build()?;
/// assert_eq!(
///     redactor.redact("doorCode=4711 for ada@example.com"),
///     "doorCode=[REDACTED:sensitive-key] for [REDACTED:email]",
/// );
/// # Ok::<(), stanchion_redact::BuildError>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct RedactorBuilder {
    rules: Vec<Rule>,
    settings: RuleSet,
    without_defaults: bool,
    known: Vec<String>,
    pii: Kinds,
    replacement: Replacement,
    decode_depth: Option<u8>,
    strings_only: bool,
    max_document_bytes: Option<usize>,
}

impl RedactorBuilder {
    /// Adds a rule.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.rules.push(rule);
        self
    }

    /// Adds all that a rule file holds.
    pub fn rules(mut self, rules: RuleSet) -> Self {
        self.settings.append(rules);
        self
    }

    /// Switches off every rule with this id. [`Redactor::rule_ids`] lists them.
    pub fn disable_rule(mut self, id: impl Into<String>) -> Self {
        self.settings.disabled.push(id.into());
        self
    }

    /// Switches off all the built-in rules for secrets, so that only what you add is masked.
    pub fn dangerous_without_default_rules(mut self) -> Self {
        self.without_defaults = true;
        self
    }

    /// Leaves a secret alone if it is exactly this text, such as a key from a manual.
    pub fn allow_value(mut self, value: impl Into<String>) -> Self {
        self.settings.allowed.push(value.into());
        self
    }

    /// Masks the value of any key that ends in these words, in any spelling: `door code` covers
    /// `DOOR_CODE` and `frontDoorCode`.
    pub fn sensitive_key(mut self, name: impl Into<String>) -> Self {
        self.settings.sensitive_keys.push(name.into());
        self
    }

    /// Takes a key that ends in these words for an ordinary one. Its value is still searched.
    pub fn exempt_key(mut self, name: impl Into<String>) -> Self {
        self.settings.exempt_keys.push(name.into());
        self
    }

    /// Masks this value wherever it stands, also JSON-escaped, percent-encoded or inside base64.
    ///
    /// It takes 8 bytes to 32 KiB, not counting white space at its ends.
    pub fn known_value(mut self, value: impl Into<String>) -> Self {
        self.known.push(value.into());
        self
    }

    /// Masks these kinds of personal data too. [`Pii::ALL`] gives every kind.
    pub fn pii(mut self, kinds: impl IntoIterator<Item = impl Borrow<Pii>>) -> Self {
        kinds.into_iter().for_each(|kind| self.pii.insert(*kind.borrow()));
        self
    }

    /// Sets what is written in place of a secret.
    pub fn replacement(mut self, replacement: Replacement) -> Self {
        self.replacement = replacement;
        self
    }

    /// Sets how many layers of base64 and percent-encoding are decoded: 2 by default, and at most 4.
    pub fn decode_depth(mut self, layers: u8) -> Self {
        self.decode_depth = Some(layers);
        self
    }

    /// In JSON, masks every string and number at or below this path.
    ///
    /// A path is a JSON Pointer in which `*` stands for any part of a key or index, and a segment
    /// `**` for any number of segments. The deepest path that matches decides, and on a tie this one.
    pub fn always_mask_path(mut self, path: impl Into<String>) -> Self {
        self.settings.always_masked.push(path.into());
        self
    }

    /// In JSON, leaves all at or below this path as it is, whatever it holds.
    pub fn never_mask_path(mut self, path: impl Into<String>) -> Self {
        self.settings.never_masked.push(path.into());
        self
    }

    /// In JSON, changes only string values, so that the result still fits the types it came from.
    pub fn strings_only(mut self, strings_only: bool) -> Self {
        self.strings_only = strings_only;
        self
    }

    /// Sets the longest JSON document or line that is buffered, in bytes. The default is 64 MiB.
    pub fn max_document_bytes(mut self, bytes: usize) -> Self {
        self.max_document_bytes = Some(bytes);
        self
    }

    /// Checks the configuration, and builds.
    ///
    /// # Errors
    ///
    /// If any setting cannot be used. See [`BuildError`].
    pub fn build(self) -> Result<Redactor, BuildError> {
        self.parts().map(|(engine, json)| Redactor::new(engine, json))
    }

    pub(crate) fn parts(self) -> Result<(Engine, JsonOptions), BuildError> {
        let RuleSet {
            mut rules,
            disabled,
            allowed,
            sensitive_keys,
            exempt_keys,
            always_masked,
            never_masked,
            ..
        } = self.settings;
        for rule in &self.rules {
            rules.push(rule.compile()?);
        }
        if u16::try_from(rules.len()).is_err() {
            return Err(BuildError::TooManyRules { maximum: u16::MAX.into() });
        }
        refuse_duplicates(&rules)?;

        let mut json = JsonOptions { strings_only: self.strings_only, ..JsonOptions::default() };
        json.max_document_bytes = self.max_document_bytes.unwrap_or(json.max_document_bytes);
        always_masked.iter().try_for_each(|path| json.paths.add(path, Verdict::Always))?;
        never_masked.iter().try_for_each(|path| json.paths.add(path, Verdict::Never))?;

        let decode_depth = self.decode_depth.unwrap_or(DEFAULT_DECODE_DEPTH);
        if decode_depth > MAX_DECODE_DEPTH {
            return Err(BuildError::DecodeDepth { maximum: MAX_DECODE_DEPTH });
        }
        exempt_keys.iter().try_for_each(|name| check_key(name))?;
        let mut switched_off = resolve(&disabled, &rules)?;
        switched_off.extend(RuleId::defaults().filter(|_| self.without_defaults));
        switched_off.sort_unstable();
        let (known, replacer) = (KnownValues::new(&self.known)?, Replacer::new(self.replacement)?);
        sensitive_keys.iter().try_for_each(|name| check_key(name))?;
        let engine = Engine {
            custom: CustomRules::new(rules),
            known,
            pii: self.pii,
            disabled: switched_off,
            allowed: allowed.into_iter().flat_map(|value| [in_json(&value), value.into_bytes()]).collect(),
            masks: replacer.masks(),
            replacer,
            decode_depth,
            ..Engine::new(&sensitive_keys, &exempt_keys)
        };
        Ok((engine, json))
    }
}

fn refuse_duplicates(rules: &[Compiled]) -> Result<(), RuleError> {
    let mut seen = HashSet::new();
    rules.iter().find(|rule| !seen.insert(&rule.id)).map_or(Ok(()), |rule| {
        Err(RuleError {
            rule: Some(rule.id.clone()),
            line: rule.line,
            reason: "an earlier rule, in this file or another, has the same id".to_owned(),
        })
    })
}

fn resolve(ids: &[String], custom: &[Compiled]) -> Result<Vec<RuleId>, BuildError> {
    let optional = Pii::ALL.iter().copied().map(RuleId::Pii).chain([RuleId::KnownValue]);
    let all: Vec<_> =
        RuleId::defaults().chain(optional).chain((0..custom.len() as u16).map(RuleId::Custom)).collect();
    let name = |rule: &RuleId| rule.name(|index| &custom[index].id);
    match ids.iter().find(|id| all.iter().all(|rule| name(rule) != *id)) {
        Some(id) => Err(BuildError::UnknownRule { id: id.clone() }),
        None => Ok(all.into_iter().filter(|rule| ids.iter().any(|id| id == name(rule))).collect()),
    }
}

/// A value as it is spelled between the quotes of a JSON string.
fn in_json(value: &str) -> Vec<u8> {
    let quoted = serde_json::Value::from(value).to_string();
    quoted.as_bytes()[1..quoted.len() - 1].to_vec()
}

fn check_key(name: &str) -> Result<(), BuildError> {
    let has_word = words_backwards(name.as_bytes()).any(|word| word.len() >= 2);
    if has_word { Ok(()) } else { Err(BuildError::KeyName { name: name.to_owned() }) }
}

impl fmt::Debug for RedactorBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedactorBuilder").finish_non_exhaustive()
    }
}
