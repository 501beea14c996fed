//! Who may approve, with which key, and for which targets.

use std::collections::HashMap;
use std::time::SystemTime;

use stanchion_action_catalog::{Target, TargetPattern};

use super::PublicKey;
use crate::Invalid;
use crate::text::{check_name, matches_any};
use crate::time::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Person,
    Service,
}

/// One key, and what it may approve.
#[derive(Clone, Debug)]
pub struct Approver {
    role: Role,
    key: PublicKey,
    /// In lower case: a person's names, or patterns for the people that a service vouches for.
    names: Vec<String>,
    targets: Option<Result<Vec<TargetPattern>, Invalid>>,
    valid_after: Option<Timestamp>,
    valid_before: Option<Timestamp>,
}

impl Approver {
    /// A person who signs with their own key. Names are compared without regard to case.
    pub fn person(name: &str, key: PublicKey) -> Self {
        Self::new(Role::Person, [name], key)
    }

    /// A service that is trusted to say what these people decided. `*` and `?` are wildcards.
    pub fn service(key: PublicKey, people: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::new(Role::Service, people, key)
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

    pub(super) fn new(role: Role, names: impl IntoIterator<Item = impl AsRef<str>>, key: PublicKey) -> Self {
        let names = names.into_iter().map(|name| name.as_ref().to_lowercase()).collect();
        Self { role, key, names, targets: None, valid_after: None, valid_before: None }
    }

    pub(super) fn check(&self) -> Result<(), Invalid> {
        for name in &self.names {
            check_name("an approver's name", name)?;
            if self.role == Role::Person && name.contains(['*', '?', '!']) {
                return Err(Invalid::Malformed("one person's name for a personal key, not a pattern"));
            }
        }
        self.targets.clone().transpose().map(drop)
    }

    fn covers(&self, targets: &[Target]) -> bool {
        let Some(patterns) = &self.targets else { return true };
        targets.iter().all(|target| patterns.iter().flatten().any(|pattern| pattern.matches(target)))
    }

    fn is_valid_at(&self, now: Timestamp) -> bool {
        self.valid_after.is_none_or(|start| start <= now) && self.valid_before.is_none_or(|end| now < end)
    }
}

/// Everyone who may approve. It holds only public keys. The default is nobody.
#[derive(Clone, Debug, Default)]
pub struct Approvers {
    entries: Vec<Approver>,
    by_key: HashMap<[u8; 32], Vec<usize>>,
    /// Each listed name, to the first listed name of the same person.
    people: HashMap<String, String>,
}

impl Approvers {
    /// Gathers approvers. Names that share a personal key are one person, and count once.
    pub fn new(approvers: impl IntoIterator<Item = Approver>) -> Result<Self, Invalid> {
        let mut all = Self::default();
        for approver in approvers {
            approver.check()?;
            all.by_key.entry(*approver.key.as_bytes()).or_default().push(all.entries.len());
            if approver.role == Role::Person {
                all.join_names(&approver);
            }
            all.entries.push(approver);
        }
        Ok(all)
    }

    fn join_names(&mut self, approver: &Approver) {
        let sharing = self.with_key(approver.key.as_bytes()).filter(|other| other.role == Role::Person);
        let names: Vec<String> = sharing.chain([approver]).flat_map(|entry| entry.names.clone()).collect();
        let Some(person) = names.first().map(|name| self.person(name)) else { return };
        for name in names {
            let Some(former) = self.people.insert(name, person.clone()).filter(|former| *former != person)
            else {
                continue;
            };
            self.people
                .values_mut()
                .filter(|other| **other == former)
                .for_each(|other| other.clone_from(&person));
        }
    }

    fn with_key(&self, key: &[u8; 32]) -> impl Iterator<Item = &Approver> + use<'_> {
        self.by_key.get(key).into_iter().flatten().filter_map(|&index| self.entries.get(index))
    }

    pub(crate) fn key(&self, key: &[u8; 32]) -> Option<&PublicKey> {
        self.with_key(key).next().map(|entry| &entry.key)
    }

    /// The one name under which the person called `name` is counted.
    pub(crate) fn person(&self, name: &str) -> String {
        let name = name.to_lowercase();
        self.people.get(&name).cloned().unwrap_or(name)
    }

    /// The person whom `key` speaks for, if it has authority over all of `targets` at `now`.
    pub(crate) fn speaker(
        &self,
        key: &[u8; 32],
        role: Role,
        named: Option<&str>,
        targets: &[Target],
        now: Timestamp,
    ) -> Option<String> {
        let mut entries = self
            .with_key(key)
            .filter(|entry| entry.role == role && entry.is_valid_at(now) && entry.covers(targets));
        match role {
            Role::Person => {
                let person = self.person(entries.next()?.names.first()?);
                named.is_none_or(|name| self.person(name) == person).then_some(person)
            }
            Role::Service => {
                let name = named?.to_lowercase();
                entries.find(|entry| matches_any(&entry.names, &name))?;
                Some(self.person(&name)).filter(|person| self.own_limits_allow(person, targets))
            }
        }
    }

    /// A person who is limited to some targets cannot escape that by approving in chat.
    fn own_limits_allow(&self, person: &str, targets: &[Target]) -> bool {
        let is_theirs = |entry: &&Approver| {
            entry.role == Role::Person
                && entry.names.iter().any(|name| self.people.get(name).is_some_and(|owner| owner == person))
        };
        !self.people.contains_key(person)
            || self.entries.iter().filter(is_theirs).any(|own| own.covers(targets))
    }
}
