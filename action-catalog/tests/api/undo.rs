//! Writes and their undos, applied to a model of the world that refuses a wrong `from`.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::{Value, json};
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Catalog, UndoError};

use crate::support::*;

#[derive(Debug, Clone, PartialEq)]
struct World {
    replicas: BTreeMap<String, u32>,
    config: BTreeMap<String, String>,
    /// A commit is a number that it adds to the tree; its revert subtracts it.
    tree: i64,
}

fn commit(number: usize) -> String {
    format!("{number:040x}")
}

impl World {
    fn apply(&mut self, call: &Builtin, commits: &mut Vec<i64>) -> Value {
        match call {
            Builtin::ScaleReplica(scale) => {
                assert_eq!(self.replicas.insert(scale.name.to_string(), scale.to), Some(scale.from));
            }
            Builtin::SetConfig(set) => {
                assert_eq!(
                    self.config.insert(set.key.to_string(), set.to.to_string()),
                    Some(set.from.to_string())
                );
            }
            Builtin::GitRevert(revert) => {
                let change = -commits[usize::from_str_radix(revert.commit.as_str(), 16).unwrap()];
                self.tree += change;
                commits.push(change);
                return json!({"revert_commit": commit(commits.len() - 1)});
            }
            read => panic!("{read:?}"),
        }
        Value::Null
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn undo_restores_the_state(steps in prop::collection::vec((0..3u8, "[ab]", 0..=10_000u32), 1..12)) {
        let mut commits = vec![1, 100, 10_000];
        let mut world = World {
            replicas: [("a".into(), 3), ("b".into(), 0)].into(),
            config: [("a".into(), "1".into()), ("b".into(), "off".into())].into(),
            tree: commits.iter().sum(),
        };
        let mut done = Vec::new();
        for (kind, name, number) in steps {
            let write = match kind {
                0 => call("scale_replica", json!({"name": name, "from": world.replicas[&name], "to": number})),
                1 => call("set_config", json!({"key": name, "from": world.config[&name], "to": number.to_string()})),
                _ => call("git_revert", json!({"commit": commit(number as usize % commits.len())})),
            };
            done.push((world.clone(), world.apply(&write, &mut commits), write));
        }
        for (before, receipt, write) in done.into_iter().rev() {
            let undo = Builtin::from_value(&json!(write.undo(&receipt).unwrap())).unwrap();
            prop_assert_eq!((undo.target(), undo.blast_radius()), (write.target(), write.blast_radius()));
            world.apply(&undo, &mut commits);
            prop_assert_eq!(&world, &before);
        }
    }
}

#[test]
fn an_undo_needs_a_write_and_its_receipt() {
    assert_eq!(call("git_revert", json!({})).undo(&Value::Null), Err(UndoError::WrongReceipt));
    assert_eq!(call("read_events", json!({})).undo(&Value::Null), Err(UndoError::NotAWrite));
}
