//! Declared actions against an independent JSON Schema validator: on generated schemas, and on real servers' tools.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};
use stanchion_action_catalog::{Catalog, Declaration, DeclaredCatalog, Provider, Schemas, catalog};

use crate::agreement::damaged;
use crate::support::seeded;

fn one_of(values: Value) -> impl Strategy<Value = Value> {
    select(values.as_array().unwrap().clone())
}

fn schemas() -> impl Strategy<Value = Value> {
    let leaves = one_of(json!([
        {"type": "null"}, {"type": "boolean"}, {"type": "integer", "minimum": 0.5, "exclusiveMaximum": 4},
        {"type": "integer", "multipleOf": 2}, {"type": "number", "exclusiveMinimum": 0, "maximum": 2.5},
        {"type": ["string", "null"], "maxLength": 1}, {"type": "string", "pattern": "^[ab]\\d?$"}, {"const": "a"},
        {"enum": ["b", 2, true, null]}, {"type": ["string", "null"], "enum": ["a", "a1"], "minLength": 2},
        {"$ref": "#/$defs/word"}, {"$ref": "#/$defs/word", "maxLength": 1},
        {"type": "string", "pattern": "^(?!b)(?=.$)"}, {"type": "string", "allOf": [{"pattern": "^a"}, {"pattern": "1$"}]},
    ]));
    leaves.prop_recursive(3, 8, 2, |inner| {
        (0..14u8, inner.clone(), inner).prop_map(|(form, a, b)| match form {
            0 => json!({"anyOf": [a, b]}),
            1 => json!({"oneOf": [a, b]}),
            2 => json!({"allOf": [a, b]}),
            3 => json!({"type": "array", "items": a, "maxItems": 2, "uniqueItems": true}),
            4 => json!({"type": "object", "properties": {"a": a, "b": b}, "required": ["a"]}),
            5 => json!({"type": "object", "properties": {"b": a}, "additionalProperties": b, "minProperties": 1}),
            6 => json!({"type": "object", "additionalProperties": a, "propertyNames": {"enum": ["a", "b"]}}),
            7 => json!({"type": "object", "patternProperties": {"^a": a}, "additionalProperties": false}),
            8 => json!({"type": "object", "properties": {"b": a}, "anyOf": [{"required": ["b"]}, {"properties": {"a": b}}]}),
            9 => json!({"type": "array", "prefixItems": [a, b], "items": false}),
            10 => json!({"type": "array", "prefixItems": [a], "maxItems": 1, "allOf": [{"items": b}]}),
            11 => json!({"type": "object", "allOf": [{"properties": {"a": a}}], "unevaluatedProperties": b}),
            12 => json!({"anyOf": [{"not": {}}, a]}),
            _ => json!({"type": "object", "properties": {"a": a}, "required": ["a"], "additionalProperties": false}),
        })
    })
}

fn values() -> impl Strategy<Value = Value> {
    one_of(json!([null, true, 0, 1, 2, 2.0, 2.5, 4, "", "a", "b", "a1", "a٣", "é"])).prop_recursive(2, 4, 2, |inner| {
        let members = prop::collection::btree_map(select(&["a", "a", "b", "c"][..]), inner.clone(), 0..3);
        prop_oneof![1 => prop::collection::vec(inner, 0..3).prop_map(Value::from), 2 => members.prop_map(Value::from_iter)]
    })
}

fn some<T: std::fmt::Debug>(count: usize, strategy: impl Strategy<Value = T>) -> Vec<T> {
    let mut runner = TestRunner::new(seeded(1));
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// Whether the validator and the parser may differ: they do where an object does not say what else it may hold.
fn has_open_object(schema: &Value) -> bool {
    let is_open = schema["type"] == "object" && schema.get("additionalProperties").is_none();
    let mut inner = schema.as_object().into_iter().flat_map(|it| it.values());
    is_open || inner.any(has_open_object) || schema.as_array().into_iter().flatten().any(has_open_object)
}

/// Returns how many calls were accepted.
fn compare<C: Catalog>(name: &str, schema: &Value, published: &Value, calls: &[Value]) -> usize {
    let [pinned, published] = [schema, published]
        .map(|schema| jsonschema::options().should_validate_formats(true).build(schema).unwrap());
    let is_closed = !has_open_object(schema);
    let accepts = |arguments: &&Value| {
        let parsed = C::parse_tool_call(name, arguments.to_string());
        let is_inexact = parsed.as_ref().is_err_and(|error| error.to_string().contains("9007199254740991"));
        let valid = pinned.is_valid(arguments);
        assert!(
            if parsed.is_ok() { valid } else { !(valid && is_closed) },
            "{schema} {arguments} {parsed:?}"
        );
        let agrees = parsed.is_ok() == published.is_valid(arguments);
        assert!(agrees || is_inexact, "{schema} {arguments} {parsed:?}");
        parsed.is_ok()
    };
    calls.iter().filter(accepts).count()
}

#[test]
fn on_generated_schemas() {
    catalog! { enum Tools { declared { Tool } } }
    let whole = |schema| {
        json!({"type": "object", "properties": {"x": schema}, "additionalProperties": false,
               "$defs": {"word": {"type": "string", "minLength": 1}}})
    };
    let mut schemas = some(400, schemas().prop_map(whole));
    schemas.retain(|schema| Declaration::read("it", schema.clone()).check().is_ok());
    assert!(schemas.len() > 200, "{}", schemas.len());
    let declaration =
        |(index, schema): (usize, &Value)| Declaration::read(format!("t{index}"), schema.clone());
    Tools::declare(schemas.iter().enumerate().map(declaration)).unwrap();

    let calls = some(200, values().prop_map(|value| json!({"x": value})));
    let tools = Schemas::of::<Tools>().unwrap().tools(Provider::Mcp);
    let accepted = schemas.iter().zip(&tools).map(|(schema, tool)| {
        compare::<Tools>(tool["name"].as_str().unwrap(), schema, &tool["inputSchema"], &calls)
    });
    assert!(accepted.sum::<usize>() > 1_000);
}

#[test]
fn on_an_object_that_is_closed_over_its_parts() {
    catalog! { enum Tools { declared { Tool } } }
    let schema = json!({
        "allOf": [{"$ref": "#/$defs/base"}], "properties": {"b": {"type": "string"}}, "unevaluatedProperties": false,
        "$defs": {"base": {"properties": {"a": {"type": "integer"}}}},
    });
    Tools::declare([Declaration::read("it", schema.clone())]).unwrap();
    let published = &Schemas::of::<Tools>().unwrap().tools(Provider::Mcp)[0]["inputSchema"];
    let calls = [json!({"a": 1, "b": "b"}), json!({"a": "a"}), json!({"a": 1, "c": 1})];
    assert_eq!(compare::<Tools>("it", &schema, published, &calls), 1);

    // A part cannot see what the schema around it describes.
    let inverted =
        json!({"properties": {"a": {"type": "integer"}}, "allOf": [{"unevaluatedProperties": false}]});
    assert!(Declaration::read("it", inverted).check().is_err());
}

fn example(schema: &Value) -> Value {
    match schema["type"].as_str() {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        Some("object") => {
            schema["properties"].as_object().unwrap().iter().map(|(key, it)| (key, example(it))).collect()
        }
        Some("array") => json!([example(&schema["items"])]),
        Some("string") => json!(if schema["format"] == "uri" { "https://example.com/a" } else { "app=web" }),
        Some("boolean") => json!(true),
        Some(_) => json!(3),
        None => example(&schema["anyOf"][0]),
    }
}

/// The schemas that the Everything, filesystem, Git and Kubernetes MCP servers list, without their prose.
#[test]
fn on_every_tool_of_four_real_servers() {
    catalog! { enum Tools { declared { Tool } } }
    let lines = include_str!("fixtures/mcp-tools.jsonl").lines();
    let listed: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    let name = |tool: &Value| tool["name"].as_str().unwrap().to_owned();
    Tools::declare(listed.iter().map(|tool| Declaration::write(name(tool), tool["schema"].clone()))).unwrap();
    assert_eq!(Tools::actions().unwrap().len(), 66);

    for (tool, published) in listed.iter().zip(Schemas::of::<Tools>().unwrap().tools(Provider::Mcp)) {
        let valid = example(&tool["schema"]);
        assert_eq!(
            Tools::from_tool_value(&name(tool), &valid).unwrap().as_declared().unwrap().arguments(),
            &valid
        );
        compare::<Tools>(
            &name(tool),
            &tool["schema"],
            &published["inputSchema"],
            &some(60, damaged(vec![valid])),
        );
    }
}

/// What Pydantic 2.14, Zod 4.6 and `zod-to-json-schema` print for one field, each with a value that they accept.
#[test]
fn on_what_schema_libraries_print() {
    catalog! { enum Tools { declared { Tool } } }
    let lines = include_str!("fixtures/printed-schemas.jsonl").lines();
    let printed: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    let name = |case: &Value| case["name"].as_str().unwrap().to_owned();
    Tools::declare(printed.iter().map(|case| Declaration::read(name(case), case["schema"].clone()))).unwrap();
    for case in &printed {
        let validator = jsonschema::options().should_validate_formats(true).build(&case["schema"]).unwrap();
        Tools::from_tool_value(&name(case), &case["valid"]).unwrap();
        for arguments in some(30, damaged(vec![case["valid"].clone()])) {
            let parses = Tools::from_tool_value(&name(case), &arguments).is_ok();
            assert!(!parses || validator.is_valid(&arguments), "{} {arguments}", name(case));
        }
    }
}
