//! `propose`, `approve` and what goes with them, through a settings file.

use std::time::{Duration, SystemTime};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use stanchion_action_catalog::{Target, Timestamp, WriteAction, catalog};
use stanchion_approval::{Approvers, Draft, Facts, Gate, SqliteLedger};

use super::*;

#[test]
fn three_commands_make_one_write_with_a_quorum_that_no_flag_lowers() {
    let desk = Desk::init(" --quorum 2");
    let id = desk.propose("");
    let (code, out, err) = desk.run(&format!("approve {} --key alice", &id[..4]), "y\n");
    assert_eq!((code, &*out), (0, "pending\n"));
    assert!(err.starts_with(&desk.ok(&format!("show {id}"))) && err.contains("Approve as alice?"), "{err}");
    let listed = desk.ok("status");
    assert!(listed.contains(r#"s left), requested by "bot", approved by 1 of 2 ("alice")"#), "{listed}");

    desk.set("", "quorum = 1");
    desk.fails(&format!("run {id} --quorum 1 -- touch written"), 1, "1 of the 2");
    desk.fails(&format!("approve {id} --key bob"), 1, "not signed");
    assert_eq!(desk.ok(&format!("approve {id} --key bob --yes")), "ready\n");
    assert_eq!(desk.status("")["proposals"][0]["state"], "ready");
    let input: Value = serde_json::from_str(&desk.ok(&format!("run {id} -- cat"))).unwrap();
    assert_eq!((&input["call"], &input["expect"]), (&call(), &json!("uid-7:3")));

    desk.fails(&format!("run {id} -- touch written"), 1, "claimed already");
    assert!(!desk.path("written").exists() && desk.status(&id)["state"] == "applied");
    assert!(desk.ok("audit").contains(r#"requested by "bot": scale_replica {name: "checkout", from: 3,"#));
}

#[test]
fn signatures_that_are_given_at_once_all_count() {
    let desk = Desk::init(" --quorum 6");
    let line = |seed| format!("person-{seed} {}\n", SigningKey::from_seed(&[seed; 32]).public_key());
    desk.write("approvers", (1..=6).map(line).collect::<String>());
    let id = desk.propose("");
    // Each has read the proposal, with no signature on it, before any of them answers.
    let mut asked: Vec<_> = (1..=6)
        .map(|seed| {
            desk.write(&format!("key-{seed}"), key_file([seed; 32]));
            let mut command = desk.command(&format!("approve {id} --key key-{seed}"));
            let mut child =
                command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
            std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut [0]).unwrap();
            child
        })
        .collect();
    asked.iter_mut().for_each(|child| child.stdin.take().unwrap().write_all(b"y\n").unwrap());
    assert!(asked.iter_mut().all(|child| child.wait().unwrap().success()));
    assert_eq!(desk.status(&id)["state"], "ready");
}

#[test]
fn nobody_is_asked_for_a_signature_that_would_not_count() {
    let desk = Desk::new();
    desk.write("mallory", key_file([3; 32]));
    let own = desk.ok("propose call --requester alice@example.com --expect 1 --print-id");
    for (key, cause) in [("alice", "requester's own"), ("mallory", "no authority")] {
        let (code, _, err) = desk.run(&format!("approve {} --key {key}", own.trim()), "");
        assert!(code == 1 && err.contains(cause) && !err.contains("Approve as"), "{err}");
    }
    desk.fails("approve 000000000000 --key bob", 1, "nothing with this id");
    desk.fails("approve web --key bob", 2, "hex digits");
}

#[test]
fn what_the_policy_can_never_allow_is_not_proposed_or_approved() {
    let desk = Desk::new();
    let earlier = desk.propose(" --confidence 0.9");
    desk.write("narrow", "level = 'R4'\ntargets = ['config/**']");
    desk.write("wide", "level = 'R5'\ntargets = ['**']\nstop_all = true");
    desk.write("low", "level = 'R3'\ntargets = ['**']");
    for (top, more, cause) in [
        ("level = 'R3'", "", "R3"),
        ("", "policy = 'narrow'", "target"),
        ("level = 'R2'", "policy = 'wide'", "R2"),
        ("level = 'R4'", "policy = 'low'", "R3"),
    ] {
        desk.set(top, more);
        desk.fails("propose call --requester bot --expect 1 --confidence 0.9", 1, cause);
        desk.fails(&format!("approve {earlier} --key alice --yes"), 1, cause);
    }
    assert_eq!(desk.status("")["proposals"].as_array().unwrap().len(), 1);
    // A kill switch can be lifted, and a level alone asks for no confidence.
    desk.set("", "policy = 'wide'");
    let id = desk.ready(" --confidence 0.9");
    desk.fails(&format!("run {id} -- true"), 1, "kill switch");
    desk.set("level = 'R3'", "");
    desk.fails(&format!("run {id} -- true"), 1, "R3");
    desk.set("level = 'R4'", "");
    desk.ok(&format!("run {} -- true", desk.ready("")));
}

#[test]
fn a_denial_has_a_reason_that_the_requester_can_read() {
    let desk = Desk::new();
    let id = desk.ready("");
    let mut deny = desk.command(&format!("deny {id} --key bob --reason"));
    assert_eq!(desk.output(deny.arg("not now: password=EXAMPLE_ONLY \x1b[2J"), "").1, "denied by bob\n");
    let shown = r#""not now: password=[REDACTED] \u{1b}[2J""#;
    desk.fails(&format!("run {id} -- true"), 1, shown);
    desk.fails(&format!("approve {id} --key alice --yes"), 1, shown);
    assert!(desk.ok(&format!("status {id}")).contains(shown) && desk.ok("audit").contains(shown));
    assert_eq!(desk.status(&id)["closed"]["by"], "bob");

    desk.approve("");
    desk.write("signed", desk.ok("sign signed --key bob --as Robert --deny --yes"));
    desk.fails(CLAIM, 1, "bob denied");
}

/// Restarts a service.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Restart {
    service: String,
}

impl WriteAction for Restart {
    const NAME: &'static str = "restart";
    type Receipt = ();
    type Undo = Self;

    fn target(&self) -> Target {
        Target::new(["services", &self.service])
    }

    fn blast_radius(&self) -> u32 {
        1
    }

    fn describe(&self) -> String {
        format!("Restart {}", self.service)
    }

    fn undo(&self, (): &()) -> Self {
        self.clone()
    }
}

catalog! { enum Own { writes { Restart(Restart) } } }

#[test]
fn another_catalogues_proposals_can_be_approved_and_denied() {
    let desk = Desk::new();
    desk.write("policy", "level = 'R4'\ntargets = ['config/**']");
    desk.set("", "policy = 'policy'");
    let approvers =
        Approvers::from_allowed_signers(str::from_utf8(&desk.read("approvers")).unwrap()).unwrap();
    let builder = Gate::builder().dangerous_without_policy().approvers(approvers);
    let gate = builder.open(SqliteLedger::open(desk.path("db")).unwrap()).unwrap();
    let draft =
        Draft::new(Own::from(Restart { service: "cart".into() }), "bot", "1", Duration::from_mins(10));
    let [wanted, unwanted] = [(); 2].map(|()| gate.propose(&draft).unwrap());

    assert!(desk.ok("status").contains("restart on services/cart"));
    desk.ok(&format!("approve {} --key alice --yes", wanted.id()));
    desk.ok(&format!("deny {} --key alice --reason later", unwanted.id()));
    desk.fails(&format!("run {} -- true", wanted.id()), 1, "catalogue");
    assert!(gate.claim(&wanted, &Facts::new()).is_ok());
    assert_eq!(gate.case(unwanted.id()).unwrap().reason(), Some("later"));
}

#[test]
fn a_stop_says_what_it_matches_and_what_was_probably_meant() {
    let desk = Desk::new();
    let stop = |pattern: &str| {
        let (code, out, err) = desk.run(&format!("stop --by bob --target {pattern}"), "");
        assert!(code == 0 && out.starts_with("stop-"), "{err}");
        err
    };
    assert!(stop("kubernetes/shop").contains("'kubernetes/shop/**'"));
    let id = desk.propose("");
    for (pattern, meant) in [
        ("kubernetes/shop", "kubernetes/shop/**"),
        ("kubernetes/shop/*", "kubernetes/shop/**"),
        ("kubernetes/sh*", "kubernetes/sh*/**"),
        ("*", "*/**"),
        ("shop/**", "kubernetes/shop/**"),
        ("Kubernetes/Shop/**", "kubernetes/shop/**"),
        ("kubernetes/shop/checkout", "kubernetes/shop/deployment/checkout/**"),
    ] {
        let said = stop(pattern);
        assert!(said.contains("0 of 1 open") && said.contains(&format!("'{meant}'")), "{said}");
        let said = stop(meant);
        assert!(
            said.contains("1 of 1 open") && said.contains(&id) && !said.contains("did you mean"),
            "{said}"
        );
    }
}

#[test]
fn an_ambiguous_approvers_file_gets_a_warning() {
    let desk = Desk::new();
    let chat = format!(
        "*@example.com namespaces=\"stanchion-vouch\" {}",
        SigningKey::from_seed(&[4; 32]).public_key()
    );
    desk.write("approvers", [desk.read("approvers"), chat.into()].concat());
    let approve = format!("approve {} --key alice --yes", desk.propose(""));
    assert!(desk.run(&approve, "").2.contains("warning: approvers: a service vouches"));
    assert!(!desk.run(&format!("{approve} --vouch-only-for-listed"), "").2.contains("warning"));
    desk.set("", "vouch_only_for_listed = true");
    assert!(!desk.run(&approve, "").2.contains("warning"));
}

#[test]
fn a_watch_is_observed_and_a_regression_stops_writes() {
    let desk = Desk::new();
    let measure = "{name = 'errors', better = 'lower', stop = {at = 0.01, held_for = '0s'}}";
    desk.write("plan", format!("[watch]\nduration = '1h'\nmeasures = [{measure}]"));
    let id = desk.ready(" --plan plan");
    let before = Timestamp::from(SystemTime::now());
    assert!(desk.run(&format!("run {id} -- true"), "").2.contains("observe"));
    let after = Timestamp::from(SystemTime::now() + Duration::from_secs(1));
    let observe = |value: f64| {
        let errors = json!([{"at": before, "value": 0.001, "requests": 500}, {"at": after, "value": value, "requests": 499.7}]);
        let seen = json!({"target": {"errors": errors}, "controls": {"cart": {"errors": errors}},
            "checks": {"ready": {"before": true, "after": true}}});
        let (code, out, _) = desk.run(&format!("observe {id}"), &seen.to_string());
        (code, serde_json::from_str::<Value>(&out).unwrap()["impact"].take())
    };
    assert_eq!([observe(0.001), observe(0.5)], [(0, Value::Null), (1, json!("regressed"))]);
    desk.fails(&format!("run {} -- true", desk.ready("")), 1, "supervision");
}

#[test]
fn settings_of_version_1_are_read_relative_to_their_file_and_flags_override_them() {
    let desk = Desk::new();
    fs::create_dir(desk.path("etc")).unwrap();
    desk.write("etc/settings", include_str!("../fixtures/settings-v1.toml"));
    desk.write("etc/policy.toml", "level = 'R5'\ntargets = ['**']");
    let id = desk.propose(" --config etc/settings --confidence 0.9");
    assert!(desk.status(&id)["seconds_left"].as_u64() > Some(3000));
    assert_eq!(desk.ok(&format!("--config etc/settings approve {id} --key alice --yes")), "pending\n");
    let claimed: Value =
        serde_json::from_str(&desk.ok(&format!("claim {id} --config etc/settings --quorum 1"))).unwrap();
    assert!(claimed["seconds_left"].as_f64() > Some(150.0));
    assert_eq!(
        claimed["lease_ends"].as_str().unwrap()[..19],
        desk.status(&id)["claim"]["lease_ends"].as_str().unwrap()[..19]
    );
}

#[test]
fn settings_that_are_not_understood_or_not_named_are_not_used() {
    let desk = Desk::new();
    for (text, cause) in [
        ("version = 2\nnew = 1", "version 2"),
        ("[approval]\nqourum = 2", "qourum"),
        ("[aproval]", "aproval"),
        ("level = 'R9'", "line 1"),
        ("[approval]\nlease = '1M'", "line 2"),
        ("[approval]\nledger = host=db password=EXAMPLE_ONLY", "line 2"),
        ("approval = 'host=db password=EXAMPLE_ONLY'", "line 1"),
    ] {
        desk.write("settings", text);
        let (code, _, err) = desk.run("status", "");
        assert!(code == 2 && err.contains(cause) && !err.contains("EXAMPLE_ONLY"), "{err}");
    }
    desk.write("settings", "\u{feff}[approval]\r\nledger = 'db'\r\n[servers.shop]\r\ncommand = ['shop']\r\n");
    desk.ok("status");
    desk.write("stanchion.toml", desk.read("settings"));
    let (code, _, err) = desk.output(desk.command("status").env_remove("STANCHION_CONFIG"), "");
    assert!(code == 2 && err.contains("give --ledger"), "{err}");
}
