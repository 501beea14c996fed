//! The parser against an independent JSON Schema validator, on damaged copies of valid calls.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Catalog, Provider, Schemas, Triage};

use crate::own_catalog::{Own, own_samples};
use crate::support::*;

fn replacements() -> impl Strategy<Value = Value> {
    let edges = json!([
        null, true, 0, 1, -1, 5.0, 0.5, 1.5, 255, 256, 10_000, 10_001, 100_000, 100_001, 4_294_967_296u64,
        9_007_199_254_740_991u64, 9_007_199_254_740_992u64, 1e300, "", "5", "a.b", "A", "٣", "éééé", "ééééé", "HEAD",
        "statefulset", "read_events", "eu", "a/b.git", "a".repeat(64), "a".repeat(254), "2026-03-01T14:00:00.5Z",
        "2026-02-30T14:00:00Z", "2026-03-01T14:20:00Z", "2026-03-01T14:00:00+01:00", "1969-12-31T23:59:59Z",
        [], ["a"], ["a", "b", "c", "d"], [1], {}, {"a": 1}, {"percent": {"share": 5}},
    ]);
    prop_oneof![4 => select(edges.as_array().unwrap().clone()), 1 => "[a-c0-9./_-]{1,5}".prop_map(Value::from)]
}

fn pointers(value: &Value, here: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect()
        }
        _ => vec![],
    };
    children
        .into_iter()
        .flat_map(|(step, child)| pointers(child, format!("{here}/{step}")))
        .chain([here.clone()])
        .collect()
}

pub(crate) fn damaged(samples: Vec<Value>) -> impl Strategy<Value = Value> {
    let damage = prop::collection::vec((any::<Index>(), any::<Index>(), 0..3u8, replacements()), 0..3);
    (select(samples), damage).prop_map(|(mut value, damage)| {
        for (place, field, how, replacement) in damage {
            let pointer = place.get(&pointers(&value, String::new())).clone();
            match (how, value.pointer_mut(&pointer).unwrap()) {
                (0, Value::Object(fields)) => drop(fields.insert("extra".into(), replacement)),
                (1, Value::Object(fields)) if !fields.is_empty() => {
                    let key = field.get(&fields.keys().cloned().collect::<Vec<_>>()).clone();
                    fields.remove(&key);
                }
                (_, slot) => *slot = replacement,
            }
        }
        value
    })
}

/// The rules that the manual lists as beyond JSON Schema, for input that the schema accepts.
fn keeps_the_unstated_rules(call: &Value) -> bool {
    let text =
        |pointer: &str| call.pointer(&format!("/arguments/{pointer}")).and_then(Value::as_str).unwrap_or("");
    let (start, end) = (text("window/start").trim_end_matches('Z'), text("window/end").trim_end_matches('Z'));
    start <= end
        && ![start, end].iter().any(|time| time.contains("02-30"))
        && !(text("kind") == "statefulset" && (text("name").contains('.') || text("name").len() > 63))
        && text("branch") != "HEAD"
        && !text("repository").ends_with(".git")
}

fn agree<C: Catalog>(calls: Vec<Value>) {
    let schemas = Schemas::of::<C>().unwrap();
    let [exact, openai, anthropic, gemini] =
        [Provider::Mcp, Provider::OpenAi, Provider::Anthropic, Provider::Gemini]
            .map(|provider| jsonschema::validator_for(&schemas.triage(provider)).unwrap());
    let tools = schemas.tools(Provider::Mcp).into_iter();
    let tools: Vec<_> =
        tools.map(|tool| (jsonschema::validator_for(&tool["inputSchema"]).unwrap(), tool)).collect();

    let accepted = Cell::new(0);
    let results = damaged(calls.into_iter().map(triage).collect());
    let run = TestRunner::new(seeded(3000)).run(&results, |result| {
        let (call, parsed) = (&result["call"], Triage::<C>::parse(result.to_string()));
        let keeps_rules = keeps_the_unstated_rules(call);
        prop_assert_eq!(parsed.is_ok(), exact.is_valid(&result) && keeps_rules, "{:?}", parsed);
        // OpenAI's schema is narrower, as it requires every field. The other two lack some limits.
        prop_assert!(parsed.is_ok() || !(openai.is_valid(&result) && keeps_rules));
        prop_assert!(parsed.is_err() || (anthropic.is_valid(&result) && gemini.is_valid(&result)));
        if let Some((validator, _)) = tools.iter().find(|(_, tool)| tool["name"] == call["action"]) {
            let parsed = C::parse_tool_call(call["action"].as_str().unwrap(), call["arguments"].to_string());
            prop_assert_eq!(parsed.is_ok(), validator.is_valid(&call["arguments"]) && keeps_rules);
        }
        accepted.set(accepted.get() + u32::from(parsed.is_ok()));
        Ok(())
    });
    run.unwrap();
    assert!((750..2250).contains(&accepted.get()), "both answers must be common: {accepted:?}");
}

#[test]
fn on_the_built_in_catalogue() {
    agree::<Builtin>(samples());
}

#[test]
fn on_a_users_catalogue_with_lax_derives() {
    agree::<Own>(own_samples());
}
