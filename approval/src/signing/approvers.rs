//! Who may approve, with which key, and for which targets.

use std::collections::HashMap;
use std::time::SystemTime;

use ssh_key::public::KeyData;
use stanchion_action_catalog::{Target, TargetPattern};

use super::PublicKey;
use super::people::People;
use crate::text::{check_name, matches_any};
use crate::time::Timestamp;
use crate::{Invalid, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Person,
    Service,
}

/// The key on a line. A line whose key gives no authority still says who a person is, and what limits they have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// Ed25519, in a file or in hardware.
    Usable(Box<KeyData>, PublicKey),
    /// Of another type, as it was written.
    Unusable(String),
    /// A certificate authority's. The names on its line are different people.
    Authority,
}

impl From<PublicKey> for Key {
    fn from(key: PublicKey) -> Self {
        Self::Usable(key.key_data().into(), key)
    }
}

/// One key, and what it may approve.
#[derive(Clone, Debug)]
pub struct Approver {
    pub(super) role: Role,
    pub(super) key: Key,
    /// In lower case: a person's names, or patterns for the people that a service vouches for.
    pub(super) names: Vec<String>,
    targets: Option<Result<Vec<TargetPattern>, Invalid>>,
    valid_after: Option<Timestamp>,
    valid_before: Option<Timestamp>,
}

impl Approver {
    /// A person who signs with their own key. Names are compared without regard to case.
    pub fn person(name: &str, key: PublicKey) -> Self {
        Self::new(Role::Person, [name], key.into())
    }

    /// A service that is trusted to say what these people decided. `*` and `?` are wildcards.
    pub fn service(key: PublicKey, people: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::new(Role::Service, people, key.into())
    }

    /// Limits the key to the targets that match a [`TargetPattern`], such as `kubernetes/staging/**`.
    #[must_use]
    pub fn only_for(mut self, targets: impl IntoIterator<Item = impl ToString>) -> Self {
        let patterns: Result<_, _> = targets.into_iter().map(|pattern| pattern.to_string().parse()).collect();
        self.targets =
            Some(patterns.map_err(|_| Invalid::Malformed("a target pattern such as kubernetes/shop/**")));
        self
    }

    /// The key counts only in a validation made at or after this time.
    #[must_use]
    pub fn valid_after(mut self, time: SystemTime) -> Self {
        self.valid_after = Some(time.into());
        self
    }

    /// The key counts only in a validation made before this time.
    #[must_use]
    pub fn valid_before(mut self, time: SystemTime) -> Self {
        self.valid_before = Some(time.into());
        self
    }

    pub(super) fn new(role: Role, names: impl IntoIterator<Item = impl AsRef<str>>, key: Key) -> Self {
        let names = names.into_iter().map(|name| name.as_ref().to_lowercase()).collect();
        Self { role, key, names, targets: None, valid_after: None, valid_before: None }
    }

    pub(super) fn check(&self) -> Result<(), Invalid> {
        for name in &self.names {
            check_name("an approver's name", name)?;
            if self.role == Role::Person && is_pattern(name) {
                return Err(Invalid::Malformed("one person's name for a personal key, not a pattern"));
            }
        }
        self.targets.clone().transpose().map(drop)
    }

    pub(super) fn is_in_hardware(&self) -> bool {
        matches!(&self.key, Key::Usable(key, _) if key.is_sk_ed25519())
    }

    /// The names that it gives to one person.
    pub(super) fn personal_names(&self) -> impl Iterator<Item = &String> {
        let is_personal = self.role == Role::Person && self.key != Key::Authority;
        self.names.iter().filter(move |name| is_personal && !is_pattern(name) && check_name("", name).is_ok())
    }

    fn covers(&self, targets: &[Target]) -> bool {
        let Some(patterns) = &self.targets else { return true };
        targets.iter().all(|target| patterns.iter().flatten().any(|pattern| pattern.matches(target)))
    }

    fn is_valid_at(&self, now: Timestamp) -> bool {
        self.valid_after.is_none_or(|start| start <= now) && self.valid_before.is_none_or(|end| now < end)
    }
}

pub(super) fn is_pattern(name: &str) -> bool {
    name.contains(['*', '?', '!'])
}

/// Everyone who may approve. It holds only public keys. The default is nobody.
#[derive(Clone, Debug, Default)]
pub struct Approvers {
    pub(super) entries: Vec<Approver>,
    by_key: HashMap<KeyData, Vec<usize>>,
    pub(super) people: People,
    pub(super) hardware_keys: bool,
    pub(super) only_listed: bool,
    /// The lines of a file that give no authority only because of a space in `namespaces`.
    pub(super) spaced_lines: Vec<usize>,
}

impl Approvers {
    /// Gathers approvers. Names that share a personal key are one person, and count once.
    pub fn new(approvers: impl IntoIterator<Item = Approver>) -> Result<Self, Invalid> {
        let entries: Vec<_> = approvers.into_iter().collect();
        entries.iter().try_for_each(Approver::check)?;
        Ok(Self::of(entries))
    }

    /// Lets a service vouch only for people who are listed: with a key that has not expired, or by their exact
    /// name among the service's own. A name that only matches a wildcard could be anyone's second name.
    #[must_use]
    pub fn vouch_only_for_listed(mut self) -> Self {
        self.only_listed = true;
        self
    }

    /// Gives authority to the `sk-ssh-ed25519` keys of an `allowed_signers` file. A signature by one counts only
    /// if it says that the device was touched.
    #[must_use]
    pub fn allow_hardware_keys(mut self) -> Self {
        self.hardware_keys = true;
        self
    }

    pub(super) fn of(entries: Vec<Approver>) -> Self {
        let mut all = Self::default();
        let mut owners = HashMap::new();
        for (index, entry) in entries.iter().enumerate() {
            if let Key::Usable(key, _) = &entry.key {
                all.by_key.entry(KeyData::clone(key)).or_default().push(index);
            }
            if let Some(name) = entry.personal_names().next() {
                let owner = *owners.entry(&entry.key).or_insert(name);
                all.people.join(&[owner].into_iter().chain(entry.personal_names()).collect::<Vec<_>>());
            }
        }
        Self { entries, ..all }
    }

    fn with_key(&self, key: &KeyData) -> impl Iterator<Item = &Approver> + use<'_> {
        self.by_key.get(key).into_iter().flatten().filter_map(|&index| self.entries.get(index))
    }

    /// What verifies the signatures of `key`, if it is listed and of a kind that counts.
    pub(crate) fn verifier(&self, key: &KeyData) -> Result<&PublicKey, Refusal> {
        match self.with_key(key).next().map(|entry| &entry.key) {
            Some(_) if key.is_sk_ed25519() && !self.hardware_keys => Err(Refusal::HardwareKeysOff),
            Some(Key::Usable(_, verifier)) => Ok(verifier),
            _ => Err(Refusal::NoAuthority),
        }
    }

    /// The one name under which the person called `name` is counted.
    pub(crate) fn person(&self, name: &str) -> String {
        self.people.person(name)
    }

    /// Whether two results of [`person`](Self::person) could be the same human being.
    pub(crate) fn may_be_one(&self, a: &String, b: &String) -> bool {
        self.people.may_be_one(a, b)
    }

    /// The person whose own key this is, if it has authority over all of `targets` at `now`.
    pub(crate) fn owner(&self, key: &KeyData, targets: &[Target], now: Timestamp) -> Option<String> {
        Some(self.person(self.in_force(key, Role::Person, targets, now).next()?.names.first()?))
    }

    /// The person called `name`, if this is the key of a service that may speak for them on `targets` at `now`.
    pub(crate) fn vouchee(
        &self,
        key: &KeyData,
        name: &str,
        targets: &[Target],
        now: Timestamp,
    ) -> Option<String> {
        let (name, person) = (name.to_lowercase(), self.person(name));
        let has_a_key =
            || self.lines_of(&person).any(|own| own.key != Key::Authority && own.is_valid_at(now));
        let is_listed = |service: &Approver| {
            (service.names.contains(&name) && !is_pattern(&name))
                || (self.people.is_listed(&name) && has_a_key())
        };
        self.in_force(key, Role::Service, targets, now).find(|service| {
            matches_any(&service.names, &name) && (!self.only_listed || is_listed(service))
        })?;

        let listed =
            self.entries.iter().filter_map(|entry| Some(self.person(entry.personal_names().next()?)));
        let mut candidates = listed.filter(|other| self.may_be_one(other, &person)).chain([person.clone()]);
        candidates.all(|candidate| self.own_limits_allow(&candidate, targets, now)).then_some(person.clone())
    }

    fn in_force(
        &self,
        key: &KeyData,
        role: Role,
        targets: &[Target],
        now: Timestamp,
    ) -> impl Iterator<Item = &Approver> {
        self.with_key(key)
            .filter(move |entry| entry.role == role && self.can_sign(entry, now) && entry.covers(targets))
    }

    fn can_sign(&self, entry: &Approver, now: Timestamp) -> bool {
        let counts = matches!(entry.key, Key::Usable(..)) && (self.hardware_keys || !entry.is_in_hardware());
        counts && entry.is_valid_at(now)
    }

    fn lines_of(&self, person: &String) -> impl Iterator<Item = &Approver> {
        let is_theirs = |entry: &Approver| {
            self.people.names_of(person).iter().any(|name| matches_any(&entry.names, name))
        };
        self.entries.iter().filter(move |entry| entry.role == Role::Person && is_theirs(entry))
    }

    /// In chat, a person may approve what they could sign themselves. If none of their keys can sign, the limits
    /// on all their lines hold, so that a key which expires or is skipped never widens what they may approve.
    fn own_limits_allow(&self, person: &String, targets: &[Target], now: Timestamp) -> bool {
        let (usable, others): (Vec<_>, Vec<_>) =
            self.lines_of(person).partition(|own| self.can_sign(own, now));
        if usable.is_empty() {
            others.iter().all(|own| own.covers(targets))
        } else {
            usable.iter().any(|own| own.covers(targets))
        }
    }
}
