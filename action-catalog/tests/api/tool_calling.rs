//! Typed actions and policies, as a tool-calling agent needs them.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stanchion_action_catalog::builtin::Builtin;
use stanchion_action_catalog::*;

use crate::support::*;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Step {
    wait: Option<u8>,
    batch: u8,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Restart {
    #[schemars(url)]
    runbook: Option<String>,
    labels: HashMap<String, String>,
    steps: Vec<Step>,
    #[schemars(email)]
    notify: Option<String>,
    #[serde(default)]
    ports: BTreeMap<u16, Step>,
}

impl WriteAction for Restart {
    const NAME: &'static str = "restart";
    type Receipt = ();
    type Undo = NoUndo;

    fn target(&self) -> Target {
        Target::new(["web"])
    }
    fn blast_radius(&self) -> u32 {
        1
    }
    fn describe(&self) -> String {
        "Restart web".into()
    }
    fn undo(&self, (): &()) -> NoUndo {
        NoUndo
    }
}

macro_rules! read_action {
    ($name:literal, $type:ident, $($more:tt)*) => {
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
        struct $type {}

        impl ReadAction for $type {
            const NAME: &'static str = $name;
            $($more)*
            fn target(&self) -> Target { Target::new(["web"]) }
            fn max_records(&self) -> u32 { 1 }
            fn describe(&self) -> String { $name.into() }
        }
    };
}
read_action!("status", Status, const HAS_WINDOW: bool = false;);
read_action!("forgetful", Forgetful,);

catalog! { enum Ops { reads { Status(Status), Forgetful(Forgetful) } writes { Restart(Restart) } } }

fn restart(changes: Value) -> Result<Ops, ParseError> {
    let mut arguments =
        json!({"labels": {"app.io/name": "web", "tier": "2"}, "steps": [{"batch": 1}, {"batch": 3}]});
    arguments.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    Ops::from_tool_value("restart", &arguments)
}

#[test]
fn a_write_without_an_undo_offers_none_and_no_grant_covers_it() {
    let call = restart(json!({})).unwrap();
    assert_eq!(call.undo(&Value::Null), Err(UndoError::NoUndo));
    assert_eq!(Schemas::of::<Ops>().unwrap().tools(Provider::Mcp).len(), 3);
    let policy = Policy::builder().level(Level::R6).allow_target("web").build().unwrap();
    assert_eq!(policy.check_write(&call, confidence(1.0)), Ok(Authority::Approval));
}

#[test]
fn no_grant_covers_a_write_of_a_weaker_grade_even_if_it_has_an_undo() {
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Toggle {}
    impl WriteAction for Toggle {
        const NAME: &'static str = "toggle";
        const GRADE: Grade = Grade::Checked;
        type Receipt = ();
        type Undo = Self;

        fn target(&self) -> Target {
            Target::new(["web"])
        }
        fn blast_radius(&self) -> u32 {
            1
        }
        fn describe(&self) -> String {
            "Toggle web".into()
        }
        fn undo(&self, (): &()) -> Self {
            Self {}
        }
    }
    catalog! { enum Toggles { writes { Toggle(Toggle) } } }
    let policy = Policy::builder().level(Level::R6).allow_target("web").build().unwrap();
    assert_eq!(policy.check_write(&Toggles::from(Toggle {}), confidence(1.0)), Ok(Authority::Approval));
}

#[test]
fn maps_addresses_and_urls_are_checked() {
    let good = json!({"runbook": "https://example.com/é?q=a b", "notify": "zoë@example.com", "ports": {"80": {"batch": 1}}});
    assert!(restart(good).is_ok() && restart(json!({"notify": "\"a b\"@example.com"})).is_ok());
    for bad in ["a b@c", "a@b c", "a@b@c", "a@", "@b", "\"a b@c", "a b\"@c", "\"a\nb\"@c"] {
        assert!(restart(json!({"notify": bad})).is_err(), "{bad}");
    }
    for (changes, path) in [
        (json!({"labels": {"PLANTED": 1}}), "arguments.labels.*"),
        (json!({"ports": {"PLANTED": {"batch": 1}}}), "arguments.ports"),
        (json!({"ports": {"80": {"batch": 1, "PLANTED": 1}}}), "arguments.ports.*"),
        (json!({"runbook": "PLANTED"}), "arguments.runbook"),
        (json!({"runbook": "https://example.com/\nPLANTED"}), "arguments.runbook"),
        (json!({"notify": "PLANTED"}), "arguments.notify"),
    ] {
        let error = restart(changes).unwrap_err();
        assert!(error.path() == path && !error.to_string().contains("PLANTED"), "{error}");
    }
}

#[test]
fn bounds_reach_list_items_map_values_and_map_keys() {
    let (call, empty) = (restart(json!({})).unwrap(), restart(json!({"labels": {}, "steps": []})).unwrap());
    let build = |path, bound| Policy::<Ops>::builder().bound("restart", path, bound).build();
    for (path, inside, outside) in [
        ("steps.batch", Bound::at_most(3), Bound::at_most(2)),
        ("labels.tier", Bound::at_most(2), Bound::at_most(1)),
        (r"labels.app\.io/name", Bound::one_of(["web"]), Bound::one_of(["db"])),
        ("labels.*", Bound::one_of(["web", "2"]), Bound::one_of(["web"])),
        ("labels.@keys", Bound::one_of(["app.io/name", "tier"]), Bound::one_of(["tier"])),
    ] {
        let held =
            [inside.holds_for(&call, path), outside.holds_for(&call, path), inside.holds_for(&empty, path)];
        assert_eq!(held, [true, false, false], "{path}");
        assert!(build(path, inside).is_ok(), "{path}");
    }
    let backslash = restart(json!({"labels": {"a\\": "1"}})).unwrap();
    assert!(Bound::at_most(1).holds_for(&backslash, r"labels.a\\"));
    for path in [r"labels.a\\.more", "steps.size", "labels.tier.more", "ports.http.batch", "notify.*"] {
        assert!(build(path, Bound::at_most(1)).is_err(), "{path}");
    }
}

#[test]
fn properties_come_in_the_order_of_their_declaration() {
    let in_order = |text: String, names: &[&str]| {
        let places: Vec<_> = names.iter().map(|name| text.find(&format!("\"{name}\":{{")).unwrap()).collect();
        assert!(places.is_sorted(), "{text}");
    };
    let schemas = Schemas::of::<Ops>().unwrap();
    for provider in [Provider::OpenAi, Provider::Anthropic, Provider::Gemini, Provider::Mcp] {
        let tool = schemas.ordered_tools(provider)[2].to_string();
        in_order(tool, &["runbook", "labels", "steps", "wait", "batch", "notify", "ports"]);
        let triage = schemas.ordered_triage(provider).to_string();
        in_order(
            triage,
            &["root_cause_hypothesis", "reasoning", "confidence", "call", "action", "arguments"],
        );
        assert!(Schemas::of::<Builtin>().unwrap().tool_warnings(provider).is_empty());
    }
    assert_eq!(schemas.tools(Provider::Anthropic)[2]["strict"], false);
}

#[test]
fn confidence_need_not_be_asked_for_and_one_level_can_only_be_lowered() {
    let policy = |more: &str| toml::from_str::<Policy<Builtin>>(&format!("targets = ['**']\n{more}"));
    let (scale, set) = (call("scale_replica", json!({})), call("set_config", json!({})));
    let written =
        policy("level = 'R5'\nask_confidence = false\nlevels = {set_config = 'R4', git_revert = 'R1'}")
            .unwrap();
    assert_eq!(written.check_write(&scale, None), Ok(Authority::ApprovalOrGrant));
    assert!(matches!(written.check_write(&scale, confidence(0.1)), Err(Reason::LowConfidence { .. })));
    assert_eq!(written.check_write(&set, None), Ok(Authority::Approval));
    assert_eq!(Schemas::allowed_by(&written).unwrap().tools(Provider::Mcp).len(), 6);

    let raised = policy("level = 'R3'\nlevels.set_config = 'R6'").unwrap();
    assert!(matches!(raised.check_write(&set, confidence(1.0)), Err(Reason::Level { level: Level::R3, .. })));
    assert!(policy("levels.set_confg = 'R2'").is_err());
    let lowered = investigate(open_policy(Level::R4).lower_level("read_events", Level::R2));
    assert_eq!(authority(&lowered.decide(call("read_events", json!({})), None)), 1);
}

#[test]
fn only_a_read_that_says_so_goes_without_a_window() {
    let policy = Policy::<Ops>::builder().level(Level::R3).allow_target("web").build().unwrap();
    let investigation = Investigation::new(&policy, window("13:00", "14:00")).unwrap();
    assert!(matches!(investigation.decide(Status {}.into(), None), Verdict::Read(_)));
    assert!(matches!(
        investigation.decide(Forgetful {}.into(), None),
        Verdict::Refuse(Reason::OutsideWindow(_))
    ));
}

#[test]
fn a_window_follows_the_clock_up_to_the_policys_limit() {
    fn keeps_its_auto_traits(_: &(impl Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe)) {}
    let now = Arc::new(Mutex::new(at("14:00")));
    let clock = now.clone();
    let investigation = investigate(open_policy(Level::R3).max_window(Duration::from_hours(2)));
    let investigation = investigation.follow(move || (*clock.lock().unwrap()).into());
    keeps_its_auto_traits(&investigation);
    let times = json!({"start": "2026-03-01T14:50:00+00:00", "end": "2026-03-01T15:00:00.0+00:00"});
    let read = call("read_events", json!({"window": times}));
    for (time, start, end, verdict) in
        [("14:00", "13:30", "14:30", 0), ("15:00", "13:30", "15:00", 2), ("17:00", "15:00", "17:00", 0)]
    {
        *now.lock().unwrap() = at(time);
        assert_eq!(investigation.window(), window(start, end));
        assert_eq!(authority(&investigation.decide(read.clone(), None)), verdict);
    }
}

#[test]
fn an_investigation_of_version_1_resumes_and_a_newer_one_does_not() {
    let saved = include_str!("fixtures/investigation-v1.json");
    let resume = |budget, text: &str| {
        Investigation::resume(&open_policy(Level::R3).query_budget(budget).build().unwrap(), text)
    };
    let resumed = resume(3, saved).unwrap();
    assert_eq!((resumed.window(), resumed.queries_left()), (window("13:30", "14:30"), 1));
    assert_eq!(authority(&resumed.decide(call("read_events", json!({})), None)), 2);
    assert_eq!(resume(3, &resumed.save()).unwrap().queries_left(), 0);
    assert_eq!(resume(3, &resume(1, saved).unwrap().save()).unwrap().queries_left(), 1);
    for bad in [saved.replace(":1,", ":2,"), saved.replace("T13", "T01"), "{}".into()] {
        assert!(resume(3, &bad).is_err(), "{bad}");
    }
}

#[test]
fn an_alias_does_not_reach_a_field_by_way_of_a_flattened_map() {
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Resize {
        inner: BTreeMap<String, Sizes>,
    }
    impl WriteAction for Resize {
        const NAME: &'static str = "resize";
        type Receipt = ();
        type Undo = NoUndo;

        fn target(&self) -> Target {
            Target::new(["web"])
        }
        fn blast_radius(&self) -> u32 {
            1
        }
        fn describe(&self) -> String {
            "Resize web".into()
        }
        fn undo(&self, (): &()) -> NoUndo {
            NoUndo
        }
    }
    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
    struct Sizes {
        #[serde(default, alias = "count")]
        #[schemars(range(max = 5))]
        replicas: u32,
        #[serde(flatten)]
        others: BTreeMap<String, u32>,
    }
    catalog! { enum Resizes { writes { Resize(Resize) } } }
    let parse = |inner: Value| Resizes::from_tool_value("resize", &json!({"inner": {"web": inner}}));
    assert!(parse(json!({"replicas": 5, "disks": 500})).is_ok());
    assert_eq!(parse(json!({"count": 500})).unwrap_err().path(), "arguments.inner.*.replicas");
}
