//! The first line is a schema, and the rest is a call's arguments. Whatever the schema, what is accepted is valid under
//! it, is what was written, and has a target that names no other.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::Value;
use stanchion_action_catalog::{Declaration, OrderedJson};

/// In the dictionary and the seeds, and in no message of the library's own.
const MARKER: &str = "qzq";

fuzz_target!(|input: &str| {
    let Some((written_schema, written)) = input.split_once('\n') else { return };
    let Ok(schema) = serde_json::from_str::<OrderedJson>(written_schema) else { return };
    let closed = Declaration::write("tool", schema.clone()).target("tool/{id...}");
    let schema = Value::from(schema);
    for declaration in [closed.clone().allow_free_json("a"), closed] {
        match declaration.try_arguments(written.as_bytes()) {
            Some(Ok((arguments, target))) => {
                assert!(same(&arguments, &serde_json::from_str(written).unwrap()));
                // These two are beyond the validator below: one is no JSON Schema, and the other needs a dialect.
                let text = schema.to_string();
                let is_beyond = ["nullable", "pattern", "%"].iter().any(|word| text.contains(word));
                assert!(is_beyond || is_valid(&schema, &schema, &arguments));
                assert!(target.as_str().split('/').all(|part| !["", ".", ".."].contains(&part)));
                assert!(target.as_str().starts_with("tool/") && !target.as_str().starts_with("tool/%7E"));
                assert!(["%2A", "%3F", "%5B", "%7B", "%2C"].iter().all(|it| !target.as_str().contains(it)));
            }
            Some(Err(error)) => {
                assert!(schema.to_string().contains(MARKER) || !error.to_string().contains(MARKER))
            }
            None => {}
        }
    }
});

fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

/// JSON Schema as its specification words it, one keyword at a time.
fn is_valid(root: &Value, schema: &Value, value: &Value) -> bool {
    let Some(keywords) = schema.as_object() else { return *schema == true };
    let fits = |schema: &Value, value: &Value| is_valid(root, schema, value);
    let members = || value.as_object().into_iter().flatten();
    let items = value.as_array().map_or(&[][..], Vec::as_slice);
    let sizes = [
        value.as_f64(),
        value.as_str().map(|text| text.chars().count() as f64),
        value.as_array().map(|items| items.len() as f64),
        value.as_object().map(|members| members.len() as f64),
    ];
    let [number, characters, length, entries] = sizes;
    let is_type = |name: &Value| match name.as_str().unwrap() {
        "null" => value.is_null(),
        "boolean" => value.is_boolean(),
        "integer" => number.is_some_and(|number| number.fract() == 0.0),
        "number" => value.is_number(),
        "string" => value.is_string(),
        "array" => value.is_array(),
        _ => value.is_object(),
    };
    keywords.iter().all(|(keyword, stated)| {
        let mut list = stated.as_array().map_or(std::slice::from_ref(stated), Vec::as_slice).iter();
        let limit = stated.as_f64().unwrap_or_default();
        match keyword.as_str() {
            "type" => list.any(is_type),
            "enum" => list.any(|listed| same(listed, value)),
            "const" => same(stated, value),
            "$ref" => fits(root.pointer(&stated.as_str().unwrap()[1..]).unwrap(), value),
            "allOf" => list.all(|schema| fits(schema, value)),
            "anyOf" => list.any(|schema| fits(schema, value)),
            "oneOf" => list.filter(|schema| fits(schema, value)).count() == 1,
            "not" => !fits(stated, value),
            "minimum" => number.is_none_or(|it| it >= limit),
            "maximum" => number.is_none_or(|it| it <= limit),
            "exclusiveMinimum" => number.is_none_or(|it| it > limit),
            "exclusiveMaximum" => number.is_none_or(|it| it < limit),
            "multipleOf" => number.is_none_or(|it| it % limit == 0.0),
            "minLength" => characters.is_none_or(|it| it >= limit),
            "maxLength" => characters.is_none_or(|it| it <= limit),
            "minItems" => length.is_none_or(|it| it >= limit),
            "maxItems" => length.is_none_or(|it| it <= limit),
            "minProperties" => entries.is_none_or(|it| it >= limit),
            "maxProperties" => entries.is_none_or(|it| it <= limit),
            "prefixItems" | "items" if stated.is_array() => list.zip(items).all(|(it, item)| fits(it, item)),
            "items" => {
                let places = schema["prefixItems"].as_array().map_or(0, Vec::len);
                items.iter().skip(places).all(|item| fits(stated, item))
            }
            "uniqueItems" => {
                *stated == false || items.iter().all(|a| items.iter().filter(|b| same(a, b)).count() == 1)
            }
            "required" => !value.is_object() || list.all(|name| value.get(name.as_str().unwrap()).is_some()),
            "properties" => members().all(|(key, it)| stated.get(key).is_none_or(|schema| fits(schema, it))),
            "additionalProperties" => {
                members().all(|(key, it)| schema["properties"].get(key).is_some() || fits(stated, it))
            }
            "propertyNames" => members().all(|(key, _)| fits(stated, &key.as_str().into())),
            _ => true,
        }
    })
}
