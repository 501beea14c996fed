use serde_json::{Value, json};
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::{Level, Policy, Provider, Schemas};

use crate::own_catalog::Own;
use crate::support::*;

const EVERYWHERE: &[&str] =
    &["type", "description", "enum", "anyOf", "items", "properties", "required", "additionalProperties"];
const RANGES: &[&str] = &["minimum", "maximum", "minItems", "maxItems"];
const ALL_LIMITS: &[&str] =
    &["minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength", "pattern"];

/// Each provider's name, where a tool holds its schema, and the limits that it has keywords for.
const PROVIDERS: [(&str, &str, &[&str]); 5] = [
    ("openai", "/function/parameters", ALL_LIMITS),
    ("openai-responses", "/parameters", ALL_LIMITS),
    ("anthropic", "/input_schema", &[]),
    ("gemini", "/parametersJsonSchema", RANGES),
    ("mcp", "/inputSchema", ALL_LIMITS),
];

fn assert_in_subset(schema: &Value, provider: &str, limits: &[&str]) {
    for keyword in schema.as_object().unwrap().keys() {
        assert!(EVERYWHERE.contains(&&**keyword) || limits.contains(&&**keyword), "{provider}: {keyword}");
    }
    assert!(schema["type"].is_string() || schema["anyOf"].is_array(), "{schema}");
    let properties = schema["properties"].as_object();
    if let Some(properties) = properties {
        assert_eq!(schema["additionalProperties"], false);
        let all_required =
            properties.keys().all(|name| schema["required"].as_array().unwrap().contains(&json!(name)));
        assert!(all_required || !provider.starts_with("openai"), "{schema}");
    }
    let options = schema["anyOf"].as_array().into_iter().flatten();
    for child in properties.into_iter().flat_map(|map| map.values()).chain(options).chain(schema.get("items"))
    {
        assert_in_subset(child, provider, limits);
    }
}

#[test]
fn every_schema_keeps_to_its_providers_subset() {
    for schemas in [Schemas::of::<Builtin>().unwrap(), Schemas::of::<Own>().unwrap()] {
        for (name, pointer, limits) in PROVIDERS {
            let provider = name.parse().unwrap();
            let tools =
                schemas.tools(provider).into_iter().map(|tool| tool.pointer(pointer).unwrap().clone());
            for schema in tools.chain([schemas.triage(provider)]) {
                assert!(schema["type"] == "object" && schema.get("anyOf").is_none());
                assert!(jsonschema::meta::is_valid(&schema));
                assert_in_subset(&schema, name, limits);
            }
        }
    }
}

#[test]
fn snapshots() {
    // One line a schema, with sorted keys whichever features serde_json has.
    let line = |mut schema: Value| {
        schema.sort_all_objects();
        format!("{schema}\n")
    };
    let one_action = open_policy(Level::R4).only_actions(["scale_replica"]).build().unwrap();
    for (name, ..) in PROVIDERS {
        let tools = Schemas::of::<Builtin>().unwrap().tools(name.parse().unwrap());
        let triage = Schemas::allowed_by(&one_action).unwrap().triage(name.parse().unwrap());
        insta::assert_snapshot!(name, tools.into_iter().chain([triage]).map(line).collect::<String>());
    }
}

#[test]
fn a_policy_narrows_what_is_offered() {
    let offered = |policy: &Policy<Builtin>| {
        let schemas = Schemas::allowed_by(policy).unwrap();
        let calls = schemas.triage(Provider::Mcp)["properties"]["call"]["anyOf"].as_array().map(Vec::len);
        (schemas.tools(Provider::Mcp).len(), calls.map_or(0, |with_null| with_null - 1))
    };
    let by_level = Level::ALL.map(|level| offered(&open_policy(level).build().unwrap()));
    assert_eq!(by_level, [(0, 0), (0, 0), (0, 7), (4, 7), (7, 7), (7, 7), (7, 7)]);
    assert_eq!(offered(&Policy::builder().level(Level::R4).build().unwrap()), (0, 0));

    let policy = open_policy(Level::R4).only_actions(["read_events", "set_config"]).build().unwrap();
    policy.switches().stop("set_config").unwrap();
    assert_eq!(offered(&policy), (1, 1));
    assert_eq!(Schemas::allowed_by(&policy).unwrap().tools(Provider::Mcp)[0]["name"], "read_events");
}
