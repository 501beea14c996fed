//! A catalogue that is declared at start-up.

use serde_json::{Value, json};
use stanchion_action_catalog::ParseErrorKind::{self, *};
use stanchion_action_catalog::builtin::ScaleReplica;
use stanchion_action_catalog::{
    Authority, Bound, Catalog, Declaration, DeclaredCatalog, Grade, Investigation, Level, OrderedJson,
    Policy, Provider, Reason, Schemas, UndoError, Verdict, catalog,
};

use crate::support::*;

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn problem(declaration: Declaration) -> String {
    declaration.check().unwrap_err().to_string()
}

/// Each case is the schema of an argument, and words of its error.
fn assert_each_is_refused(cases: &Value) {
    for case in cases.as_array().unwrap() {
        let checked = Declaration::read("tool", object(json!({"x": case[0]}))).check();
        let said = checked.map_or_else(|error| error.to_string(), |()| format!("{} is accepted", case[0]));
        assert!(
            said.contains("`tool`") && said.contains("`x") && said.contains(case[1].as_str().unwrap()),
            "{said}"
        );
    }
}

#[test]
fn it_is_empty_until_it_is_declared_and_closed_after_that() {
    catalog! { enum Tools { writes { Scale(ScaleReplica) } declared { Tool } } }
    let tool = |name: &str| Declaration::read(name, object(json!({})));
    let scale = sample("scale_replica", json!({}));
    assert_eq!(Tools::from_value(&scale).unwrap_err().kind(), ParseErrorKind::Catalog);
    assert!(Policy::<Tools>::builder().build().is_err());

    for taken in ["PING", "scale_replica", "", "a b", &"a".repeat(129)] {
        assert!(Tools::declare([tool("ping"), tool(taken)]).is_err(), "{taken}");
    }
    Tools::declare([tool("get-Env.v2")]).unwrap();
    assert!(Tools::declare([tool("ping")]).unwrap_err().to_string().contains("closed"));
    assert_eq!(Tools::parse_tool_call("ping", "{}").unwrap_err().kind(), UnknownAction);
    assert_eq!(Tools::from_value(&scale).unwrap().as_declared(), None);
    let call = Tools::parse_tool_call("get-Env.v2", "{}").unwrap();
    assert_eq!(json!(call), json!({"action": "get-Env.v2", "arguments": {}}));
}

#[test]
fn a_policy_an_investigation_and_switches_work_on_it() {
    catalog! { enum Tools { declared { Tool } } }
    let schema = object(json!({"pod": {"type": "string"}, "grace": {"type": "integer"}}));
    let (read, write) = (Declaration::read("status", schema.clone()), Declaration::write("restart", schema));
    assert!(read.clone().grade(Grade::Checked).check().is_err());
    Tools::declare([read, write].map(|it| it.target("pod/{pod}"))).unwrap();

    let policy = Policy::<Tools>::builder().level(Level::R6).allow_target("pod/web-*").ask_confidence(false);
    let policy = policy.query_budget(1).bound("restart", "grace", Bound::at_least(5)).build().unwrap();
    let investigation = Investigation::new(&policy, window("13:00", "14:00")).unwrap();
    let call = |name, pod, grace| Tools::from_tool_value(name, &json!({"pod": pod, "grace": grace})).unwrap();
    let decide = |name, pod, grace: u8| investigation.decide(call(name, pod, grace), None);

    assert!(matches!(decide("status", "db-1", 0), Verdict::Refuse(Reason::TargetNotAllowed)));
    assert!(matches!(decide("status", "web-1", 0), Verdict::Read(_)));
    assert!(matches!(decide("status", "web-1", 0), Verdict::Refuse(Reason::BudgetSpent(1))));
    assert!(matches!(decide("restart", "web-1", 4), Verdict::Refuse(Reason::OutOfBounds { .. })));
    assert!(matches!(
        decide("restart", "web-1", 5),
        Verdict::NeedsApproval { authority: Authority::Approval, .. }
    ));
    assert_eq!(call("restart", "web-1", 5).undo(&Value::Null), Err(UndoError::NoUndo));
    policy.switches().stop("restart").unwrap();
    assert!(matches!(decide("restart", "web-1", 5), Verdict::Refuse(Reason::Stopped)));
    assert_eq!(Schemas::allowed_by(&policy).unwrap().tools(Provider::Mcp).len(), 1);
}

#[test]
fn free_json_is_only_where_it_was_allowed_and_no_error_quotes_a_key() {
    catalog! { enum Tools { declared { Tool } } }
    let schema = object(json!({
        "values": {"type": "object"}, "other": {"type": "object", "additionalProperties": true},
        "labels": {"type": "object", "additionalProperties": {"type": "string", "nullable": true}},
    }));
    Tools::declare([Declaration::write("install", schema).allow_free_json("values")]).unwrap();
    let parse = |text: &str| Tools::parse_tool_call("install", text);
    let call = parse(r#"{"values": {"a": [2.0, {"b": null}]}, "labels": {"a": null}}"#).unwrap();
    assert_eq!(call.as_declared().unwrap().arguments()["values"], json!({"a": [2, {"b": null}]}));

    let deep = format!(r#"{{"values": {{"a": {}{}}}}}"#, "[".repeat(40), "]".repeat(40));
    for (text, kind, path) in [
        (r#"{"PLANTED": 1}"#, UnknownField, "arguments"),
        (r#"{"other": {"PLANTED": 1}}"#, UnknownField, "arguments.other"),
        (r#"{"labels": {"PLANTED": 1}}"#, WrongType, "arguments.labels.*"),
        (r#"{"values": {"PLANTED": 1, "PLANTED": 1}}"#, DuplicateKey, ""),
        (r#"{"values": {"PLANTED": [9007199254740993]}}"#, OutOfRange, "arguments.values.*"),
        (&deep, TooDeep, ""),
    ] {
        let error = parse(text).unwrap_err();
        assert_eq!((error.kind(), error.path()), (kind, path), "{text}");
        assert!(!error.to_string().contains("PLANTED"));
    }
    assert!(parse(r#"{"other": {"a": 1}}"#).unwrap_err().to_string().contains("free JSON"));
}

#[test]
fn what_cannot_be_enforced_is_an_error_at_start_up() {
    let cases = json!([
        [{}, "allow free JSON in \"x\""], [{"type": "array"}, "any type"], [false, "no value"],
        [{"type": "string", "not": {"const": "a"}}, "`not`"], [{"type": "string", "maxLenght": 1}, "`maxLenght`"],
        [{"type": "object", "dependentRequired": {}}, "`dependentRequired`"], [{"$id": "a", "type": "null"}, "`$id`"],
        [{"type": "array", "items": [{"type": "null"}]}, "`maxItems`"], [{"type": "text"}, "not one of"],
        [{"type": "integer", "maximum": "3"}, "`maximum` must"], [{"type": "string", "maxLength": -1}, "`maxLength`"],
        [{"type": "number", "exclusiveMinimum": true}, "must be a number"], [{"multipleOf": 0.1}, "whole number"],
        [{"type": "string", "format": "iban"}, "format"], [{"type": "string", "format": "int32"}, "format"],
        [{"type": "integer", "format": "port"}, "format"], [{"enum": [[1]]}, "can be listed"],
        [{"pattern": "(?!a)"}, "look-around"], [{"pattern": "(?i)a"}, "flag"], [{"pattern": "a\\z"}, "pattern"],
        [{"pattern": "^(?!a)b|c"}, "look-around"], [{"pattern": "a{,3}"}, "malformed"], [{"pattern": "a++"}, "malformed"],
        [{"type": "string", "format": "starts_with"}, "format"], [{"anyOf": [{"not": {}}]}, "no value"],
        [{"oneOf": [{"type": "null"}, {"type": "string", "nullable": true}]}, "overlap"],
        [{"$ref": "other.json"}, "`#/`"], [{"$ref": "#/$defs/none"}, "nowhere"], [{"$ref": "#"}, "recursive"],
        [{"$ref": "#/properties/x"}, "recursive"], [{"oneOf": [{"type": "integer"}, {"type": "number"}]}, "overlap"],
        [{"oneOf": [{"type": "null"}, {"minLength": 1}]}, "overlap"],
        [{"oneOf": [object(json!({"a": {"const": 1}})), object(json!({"b": {"const": 1}}))]}, "overlap"],
    ]);
    assert_each_is_refused(&cases);
    assert!(problem(Declaration::read("tool", json!({"type": "string"}))).contains("one object"));
    assert!(problem(Declaration::read("tool", object(json!({}))).allow_free_json("x")).contains("has none"));
    assert!(serde_json::from_str::<OrderedJson>(r#"{"maximum": 1, "maximum": 9}"#).is_err());

    let doubling = (0..25).map(|at| {
        let next = json!({"$ref": format!("#/$defs/{}", at + 1)});
        (at.to_string(), object(json!({"a": next, "b": next})))
    });
    let definitions: Value = doubling.chain([("25".into(), json!({"type": "null"}))]).collect();
    assert!(
        problem(Declaration::read("tool", json!({"$ref": "#/$defs/0", "$defs": definitions})))
            .contains("20000")
    );
}

#[test]
fn a_rule_that_could_be_read_in_two_ways_is_an_error_at_start_up() {
    let flag = json!({"type": "boolean"});
    let needs_a = |a: Value| json!({"type": "object", "properties": {"a": a}, "required": ["a"]});
    let map = json!({"type": "object", "additionalProperties": flag, "required": ["b"]});
    let other_map = json!({"type": "object", "additionalProperties": flag, "required": ["a"]});
    assert_each_is_refused(&json!([
        [{"type": "integer", "multipleOf": 2, "allOf": [{"multipleOf": 3}]}, "two different"],
        [{"format": "date", "allOf": [{"format": "uuid"}]}, "two different"],
        [{"multipleOf": 0}, "whole number"], [{"multipleOf": 1.5}, "whole number"],
        [{"enum": [9007199254740993u64, 1]}, "can be listed"], [{"format": "iban"}, "format"],
        [{"type": "string", "format": "iban", "pattern": "a"}, "format"],
        [{"type": ["string", "null"], "format": "int32"}, "format"],
        [{"prefixItems": [flag], "items": [flag], "maxItems": 1}, "beside"],
        [{"prefixItems": [flag], "items": false, "minItems": 2}, "no value"],
        [{"properties": {"ab": flag}, "propertyNames": {"maxLength": 1}}, "`propertyNames` refuses"],
        [{"$ref": "#anchor/properties/x/$defs/a", "$defs": {"a": flag}}, "`#/`"],
        [{"$ref": "#/properties/x/$defs/a/$defs/b", "$defs": {"a": {"$id": "a", "$defs": {"b": flag}}}}, "nowhere"],
        [{"oneOf": [object(json!({"a": {"const": 1}})), object(json!({"a": {"const": 2}}))]}, "overlap"],
        [{"oneOf": [needs_a(json!({"enum": [1, 2]})), needs_a(json!({"const": 2}))]}, "overlap"],
        [{"oneOf": [map, other_map]}, "overlap"],
    ]));
    let many = format!("^{}b", "(?!a)".repeat(17));
    let patterns =
        [&many, "^(?!a", "a)b", "a{1, 3}", "a{1}+", "[]a]", "(?<=a>)b", "\\01", "\\x+1", "\\u{+41}", "\\pL}"];
    assert_each_is_refused(&patterns.map(|pattern| json!([{"pattern": pattern}, "its pattern"])).into());
}

#[test]
fn free_json_in_a_nested_argument_frees_nothing_around_it() {
    catalog! { enum Tools { declared { Tool } } }
    let schema = object(json!({"chart": object(json!({"values": {}, "other": {"type": "object"}}))}));
    let tool = |name, place| Declaration::write(name, schema.clone()).allow_free_json(place);
    Tools::declare([tool("one", "chart.values"), tool("every", "*")]).unwrap();
    let parses = |arguments: Value| ["one", "every"].map(|it| Tools::from_tool_value(it, &arguments).is_ok());
    assert_eq!(parses(json!({"chart": {"values": [{"a": 1}]}})), [true, true]);
    assert_eq!(parses(json!({"chart": {"other": {"a": 1}}})), [false, true]);
    assert_eq!(parses(json!({"chart": {"more": 1}})), [false, true]);
    let around = Declaration::write("tool", object(json!({"chart": {}}))).allow_free_json("chart.values");
    assert!(problem(around).contains("any type"));
}

#[test]
fn a_declaration_keeps_its_terms_and_no_grant_covers_it() {
    catalog! { enum Tools { writes { Scale(ScaleReplica) } declared { Tool } } }
    let schema =
        json!({"type": "object", "description": "Theirs.", "properties": {"pod": {"type": "string"}}});
    let (read, write) =
        (Declaration::read("status", schema.clone()), Declaration::write("restart", schema.clone()));
    assert!(problem(read.clone().blast_radius(1)).contains("only a write"));
    let drain = Declaration::write("drain", schema).description("Ours.").grade(Grade::Conditional);
    Tools::declare([read, write, drain.blast_radius(11)]).unwrap();

    let actions = Tools::actions().unwrap();
    let terms: Vec<_> = actions.iter().map(|it| (it.grade(), it.has_undo(), it.can_be_granted())).collect();
    let [conditional, unconditional] = [Grade::Conditional, Grade::Unconditional].map(Some);
    assert_eq!(
        terms,
        [
            (conditional, true, true),
            (None, false, false),
            (unconditional, false, false),
            (conditional, false, false)
        ]
    );
    assert_eq!([actions[2].description(), actions[3].description()], ["Theirs.", "Ours."]);

    let call = |name, pod| Tools::from_tool_value(name, &json!({"pod": pod})).unwrap();
    let policy = Policy::builder().level(Level::R5).allow_target("**").ask_confidence(false).build().unwrap();
    assert_eq!(policy.check_write(&call("restart", "web"), None), Ok(Authority::Approval));
    assert_eq!(
        policy.check_write(&call("drain", "web"), None),
        Err(Reason::BlastRadius { radius: 11, limit: 10 })
    );

    assert_eq!(call("restart", "web"), call("restart", "web"));
    assert_ne!(call("restart", "web"), call("restart", "db"));
    assert_ne!(call("restart", "web"), call("drain", "web"));
}

#[test]
fn no_argument_reaches_another_target() {
    catalog! { enum Tools { declared { Tool } } }
    let schema =
        object(json!({"x": {"type": ["string", "number", "null"]}, "list": {"items": {"type": "null"}}}));
    let tool = |name, target| Declaration::write(name, schema.clone()).target(target);
    for bad in ["", "a//b", "a/*", "a/..", "{y}", "{list}", "a{x}", "{x...}/a", "{x"] {
        assert!(problem(tool("tool", bad)).contains("its target"), "{bad}");
    }
    let forms = [
        ("one", "a/{x}/z"),
        ("relative", "a/{x...}"),
        ("absolute", "a/{/x...}"),
        ("literal", "a/{/x...:literal}"),
    ];
    Tools::declare(forms.map(|(name, target)| tool(name, target))).unwrap();
    let target = |name, x: Value| {
        Tools::from_tool_value(name, &json!({"x": x})).ok().map(|it| it.target().to_string())
    };

    for (name, x, expected) in [
        ("one", json!("b/c"), "a/b%2Fc/z"),
        ("one", json!("b%2Fc"), "a/b%252Fc/z"),
        ("one", json!(7.0), "a/7/z"),
        ("one", json!("https://example.com/"), "a/https:%2F%2Fexample.com%2F/z"),
        ("relative", json!("b/..c"), "a/b/..c"),
        ("one", json!("https://example.com/b?c=1"), "a/https:%2F%2Fexample.com%2Fb%3Fc%3D1/z"),
        ("one", json!(-7), "a/-7/z"),
        ("one", json!("::1"), "a/::1/z"),
        ("one", json!("/"), "a/%2F/z"),
        ("absolute", json!("/b/-c~"), "a/b/-c%7E"),
        ("literal", json!("/b/[c]"), "a/b/%5Bc%5D"),
    ] {
        assert_eq!(target(name, x).as_deref(), Some(expected));
    }
    let paths =
        ["", " ", ".", "..", "b/../c", "b\\..\\c", "b/%2E%2e", "b//c", "b/", "b/...", "b/..;/c", "b/..#"];
    let always = paths.into_iter().chain(["b/.. /c", "*", "**", "b-*", "b\n"]);
    assert!(always.clone().all(|bad| target("literal", json!(format!("/{bad}"))).is_none()));
    for bad in
        always.chain(["b-?", ".?/c", ".[.]/c", "{..,b}/c", "b-?://c", "b,c", "b|c", "b;c", "$HOME/b", "`b`"])
    {
        let found = [target("one", json!(bad)), target("relative", json!(bad))];
        assert_eq!((found, target("absolute", json!(format!("/{bad}")))), ([None, None], None), "{bad:?}");
    }
    assert_eq!([target("relative", json!("/b")), target("absolute", json!("b"))], [None, None]);
    for bad in ["--all", "-A", "-", "~", "~root/b", " --all"] {
        assert_eq!([target("one", json!(bad)), target("relative", json!(bad))], [None, None], "{bad}");
    }
    for bad in ["C:/b", "C:\\b", "C:b", "file:/b", ":/b", ":(top)b"] {
        assert_eq!(target("relative", json!(bad)), None, "{bad}");
    }
    for bad in ["b/..?c", "b/%2e.#c", "{b,c}", "[1-9]"] {
        assert_eq!(target("one", json!(format!("https://example.com/{bad}"))), None, "{bad}");
    }
    assert_eq!(target("one", Value::Null), None);
    assert_eq!(Tools::parse_tool_call("one", "{}").unwrap_err().kind(), MissingField);
}

#[test]
fn its_schemas_keep_their_order_and_say_where_they_pass_a_limit() {
    catalog! { enum Tools { declared { Tool } } }
    let text = r#"{"type": "object", "properties": {"zone": {"type": "string"}, "at": {"type": ["integer", "null"]}}}"#;
    let schema: OrderedJson = serde_json::from_str(text).unwrap();
    let map =
        Declaration::read("a.map", json!({"type": "object", "additionalProperties": {"type": "string"}}));
    Tools::declare((0..21).map(|at| Declaration::read(format!("t{at}"), schema.clone())).chain([map]))
        .unwrap();

    let schemas = Schemas::of::<Tools>().unwrap();
    let first = schemas.ordered_tools(Provider::OpenAi)[0].to_string();
    assert!(first.find("zone") < first.find(r#""at""#), "{first}");
    assert!(first.contains(r#""strict":false"#) && first.contains(r#""required":[]"#), "{first}");
    let warnings = schemas.tool_warnings(Provider::Anthropic);
    let expected = [
        "name `a.map`",
        "without strict mode",
        "21 strict tools",
        "42 optional",
        "21 parameters with a union",
    ];
    assert_eq!(warnings.len(), expected.len(), "{warnings:?}");
    assert!(warnings.iter().zip(expected).all(|(warning, words)| warning.contains(words)), "{warnings:?}");
    assert!(schemas.triage_warnings(Provider::OpenAi)[0].contains("a map"));
    assert!(schemas.tool_warnings(Provider::Mcp).is_empty());
}

#[test]
fn no_key_passes_for_a_field_in_another_case() {
    catalog! { enum Tools { declared { Tool } } }
    let schema = object(json!({"taskName": {"type": "string"}}));
    Tools::declare([Declaration::write("stop", schema).target("{taskName}").allow_free_json("*")]).unwrap();
    let parse = |key: &str| Tools::from_tool_value("stop", &json!({"taskName": "web", key: "db"}));
    assert!(parse("task").is_ok() && parse("taskNames").is_ok());
    for key in ["taskname", "TASKNAME", "ta\u{17f}kName", "tas\u{212a}Name"] {
        assert_eq!(parse(key).unwrap_err().kind(), UnknownField, "{key}");
    }
}

#[test]
fn nullable_does_not_lift_a_rule_from_outside_its_schema() {
    catalog! { enum Tools { declared { Tool } } }
    let (text, nullable) = (json!({"type": "string"}), json!({"type": "string", "nullable": true}));
    let cases = [
        (json!({"allOf": [text], "nullable": true}), true),
        (json!({"allOf": [nullable, {"maxLength": 3}]}), true),
        (json!({"anyOf": [nullable, {"type": "integer"}]}), true),
        (json!({"allOf": [nullable, text]}), false),
        (json!({"allOf": [nullable], "enum": ["a"]}), false),
        (json!({"allOf": [nullable], "const": "a"}), false),
        (json!({"allOf": [nullable], "anyOf": [{"not": {}}, text]}), false),
        (json!({"allOf": [nullable, {"anyOf": [text]}]}), false),
        (json!({"type": "string", "anyOf": [nullable]}), false),
        (json!({"anyOf": [text], "oneOf": [nullable]}), false),
        (json!({"anyOf": [nullable], "oneOf": [text]}), false),
    ];
    let tool =
        |(at, case): (usize, &(Value, bool))| Declaration::read(at.to_string(), object(json!({"x": case.0})));
    Tools::declare(cases.iter().enumerate().map(tool)).unwrap();
    for (at, (schema, takes_null)) in cases.iter().enumerate() {
        let parses = |text| Tools::parse_tool_call(&at.to_string(), text).is_ok();
        assert_eq!((parses(r#"{"x": "a"}"#), parses(r#"{"x": null}"#)), (true, *takes_null), "{schema}");
    }
}

#[test]
fn a_schema_that_would_grow_as_it_is_compiled_is_refused() {
    let notes: Value = (0..20_000).map(|at| (format!("x-{at}"), Value::Null)).collect();
    let repeated = json!({"allOf": vec![json!({"$ref": "#/$defs/a"}); 9_000], "$defs": {"a": notes}});
    let tuples =
        (0..40).fold(json!({"type": "null"}), |inner, _| json!({"prefixItems": [inner], "maxItems": 1}));
    let patterns: Value = (0..201).map(|at| (at.to_string(), json!({"pattern": at.to_string()}))).collect();
    // Each option is compiled with all the keywords around it.
    let options = json!({"enum": Vec::from_iter(0..200), "anyOf": vec![json!({"type": "integer"}); 200]});
    let parts: Value = (0..200).map(|at| json!({"properties": {at.to_string(): {"type": "null"}}})).collect();
    let closed = json!({"allOf": vec![json!({"unevaluatedProperties": false}); 200]});
    let inner = [tuples, object(patterns), options, json!({"allOf": parts}), closed];
    for schema in inner.map(|inner| object(json!({"x": inner}))).into_iter().chain([repeated]) {
        assert!(problem(Declaration::read("tool", schema)).contains("20000"));
    }
}

#[test]
fn a_bound_holds_for_each_place_of_a_tuple() {
    catalog! { enum Tools { declared { Tool } } }
    let pair = json!({"items": [{"type": "integer"}, {"type": "number"}], "maxItems": 2});
    Tools::declare([Declaration::read("tool", object(json!({"x": pair})))]).unwrap();
    let holds =
        |x| Bound::at_most(5).holds_for(&Tools::from_tool_value("tool", &json!({"x": x})).unwrap(), "x");
    assert!(holds(json!([5, 0.5])) && !holds(json!([5, 5.5])));
    assert_eq!(Tools::parse_tool_call("tool", r#"{"x": [0.5, 5]}"#).unwrap_err().path(), "arguments.x.0");
    let offered = Schemas::of::<Tools>().unwrap().tools(Provider::OpenAi)[0].to_string();
    assert!(offered.contains("in this order: an integer") && !offered.contains("prefixItems"), "{offered}");
}

#[test]
fn a_tagged_union_needs_its_tag_and_gives_the_advice_of_that_option() {
    catalog! { enum Tools { declared { Tool } } }
    let option = |tag: &str| {
        object(json!({"kind": {"const": tag, "default": tag}, tag: {"type": "integer", "maximum": 9}}))
    };
    let union = json!({"oneOf": [option("up"), option("down")], "discriminator": {"propertyName": "kind"}});
    Tools::declare([Declaration::read("tool", object(json!({"x": union})))]).unwrap();
    let parse = |x| Tools::from_tool_value("tool", &json!({"x": x}));
    assert!(parse(json!({"kind": "down", "down": 9})).is_ok() && parse(json!({})).is_err());
    let said = parse(json!({"kind": "down", "down": 10})).unwrap_err().to_string();
    assert!(said.starts_with("`arguments.x`: `down`: expected an integer"), "{said}");
}
