//! What each keyword of a declared schema accepts and refuses. A row is a schema, good values, and bad ones.

use serde_json::{Value, json};
use stanchion_action_catalog::{Declaration, DeclaredCatalog, catalog};

/// Declares each row's schema as the argument `x`. Returns each schema, value and answer.
fn check<C: DeclaredCatalog>(rows: Value) -> Vec<(Value, Value, bool)> {
    let rows = rows.as_array().unwrap();
    let whole = |row: &Value| {
        json!({"$id": "urn:example:tool", "type": "object", "properties": {"x": row[0]},
               "$defs": {"a b/c": {"const": 1}}})
    };
    C::declare(rows.iter().enumerate().map(|(at, row)| Declaration::read(at.to_string(), whole(row))))
        .unwrap();
    let mut answers = Vec::new();
    for (at, row) in rows.iter().enumerate() {
        for (values, is_good) in [(&row[1], true), (&row[2], false)] {
            for arguments in values.as_array().unwrap().iter().map(|value| json!({"x": value})) {
                let parses = C::from_tool_value(&at.to_string(), &arguments).is_ok();
                assert_eq!(parses, is_good, "{} {arguments}", row[0]);
                answers.push((whole(row), arguments, is_good));
            }
        }
    }
    answers
}

fn is_valid(schema: &Value, arguments: &Value) -> bool {
    jsonschema::options().should_validate_formats(true).build(schema).unwrap().is_valid(arguments)
}

#[test]
fn keywords_that_meet_on_one_value_all_hold() {
    catalog! { enum Tools { declared { Tool } } }
    let (integer, small) = (json!({"type": "integer"}), json!({"type": "integer", "maximum": 1}));
    let answers = check::<Tools>(json!([
        [{"minimum": 1, "exclusiveMinimum": 1, "maximum": 3, "exclusiveMaximum": 2}, [1.5], [1, 2, 3]],
        [{"minimum": 1, "exclusiveMinimum": 0, "maximum": 2, "exclusiveMaximum": 3}, [1, 2], [0.5, 2.5]],
        [{"type": "number", "allOf": [integer]}, [1], [1.5]],
        [{"type": "integer", "allOf": [{"type": "number"}]}, [1], [1.5]],
        [{"$ref": "#/$defs/a%20b~1c"}, [1], [2]],
        [{"anyOf": [false, integer]}, [1], [null]],
        [{"prefixItems": [integer], "items": false}, [[], [1]], [[1, 1]]],
        [{"required": ["a"], "additionalProperties": integer}, [{"a": 1}], [{}, {"b": 1}]],
        [{"properties": {"a": integer, "b": integer}, "patternProperties": {"^a": small}}, [{"b": 2}], [{"a": 2}]],
        [{"patternProperties": {"^a": integer}, "allOf": [{"additionalProperties": small}]}, [{"a": 1}], [{"a": 2}]],
        // Only the option that a value matches evaluates its properties.
        [{"properties": {"a": integer}, "allOf": [{"unevaluatedProperties": small,
          "anyOf": [{"properties": {"a": {"const": 5}}}, {"properties": {"b": integer}}]}]}, [{"a": 5}, {"a": 1}], [{"a": 3}]],
        [{"oneOf": [{"type": "object", "properties": {"a": {"const": 1}}, "required": ["a"]},
                    {"type": "object", "properties": {"a": {"const": 2}, "b": integer}, "required": ["a"]}]},
            [{"a": 1}, {"a": 2}], [{}]],
    ]));
    for (schema, arguments, is_good) in answers {
        assert_eq!(is_valid(&schema, &arguments), is_good, "{schema} {arguments}");
    }
}

#[test]
fn a_format_gives_a_number_its_range() {
    catalog! { enum Tools { declared { Tool } } }
    check::<Tools>(json!([
        [{"type": "integer", "format": "int8"}, [-128, 127], [-129, 128]],
        [{"type": "integer", "format": "uint16"}, [0, 65535], [-1, 65536]],
        [{"type": "number", "format": "int32"}, [2147483647], [1.5, 2147483648u32]],
        [{"type": "number", "format": "double"}, [1.5], ["1.5"]],
        [{"type": ["string", "integer"], "format": "uint8"}, ["a", 255], [256]],
        [{"type": ["string", "integer"], "format": "date"}, ["2026-03-01", 1], ["1"]],
    ]));
}

/// The parser may refuse more than the validator does, such as a leap second.
#[test]
fn a_format_takes_only_what_its_standard_does() {
    catalog! { enum Tools { declared { Tool } } }
    let (host, email) = (vec!["a"; 128].join("."), format!("{}@example.com", "a".repeat(65)));
    let answers = check::<Tools>(json!([
        [{"format": "date-time"}, ["2024-02-29T23:59:59.5+05:30", "2026-03-01T00:00:00Z"],
            ["2026-02-29T00:00:00Z", "2026-03-01T24:00:00Z", "2026-03-01T00:00:00", "2026-03-01T00:00:00.Z"]],
        [{"format": "date"}, ["2000-02-29"],
            ["1900-02-29", "2026-04-31", "2026-4-01", "2026-+4-01", "2026-13-01", "2026-00-01", "2026-03-01-x"]],
        [{"format": "time"}, ["14:02:00-08:00"], ["14:02Z", "14:02:00+24:00", "14:02:00.xZ", "14:02:00:00Z"]],
        [{"format": "email"}, ["a.b+c@example.com"],
            ["a", "a..b@example.com", "a@", "a b@example.com", "a@b@c", email]],
        [{"format": "hostname"}, ["web-1.example.com", host[2..]], ["-web", "a..b", "a_b", "", host]],
        [{"format": "ipv4"}, ["192.0.2.1"], ["192.0.2", "192.0.2.01", "192.0.2.256"]],
        [{"format": "ipv6"}, ["2001:db8::1"], ["2001:db8:::1", "192.0.2.1"]],
        [{"format": "uri"},
            ["https://u@[2001:db8::1]:80/a%20b?c=/#d", "https://[2001:db8::1]/", "data:text/plain;base64,YQ==", "file:///a"],
            ["example.com/a", "https://example.com/a b", "https://example.com:x/", "a:%2", "a:b#c#d", "a:é",
             "https://example.org\\@example.com/", "https://a b/", "https://[a]/", "https://a@b@example.com/"]],
        [{"format": "uuid"}, ["00000000-0000-4000-8000-00000000000a"],
            ["00000000000040008000000000000000", "00000000-0000-4000-8000-00000000000g"]],
        [{"format": "duration"}, ["PT5M", "P1D", "P1Y2M3DT4H5M6S", "P2W"],
            ["P", "PT", "P1", "PT1D", "P1D2M", "P1DT", "PM", "P1WT1H"]],
        [{"format": "uuid4"}, ["00000000-0000-4000-8000-00000000000a"],
            ["00000000-0000-1000-8000-00000000000a", "00000000-0000-4000-7000-00000000000a", "4"]],
        [{"format": "ipv4network"}, ["192.0.2.0/24", "0.0.0.0/0"], ["192.0.2.1/24", "192.0.2.0/33", "192.0.2.0/", "::/0"]],
        [{"format": "ipvanynetwork"}, ["2001:db8::/32", "::/0"], ["2001:db8::1/32", "::/+0"]],
        [{"format": "byte"}, ["YQ==", "a+/b"], ["YQ=", "Y===", "a b;"]],
        [{"format": "password"}, ["a b"], [1]],
    ]));
    assert!(answers.iter().all(|(schema, arguments, is_good)| !is_good || is_valid(schema, arguments)));
}

/// The answers are Node's. The validator's own dialect differs in places.
#[test]
fn a_pattern_is_read_as_in_ecmascript() {
    catalog! { enum Tools { declared { Tool } } }
    check::<Tools>(json!([
        [{"pattern": "^(?!\\.)(?!.*\\.\\.)(?=.{3,}$)[a-z.]+$"}, ["a.b"], [".ab", "a..b", "ab", "a_b"]],
        [{"pattern": "^\\w\\d\\s$"}, ["a1 "], ["é1 ", "a٣ ", "a1\u{85}", "a1 \n"]],
        [{"pattern": "^[a&b\\-\\]]+\\/$"}, ["a&-]/"], ["c/"]],
        [{"pattern": "^[+-\\d]+$"}, ["+-1"], ["A]"]],
        [{"pattern": "^[\\w-.]+$"}, ["a-."], ["/"]],
        [{"pattern": "^[\\d-a-c]+$"}, ["1-ac"], ["b"]],
        [{"pattern": "^[^/]+$"}, ["a^"], ["/", "a/b"]],
        [{"pattern": "^(?!(?:a|b)$)(?<the_rest>.+?)$"}, ["ab"], ["a", "b", ""]],
        [{"pattern": "^a\\b.\\B.$"}, ["a--", "aéé"], ["abc", "a-b"]],
        [{"pattern": "^a{b}{2}$"}, ["a{b}}"], ["abb"]],
        [{"pattern": "^\\x41\\u00e9\\u{1f600}[\\b]\\0$"}, ["Aé\u{1f600}\u{8}\0"], ["Aé\u{1f600}b\0"]],
        [{"pattern": "^\\p{Lu}\\P{Lu}$"}, ["Éa"], ["aa", "ÉÉ"]],
    ]));
}
