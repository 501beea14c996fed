//! Users' types: no `deny_unknown_fields`, and as many kinds of argument as a catalogue can hold.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stanchion_action_catalog::{
    Bound, Catalog, KubernetesAccess, ParseErrorKind, Policy, ReadAction, Roles, Schemas, Target, Window,
    WriteAction, catalog,
};

/// A write that is its own undo.
macro_rules! write_action {
    ($name:literal, $type:ident { $($fields:tt)* } $(, $access:expr)?) => {
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
        pub(crate) struct $type { $($fields)* }

        write_action!($name, $type $(, $access)?);
    };
    ($name:literal, $type:ident $(, $access:expr)?) => {
        impl WriteAction for $type {
            const NAME: &'static str = $name;
            $(const KUBERNETES: &'static [KubernetesAccess] = &[$access];)?
            type Receipt = ();
            type Undo = Self;

            fn target(&self) -> Target { Target::new([$name]) }
            fn blast_radius(&self) -> u32 { 1 }
            fn describe(&self) -> String { $name.into() }
            fn undo(&self, (): &()) -> Self { self.clone() }
        }
    };
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Region {
    /// Frankfurt.
    Eu,
    Us,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Pace {
    AtOnce,
    Percent { share: u8 },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Limits {
    burst: u32,
    bytes: i64,
}

write_action!("flush", Flush {});
write_action!("roll_out", RollOut {
    #[schemars(regex(pattern = r"^\d+$"))]
    build: String,
    #[schemars(length(min = 1, max = 4))]
    note: Option<String>,
    #[schemars(length(max = 3))]
    hosts: Vec<String>,
    region: Region,
    fallback: Option<Region>,
    pace: Pace,
    limits: Option<Limits>,
    #[schemars(range(min = 0.0, max = 1.0))]
    weight: f64,
    #[serde(default, alias = "extra")]
    dry_run: bool,
});

catalog! {
    pub(crate) enum Own {
        writes { Flush(Flush), RollOut(RollOut) }
    }
}

pub(crate) fn own_samples() -> Vec<Value> {
    let roll_out = json!({
        "build": "28", "note": "ok", "hosts": ["a", "b"], "region": "eu", "fallback": "us",
        "pace": {"percent": {"share": 10}}, "limits": {"burst": 1, "bytes": -1}, "weight": 0.5, "dry_run": true,
    });
    vec![json!({"action": "roll_out", "arguments": roll_out}), json!({"action": "flush", "arguments": {}})]
}

#[test]
fn an_optional_argument_is_checked_as_strictly_when_it_is_given() {
    for (argument, value, kind, path) in [
        ("note", json!("too long"), ParseErrorKind::InvalidValue, "arguments.note"),
        ("limits", json!([1, 1]), ParseErrorKind::WrongType, "arguments.limits"),
        (
            "limits",
            json!({"burst": 1, "bytes": 1, "more": 1}),
            ParseErrorKind::UnknownField,
            "arguments.limits",
        ),
    ] {
        let mut call = own_samples().remove(0);
        call["arguments"][argument] = value;
        let error = Own::from_value(&call).unwrap_err();
        assert_eq!((error.kind(), error.path()), (kind, path));
    }
}

#[test]
fn bounds_reach_into_lists_and_nested_structs() {
    let call = Own::from_value(&own_samples()[0]).unwrap();
    assert!(Bound::one_of(["a", "b", "c"]).holds_for(&call, "hosts"));
    assert!(!Bound::one_of(["a"]).holds_for(&call, "hosts"));
    assert!(Bound::at_most(1).holds_for(&call, "limits.burst"));
    assert!(!Bound::at_least(2).holds_for(&call, "limits.burst"));
    assert!(Policy::<Own>::builder().bound("roll_out", "limits.burst", Bound::at_most(1)).build().is_ok());
}

#[test]
fn an_empty_list_is_outside_every_bound() {
    write_action!("drain", Drain { hosts: Vec<String>, ports: Option<Vec<u16>>, groups: Vec<Vec<u16>> });
    catalog! { enum Drains { writes { Drain(Drain) } } }
    let call = |arguments| Drains::from_tool_value("drain", &arguments).unwrap();
    let full = call(json!({"hosts": ["80"], "ports": [80], "groups": [[80], [80]]}));
    let empty = call(json!({"hosts": [], "ports": [], "groups": [[80], []]}));
    for bound in [Bound::at_least(1), Bound::at_most(99), Bound::one_of([json!(80), json!("80")])] {
        for argument in ["hosts", "ports", "groups"] {
            assert!(bound.holds_for(&full, argument) && !bound.holds_for(&empty, argument), "{argument}");
        }
    }
}

#[test]
fn an_argument_that_cannot_be_checked_disables_its_catalogue() {
    macro_rules! refused {
        ($type:ty, $problem:literal) => {{
            write_action!("loose", Loose { argument: $type });
            catalog! { enum Faulty { writes { Flush(Flush), Loose(Loose) } } }
            let error = Faulty::actions().unwrap_err().to_string();
            assert!(error.contains("`loose`") && error.contains($problem), "{error}");
            assert_eq!(Faulty::parse_tool_call("flush", "{}").unwrap_err().kind(), ParseErrorKind::Catalog);
            assert!(Policy::<Faulty>::builder().build().is_err() && Schemas::of::<Faulty>().is_err());
        }};
    }
    refused!(Value, "any type");
    refused!(serde_json::Map<String, Value>, "any type");
    refused!(BTreeSet<String>, "uniqueItems");
    refused!(Option<Box<Loose>>, "recursive");
    refused!((u8, u8), "prefixItems");
    refused!(Listed, "only strings");
    refused!(Constrained, "constrained enum");

    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Bare(String);
    write_action!("bare", Bare);
    catalog! { enum Bares { writes { Bare(Bare) } } }
    assert!(Bares::actions().unwrap_err().to_string().contains("named fields"));
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("enum" = [1, 2]))]
struct Listed(u8);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(extend("maxLength" = 1))]
enum Constrained {
    Number(u8),
    Text(String),
}

#[test]
fn a_number_is_refused_where_its_type_or_a_signature_would_change_it() {
    write_action!("count", Count { whole: i64, narrow: f32, wide: f64 });
    catalog! { enum Counts { writes { Count(Count) } } }
    let parses = |whole: i64, narrow: f64| {
        Counts::from_tool_value("count", &json!({"whole": whole, "narrow": narrow, "wide": -1e300})).is_ok()
    };
    assert!(parses((1 << 53) - 1, -1e38));
    assert!(!parses(1 << 53, 0.0) && !parses(0, 1e39));
}

#[test]
fn no_role_reaches_secrets_a_shell_or_a_wildcard() {
    macro_rules! roles {
        ($access:expr) => {{
            write_action!("needy", Needy {}, $access);
            catalog! { enum Needs { writes { Needy(Needy) } } }
            Roles::of::<Needs>()
        }};
    }
    assert!(roles!(KubernetesAccess::change("", "configmaps")).is_ok());
    assert!(roles!(KubernetesAccess::list("", "secrets")).is_err());
    assert!(roles!(KubernetesAccess::get("", "pods/exec")).is_err());
    assert!(roles!(KubernetesAccess::get("", "nodes/proxy")).is_err());
    assert!(roles!(KubernetesAccess::get("apps", "*")).is_err());
    assert!(roles!(KubernetesAccess::change("rbac.authorization.k8s.io", "rolebindings")).is_err());
}

#[test]
fn a_read_cannot_give_the_reader_a_mutating_verb() {
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Peek {
        window: Window,
    }

    impl ReadAction for Peek {
        const NAME: &'static str = "peek";
        const KUBERNETES: &'static [KubernetesAccess] = &[KubernetesAccess::change("", "pods")];

        fn target(&self) -> Target {
            Target::new(["pods"])
        }
        fn window(&self) -> Window {
            self.window
        }
        fn max_records(&self) -> u32 {
            1
        }
        fn describe(&self) -> String {
            "Peek".into()
        }
    }

    catalog! { enum Peeks { reads { Peek(Peek) } } }
    assert!(Roles::of::<Peeks>().unwrap_err().to_string().contains("a read may not change"));
}
