//! Which names belong to one person.
//!
//! A quorum counts people, but keys and chat services give names. Two rules join names:
//!
//! - Names that share a personal key **are** one person.
//! - A bare name and an address that begins with it, such as `alice` and `alice@example.com`, **may be**.
//!
//! The second rule only ever takes authority away. Such a pair never counts as two, and neither can approve
//! the other's request or escape the other's limits.

use std::collections::HashMap;

/// All names are in lower case. A person goes by the first of their names that was listed.
#[derive(Clone, Debug, Default)]
pub(super) struct People {
    by_name: HashMap<String, String>,
    names: HashMap<String, Vec<String>>,
}

impl People {
    /// Makes these names one person, together with every name that any of them was joined to before.
    pub(super) fn join(&mut self, names: &[&String]) {
        let listed = names.iter().find(|name| self.is_listed(name));
        let Some(person) = listed.or(names.first()).map(|name| self.person(name)) else { return };
        for name in names {
            let moved = match self.by_name.get(*name) {
                Some(former) if *former == person => continue,
                Some(former) => self.names.remove(former).unwrap_or_default(),
                None => vec![name.to_string()],
            };
            self.by_name.extend(moved.iter().map(|name| (name.clone(), person.clone())));
            self.names.entry(person.clone()).or_default().extend(moved);
        }
    }

    pub(super) fn is_listed(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// The one name under which the person called `name` is counted.
    pub(super) fn person(&self, name: &str) -> String {
        let name = name.to_lowercase();
        self.by_name.get(&name).cloned().unwrap_or(name)
    }

    /// Every name of a [`person`](Self::person).
    pub(super) fn names_of<'a>(&'a self, person: &'a String) -> &'a [String] {
        self.names.get(person).map_or(std::slice::from_ref(person), Vec::as_slice)
    }

    pub(super) fn may_be_one(&self, a: &String, b: &String) -> bool {
        let alike = |a: &str, b: &str| a == b || mailbox(a) == Some(b) || mailbox(b) == Some(a);
        self.names_of(a).iter().any(|a| self.names_of(b).iter().any(|b| alike(a, b)))
    }
}

/// The part of an address before its `@`.
pub(super) fn mailbox(name: &str) -> Option<&str> {
    Some(name.split_once('@')?.0)
}
