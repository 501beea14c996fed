//! Setups that are accepted, but probably do not mean what their author thinks.

use std::collections::BTreeSet;

use super::approvers::is_pattern;
use super::people::mailbox;
use super::{Approver, Approvers, Role};
use crate::text::matches_any;

impl Approvers {
    /// What is ambiguous or without effect in this setup, a sentence each. Show them to the operator.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = BTreeSet::new();
        for line in &self.spaced_lines {
            warnings
                .insert(format!("line {line} gives no authority: remove the space from its `namespaces`"));
        }
        if !self.hardware_keys && self.entries.iter().any(Approver::is_in_hardware) {
            warnings.insert(
                "hardware keys are listed, but give no authority until they are turned on".to_owned(),
            );
        }
        let names: Vec<_> = self.entries.iter().flat_map(Approver::personal_names).collect();
        warnings.extend(names.iter().filter_map(|name| self.look_alike(name)));
        let services = self.entries.iter().filter(|entry| entry.role == Role::Service);
        warnings.extend(services.filter_map(|service| self.second_name(service, &names)));
        warnings.into_iter().collect()
    }

    fn look_alike(&self, name: &str) -> Option<String> {
        let bare = mailbox(name).filter(|bare| self.people.is_listed(bare))?;
        (self.person(bare) != self.person(name)).then(|| {
            format!(
                "{bare:?} and {name:?} may be one person, so they count once: put both names on one line, \
                 or give each an address"
            )
        })
    }

    /// A service that reaches beyond the keys' owners may know one of them under a name that is not listed.
    fn second_name(&self, service: &Approver, names: &[&String]) -> Option<String> {
        let mut reach = service.names.iter().filter(|name| !name.starts_with('!'));
        reach.find(|name| if is_pattern(name) { !self.only_listed } else { !self.people.is_listed(name) })?;
        // A bare `*` matches every name, and so says nothing about how the service spells them.
        let spellings: Vec<_> =
            service.names.iter().filter(|name| *name != "*").map(|name| name.replace('!', "")).collect();
        let is_known = |name: &str| {
            self.people.names_of(&self.person(name)).iter().any(|name| matches_any(&spellings, name))
        };
        let name = names.iter().find(|name| !is_known(name))?;
        Some(format!(
            "a service vouches for {:?}, and may know {name:?} by another name, so that one person could count \
             twice: list people under the names that the service uses, and vouch only for listed people",
            service.names.join(",")
        ))
    }
}
