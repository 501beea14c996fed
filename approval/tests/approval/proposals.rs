use proptest::prelude::*;
use serde_json::json;
use sha2::{Digest as _, Sha256};

use crate::support::*;

const SECRET: &str = "password=EXAMPLE_ONLY";

pub(crate) fn full_plan() -> Plan {
    let errors = Measure::lower_is_better("error_rate").tolerance(0.001).stop_at(0.01, MINUTE);
    plan()
        .telemetry_max_age(MINUTE)
        .evidence("Retries went from 1 to 3 at 13:59; latency rose at 14:02.")
        .expected_effect("p99 falls below 400 ms")
        .risk("More failed checkouts if the payment service is flaky")
        .watch(Watch::new(5 * MINUTE).measure(errors).control("checkout-02").health_check("ready"))
        .recovery("Set retries back to 3")
}

#[test]
fn the_approver_sees_every_field() {
    let envelope = World::new().gate.propose(&draft("checkout-01").plan(full_plan())).unwrap();
    assert_eq!(envelope.digest().to_string(), hex::encode(Sha256::digest(payload(&envelope))));
    let text = envelope
        .render()
        .replace(&envelope.id().to_string(), "ID")
        .replace(&envelope.digest().to_string(), "DIGEST")
        .replace(&envelope.proposal().unwrap().ledger().to_string(), "LEDGER");
    insta::assert_snapshot!(text);
}

/// Reads a rendered string back by Rust's rules for a literal, sharing no code with the renderer.
fn unescape(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, escape)) = text.split_once('\\') {
        let (c, rest) = match escape.split_at(1) {
            ("u", rest) => {
                let (digits, rest) = rest[1..].split_once('}').unwrap();
                (char::from_u32(u32::from_str_radix(digits, 16).unwrap()).unwrap(), rest)
            }
            ("n", rest) => ('\n', rest),
            ("r", rest) => ('\r', rest),
            ("t", rest) => ('\t', rest),
            (other, rest) => (other.parse().unwrap(), rest),
        };
        plain.extend(before.chars().chain([c]));
        text = rest;
    }
    plain + text
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(6), ..Default::default() })]

    #[test]
    fn shown_text_is_whole_and_inert(
        text in r#"(```|<!here>|<@U1>| @bob|x@everyone|&lt;|\\u\{41\}|"|\n|\r|\x1b\[2J|[\p{Cf}\p{Cc}\p{Z}\p{DI}]|\PC){1,12}"#,
    ) {
        thread_local!(static WORLD: World = World::new());
        let envelope = WORLD.with(|world| world.gate.propose(&draft("web").plan(plan().recovery(text)))).unwrap();
        let shown = envelope.render();
        let inside = shown.strip_prefix("```\n").unwrap().strip_suffix("```\n").unwrap();
        static LIVE: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(r"[\p{Cf}\p{Cc}\p{Z}\p{DI}`<--[ \n]]|\W@|@everyone|&#?[[:alnum:]]+;").unwrap()
        });
        prop_assert!(!LIVE.is_match(inside), "{inside}");
        let line = inside.lines().find_map(|line| line.strip_prefix("  recovery: \"")?.strip_suffix('"')).unwrap();
        prop_assert_eq!(unescape(line), envelope.proposal().unwrap().recovery());
    }
}

#[test]
fn a_look_alike_letter_shows_outside_prose() {
    let draft = Draft::new(call("web"), "bot", "r\u{435}v 1", TTL).plan(plan().recovery("再試行を戻す"));
    let shown = World::new().gate.propose(&draft).unwrap().render();
    assert!(shown.contains(r#"expected_state: "r\u{435}v 1""#) && shown.contains("再試行を戻す"), "{shown}");
}

#[test]
fn an_oversize_proposal_is_refused_and_not_stored() {
    let world = World::new();
    for evidence in ["word ".repeat(20_000), "\u{200b} ".repeat(6_000)] {
        let result = world.gate.propose(&draft("web").plan(plan().evidence(evidence)));
        assert!(matches!(invalid(result), Invalid::TooLarge { .. }));
    }
    let narrow_chat = world.replica_with(|gate| gate.max_rendered_bytes(200));
    assert!(matches!(invalid(narrow_chat.propose(&draft("web"))), Invalid::TooLarge { limit: 200, .. }));
    assert_eq!(world.kinds(), ["created"]);
}

#[test]
fn a_secret_or_a_mask_in_what_must_be_exact_is_refused() {
    let world = World::new();
    let refused =
        |call, requester, state| invalid(world.gate.propose(&Draft::new(call, requester, state, TTL)));
    assert_eq!(
        refused(setting("web", "db_password", "x", "EXAMPLE_ONLY"), "bot", "1"),
        Invalid::HoldsSecret("the call")
    );
    for state in [SECRET, "token is [REDACTED]"] {
        assert_eq!(refused(call("web"), "bot", state), Invalid::HoldsSecret("the expected state"));
    }
    assert_eq!(refused(call("web"), SECRET, "1"), Invalid::HoldsSecret("the requester"));
}

#[test]
fn no_free_text_reaches_the_ledger_unredacted() {
    let world = World::new();
    let gate = &world.gate;
    let leaky = plan().evidence(SECRET).expected_effect(SECRET).risk(SECRET).recovery(SECRET);
    let watch = Watch::new(MINUTE).measure(Measure::lower_is_better("errors"));
    let leaky = draft("web").plan(leaky.watch(watch.clone())).idempotency_key(SECRET);
    let envelope = gate.propose(&leaky).unwrap();
    assert_eq!(envelope.proposal().unwrap().evidence(), ["password=[REDACTED]"]);

    let mut wire = json!(signed(&envelope, &["alice"]));
    wire["signatures"][0]["keyid"] = SECRET.into();
    let report = begin(world.claim(&wire.to_string().parse().unwrap()).unwrap()).unknown(SECRET);
    gate.record(&report).unwrap();
    let found = ReadBack::applied(SECRET).with_receipt(&json!({"password": "EXAMPLE_ONLY"}));
    gate.reconcile(envelope.id(), &found, "bob").unwrap();
    gate.record(&report).unwrap();
    let seen = Observations::new(start()).health_check(SECRET, Some(true), Some(false));
    assert!(matches!(gate.observe(envelope.id(), &seen).unwrap(), Observed::Judged(_)));
    gate.stop(&StopScope::Everything, "bob", SECRET).unwrap();
    let grant =
        GrantDraft::new("bot", 1, TTL, watch).allow_action("set_config").allow_target(call("web").target());
    let grant = gate.propose_grant(&grant.purpose(SECRET)).unwrap();
    gate.revoke(grant.id(), "bob", SECRET).unwrap();
    assert!(gate.revoke(grant.id(), SECRET, "").is_err() && gate.void_approvals(SECRET).is_err());
    assert!(envelope.clone().vouch(&key("chat"), SECRET, Decision::Approve, start()).is_err());

    let stored = format!("{:?} {leaky:?} {report:?} {found:?}", world.entries());
    assert!(!stored.contains("EXAMPLE_ONLY"), "{stored}");
    assert_eq!(stored.matches("[REDACTED]").count(), 12);
}

#[test]
fn unusable_drafts_are_refused() {
    let gate = World::new().gate;
    let window = json!({"start": "2026-03-01T13:55:00Z", "end": "2026-03-01T14:10:00Z"});
    let read = json!({"instance": "web", "window": window, "max_records": 5});
    let read = Builtin::from_tool_value("read_config_history", &read).unwrap();
    assert_eq!(invalid(gate.propose(&Draft::new(read, "bot", "1", TTL))), Invalid::NotAWrite);
    for draft in [
        Draft::new(call("web"), "bot", " ", TTL),
        Draft::new(call("web"), "bot", "1", secs(0)),
        draft("web").plan(Plan::new().confidence(f64::NAN)),
        draft("web").plan(plan().watch(Watch::new(MINUTE))),
        draft("web").idempotency_key(""),
    ] {
        assert!(matches!(invalid(gate.propose(&draft)), Invalid::Malformed(_)));
    }
    gate.propose(&Draft::new(call("web"), "bot", "1", std::time::Duration::MAX)).unwrap();
}

#[test]
fn an_alert_that_arrives_twice_gives_one_proposal() {
    let world = World::new();
    let first = world.gate.propose(&draft("web").idempotency_key("alert-7")).unwrap();
    world.gate.record(&applied(world.claim(&signed(&first, &["alice"])).unwrap())).unwrap();
    world.clock.advance(MINUTE);
    let again =
        world.replica().propose(&draft("web").plan(plan().risk("new")).idempotency_key("alert-7")).unwrap();
    assert_eq!(again.digest(), first.digest());
    assert_eq!(refusal(world.claim(&again)), Refusal::AlreadyClaimed);
    let other = world.gate.propose(&draft("db").idempotency_key("alert-7"));
    assert_eq!(refusal(other), Refusal::KeyReused { id: first.id() });
    assert_ne!(world.proposed("web").digest(), world.proposed("web").digest());
}

#[test]
fn an_idempotency_key_outlives_every_voiding() {
    let (world, mut random) = (World::new(), fastrand::Rng::with_seed(6));
    let mut first = Vec::new();
    for round in 0..24 {
        let envelope = world.gate.propose(&draft("web").idempotency_key(format!("alert-{round}"))).unwrap();
        if random.bool() {
            world.gate.record(&applied(world.claim(&signed(&envelope, &["alice"])).unwrap())).unwrap();
        }
        first.push(envelope.digest());
        (0..random.usize(..4) / 2).for_each(|_| world.pass_a_checkpoint());
        (0..random.usize(..3)).for_each(|_| _ = world.replica().void_approvals("bob").unwrap());
        for gate in [world.replica(), world.gate.clone()] {
            for (earlier, digest) in first.iter().enumerate() {
                let again = gate.propose(&draft("web").idempotency_key(format!("alert-{earlier}"))).unwrap();
                assert_eq!(again.digest(), *digest, "{earlier} in round {round}");
            }
        }
    }
    assert!(matches!(
        refusal(world.gate.propose(&draft("db").idempotency_key("alert-0"))),
        Refusal::KeyReused { .. }
    ));
}

#[test]
fn a_gate_can_refuse_to_propose_what_its_policy_can_never_allow() {
    let world = World::new();
    let narrow = Policy::builder().level(Level::R4).allow_target("config/web").build().unwrap();
    narrow.switches().stop_all();
    let checking = world.replica_with(|gate| gate.policy(narrow.clone()).check_policy_when_proposing());
    let as_before = world.replica_with(|gate| gate.policy(narrow.clone()));
    for never in [draft("db"), draft("web").plan(Plan::new()), draft("web").plan(Plan::new().confidence(0.1))]
    {
        assert!(matches!(refusal(checking.propose(&never)), Refusal::Policy(_)));
        as_before.propose(&never).unwrap();
    }
    checking.propose(&draft("web")).unwrap();
    let watch = Watch::new(MINUTE).measure(Measure::lower_is_better("errors"));
    let grant =
        GrantDraft::new("bot", 1, TTL, watch).allow_action("set_config").allow_target(call("web").target());
    assert_eq!(refusal(checking.propose_grant(&grant)), Refusal::LevelTooLowForGrant);
    world.replica_with(GateBuilder::check_policy_when_proposing).propose_grant(&grant).unwrap();
    assert_eq!(world.gate.status().unwrap().pending().len(), 5);
}
